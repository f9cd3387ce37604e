"""What two splits have in common. Shared pairs, facts and sentences flatter a test."""

from collections.abc import Hashable

import numpy as np
import polars as pl

from factsift.arrays import distinct
from factsift.bags.split import pair_keys
from factsift.records import Dataset, plain_spelling

OVERLAP = {"what": pl.String, "shared": pl.Int64, "of": pl.Int64}


def overlap_of(dataset: Dataset, other: Dataset) -> list[tuple[str, int, int]]:
    """Rows of `OVERLAP`: how many of the dataset's pairs, facts and so on the other has too."""
    theirs = {what: set(items) for what, items in _contents(other).items()}
    return [
        (what, sum(item in theirs[what] for item in items), len(items))
        for what, items in _contents(dataset).items()
    ]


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
