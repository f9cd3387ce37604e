"""What two splits have in common. Shared pairs, facts and sentences flatter a test."""

import re
from collections.abc import Hashable

import numpy as np
import polars as pl

from factsift.core.arrays import distinct
from factsift.core.records import Dataset, plain_spelling
from factsift.dataset.split import pair_keys

OVERLAP = {"what": pl.String, "shared": pl.Int64, "of": pl.Int64}

_NOT_WORDS = re.compile(r"-[lr][rsc]b-|[\W_]")  # -LRB- is a bracket in Treebank tokens


def overlap_of(dataset: Dataset, other: Dataset) -> list[tuple[str, int, int]]:
    """Rows of `OVERLAP`: how many of the dataset's pairs, facts and so on the other has too."""
    theirs = {what: set(items) for what, items in _contents(other).items()}
    return [
        (what, sum(item in theirs[what] for item in items), len(items))
        for what, items in _contents(dataset).items()
    ]


def shared_rows(dataset: Dataset, other: Dataset) -> tuple[int, int]:
    """How many distinct rows both have, and how many the smaller one has.

    Rows go by their words, since a copy in another layout may have other ids, order and tokens.
    """
    ours, theirs = _row_keys(dataset), _row_keys(other)
    return len(ours & theirs), min(len(ours), len(theirs))


def _row_keys(dataset: Dataset) -> set[int]:
    keys, rows = set(), dataset.rows
    for sentence, spans in zip(rows.sentence.tolist(), rows.text_spans.tolist(), strict=True):
        text = dataset.sentences.text[sentence]
        parts = text, text[spans[0] : spans[1]], text[spans[2] : spans[3]]
        keys.add(hash(tuple(_NOT_WORDS.sub("", part.lower()) for part in parts)))
    return keys


def _contents(dataset: Dataset) -> dict[str, list[Hashable]]:
    ids, pairs, text = dataset.entities.ids, dataset.pairs, dataset.sentences.text
    relations = [plain_spelling(relation) for relation in dataset.relations]
    return {
        # In either order, as `evaluate` counts them: a pair and its reverse have the same sentences.
        "pairs": pair_keys(dataset).tolist(),
        "facts": [
            (ids[pairs.head[pair]], relations[relation], ids[pairs.tail[pair]])
            for pair, relation in dataset.labels.tolist()
        ],
        # Without spaces and case, since two layouts may tokenize one sentence differently.
        "sentences": [hash("".join(text[i].lower().split())) for i in distinct(dataset.rows.sentence)],
        "entities": [ids[entity] for entity in np.union1d(pairs.head, pairs.tail)],
        "relations": [relations[relation] for relation in np.unique(dataset.labels[:, 1])],
    }
