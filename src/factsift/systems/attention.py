"""What a network attends to for one pair: words, sentences, relations and bags."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
import torch

from factsift.core.arrays import Array, owners_of
from factsift.core.errors import InputError, unknown_name
from factsift.core.records import Dataset, Scorer
from factsift.dataset.split import folds_of
from factsift.systems.batching.batch import Bags, Packer
from factsift.systems.networks.cascade import Cascade
from factsift.systems.networks.network import Network
from factsift.systems.networks.selectors.c2sa import CrossBagSelector


@dataclass(frozen=True)
class SentenceView:
    """What the system does not compute is None."""

    tokens: list[str]
    head: list[int]  # a half-open span of the tokens
    tail: list[int]
    score: float  # of this sentence alone, for the relation
    word_weights: list[float] | None
    weight: float | None  # within the bag, for the relation
    similarities: list[float] | None  # to each relation
    weights: list[float] | None  # within the bag, for each relation


@dataclass(frozen=True)
class BagView:
    head_name: str
    tail_name: str
    sentence: str  # the bag's likeliest one
    weight: float


@dataclass(frozen=True)
class AttentionView:
    """Yang's Table 3, and Yuan's Figure 4 and Table 5, for one pair and one relation."""

    system: str
    head_name: str
    tail_name: str
    relation: str
    relations: list[str]
    sentences: list[SentenceView]
    superbag: list[BagView] | None  # this pair first, then random others that have the relation


def find_pair(dataset: Dataset, head: str, tail: str) -> int:
    """The pair with these two ids or, failing an id, names."""
    entities, matches = dataset.entities, np.ones(len(dataset.pairs), bool)
    for wanted, own in ((head, dataset.pairs.head), (tail, dataset.pairs.tail)):
        labels = entities.ids if wanted in entities.ids else entities.names
        if wanted not in labels:
            raise unknown_name("entity", wanted, entities.names)
        matches &= np.isin(own, [entity for entity, label in enumerate(labels) if label == wanted])
    if matches.sum() > 1:
        raise InputError(f"Several pairs have the names {head!r} and {tail!r}", "Give their ids")
    if not matches.any():
        raise InputError(f"No sentence has the head {head!r} and the tail {tail!r}", "Check their order")
    return int(matches.argmax())


@torch.no_grad()
def view_attention(
    scorer: Network | Cascade, system: str, dataset: Dataset, pair: int, relation: str | None, seed: int
) -> AttentionView:
    """Without a `relation`, the view is for the one that the pair scores highest."""
    bag, network = dataset.select(np.array([pair])), scorer.first if isinstance(scorer, Cascade) else scorer
    scores, packer, rows = scorer.score(bag), network.packer(bag), np.arange(len(bag.rows))
    if relation is not None and relation not in network.relations:
        raise unknown_name("relation", relation, network.relations)
    column = 1 + int(scores.pairs[0, 1:].argmax()) if relation is None else network.relations.index(relation)
    attention = network.selector.attention(network.read(packer, rows))
    word_weights = word_weights_of(network, packer, rows)

    sentences = []
    for row in rows.tolist():
        view = SentenceView(
            tokens=tokens_of(bag, row),
            head=bag.rows.token_spans[row, :2].tolist(),
            tail=bag.rows.token_spans[row, 2:].tolist(),
            score=float(scores.rows[row, column]),
            word_weights=word_weights[row].tolist() if word_weights else None,
            weight=float(attention.weights[row, column]) if attention else None,
            similarities=attention.similarities[row].tolist() if attention else None,
            weights=attention.weights[row].tolist() if attention else None,
        )
        sentences.append(view)
    superbag = _superbag(network, dataset, pair, column, seed)
    return AttentionView(
        system, *_names(bag, 0), network.relations[column], network.relations, sentences, superbag
    )


def _superbag(network: Network, dataset: Dataset, pair: int, column: int, seed: int) -> list[BagView] | None:
    selector = network.selector
    if not isinstance(selector, CrossBagSelector):
        return None
    pairs, relations = dataset.labels.T
    others = pairs[(dataset.relation_numbers(network.relations)[relations] == column) & (pairs != pair)]
    drawn = np.random.default_rng(seed).permutation(others)[: network.settings.superbag_size - 1]
    members = np.append(pair, drawn)
    chosen = dataset.select(members)
    bags = Bags(chosen.pairs.offsets, np.full(len(members), column), np.array([0, len(members)]))
    vectors = network.read(network.packer(chosen), np.arange(len(chosen.rows)))
    weights = selector.bag_weights(selector.bag_vectors(vectors, bags), bags)[1].tolist()
    support = selector.score_rows(selector.read(vectors))[:, column].cpu().numpy()
    views = []
    for member, weight in enumerate(weights):
        start, end = chosen.pairs.offsets[member : member + 2]
        sentence = chosen.rows.sentence[start + support[start:end].argmax()]
        views.append(BagView(*_names(chosen, member), chosen.sentences.text[sentence], weight))
    return views


def _names(dataset: Dataset, pair: int) -> tuple[str, str]:
    return dataset.entities.names[dataset.pairs.head[pair]], dataset.entities.names[dataset.pairs.tail[pair]]


_BATCH_ROWS, _SHADED_WORDS = 512, 8


def has_word_attention(scorer: Scorer) -> bool:
    return isinstance(scorer, Network) and getattr(scorer.encoder, "query", None) is not None


def with_word_weights(facts: pl.DataFrame, dataset: Dataset, scorers: Sequence[Scorer]) -> pl.DataFrame:
    """Give each piece of evidence its heaviest `words`: each a `start` and an `end` in it, and a `weight`."""
    networks = [scorer for scorer in scorers if isinstance(scorer, Network)]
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
