"""The weights that word attention gives the words of a sentence."""

from collections.abc import Sequence

import numpy as np
import polars as pl
import torch

from factsift.arrays import Array, owners_of
from factsift.bags.split import folds_of
from factsift.inputs.batch import Packer
from factsift.nn.network import Network
from factsift.records import Dataset, Scorer

_BATCH_ROWS, _SHADED_WORDS = 512, 8


def with_word_weights(facts: pl.DataFrame, dataset: Dataset, scorers: Sequence[Scorer]) -> pl.DataFrame:
    """Give each piece of evidence its heaviest `words`, if the folds' `scorers` have word attention.

    A word has a `start` and an `end`, in code points of the sentence, and a `weight`.
    """
    networks = [scorer for scorer in scorers if isinstance(scorer, Network)]
    if not networks or facts.is_empty():
        return facts
    probe = networks[0].packer(dataset.select(np.array([0])))
    if word_weights_of(networks[0], probe, np.array([0])) is None:
        return facts
    rows = _evidence_rows(facts, dataset)
    folds = folds_of(dataset, len(networks))[owners_of(dataset.pairs.offsets)]
    words = []
    for fold, network in enumerate(networks):
        own = np.unique(rows[folds[rows] == fold])
        weights = word_weights_of(network, network.packer(dataset), own) or []
        for row, own_weights in zip(own.tolist(), weights, strict=True):
            words += [(row, *word) for word in _heaviest(dataset, row, own_weights)]
    schema = {"row": pl.Int64, "start": pl.Int32, "end": pl.Int32, "weight": pl.Float32}
    of_rows = (
        pl.DataFrame(words, schema, orient="row").group_by("row").agg(words=pl.struct(pl.exclude("row")))
    )
    evidence = facts.select("evidence").with_row_index("fact").explode("evidence").unnest("evidence")
    evidence = evidence.with_columns(row=rows).join(of_rows, on="row", how="left", maintain_order="left")
    regrouped = evidence.group_by("fact", maintain_order=True).agg(
        evidence=pl.struct(pl.exclude("fact", "row"))
    )
    return facts.with_columns(regrouped["evidence"])


def _evidence_rows(facts: pl.DataFrame, dataset: Dataset) -> Array:
    """The row of each piece of evidence, fact after fact."""
    ids, pairs = dataset.entities.ids, dataset.pairs
    numbers = {
        (ids[head], ids[tail]): pair
        for pair, (head, tail) in enumerate(zip(pairs.head, pairs.tail, strict=True))
    }
    texts = pl.col("evidence").list.eval(pl.element().struct["text"])
    rows = []
    for head, tail, own_texts in facts.select("head", "tail", texts).iter_rows():
        bag = range(*pairs.offsets[numbers[head, tail] :][:2])
        by_text = {dataset.sentences.text[dataset.rows.sentence[row]]: row for row in bag}
        rows += [by_text[text] for text in own_texts]
    return np.array(rows, np.int64)


def _heaviest(dataset: Dataset, row: int, weights: Array) -> list[tuple[int, int, float]]:
    text, end, words = dataset.sentences.text[dataset.rows.sentence[row]], 0, []
    floor = np.sort(weights)[-_SHADED_WORDS:][0]
    for token, weight in zip(tokens_of(dataset, row), weights.round(3).tolist(), strict=True):
        start = text.index(token, end)
        end = start + len(token)
        if weight and weight >= floor.round(3):
            words.append((start, end, weight))
    return words


@torch.no_grad()
def word_weights_of(network: Network, packer: Packer, rows: Array) -> list[Array] | None:
    """For each row, the weight of each token of its sentence. None without word attention."""
    network.eval()
    sizes = np.diff(packer.dataset.sentences.offsets)
    found: list[Array] = []
    for first in range(0, len(rows), _BATCH_ROWS):
        own = rows[first : first + _BATCH_ROWS]
        batch = packer.pack(own)
        if (weights := network.encoder.word_weights(batch, network.word_vectors(batch))) is None:
            return None
        parts = (np.split(values, batch.offsets[1:-1]) for values in (batch.places, weights.cpu().numpy()))
        found += map(np.bincount, *parts, sizes[packer.dataset.rows.sentence[own]], strict=False)
    return found


def tokens_of(dataset: Dataset, row: int) -> list[str]:
    sentences, sentence = dataset.sentences, dataset.rows.sentence[row]
    tokens = sentences.tokens[slice(*sentences.offsets[sentence : sentence + 2])]
    return [sentences.words[token] for token in tokens]
