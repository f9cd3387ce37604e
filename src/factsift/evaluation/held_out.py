"""Scores against a dataset's own labels, for pairs or for sentences."""

from dataclasses import dataclass

import numpy as np

from factsift.core.arrays import Array, distinct_rows, offsets_of, owners_of, take_parts
from factsift.core.records import Dataset
from factsift.evaluation.ranking import RankMetrics, average_precision, f1_of, rank_metrics


@dataclass(frozen=True)
class Gold:
    """The labels of some items, pairs or rows, in the relation numbers of a scorer."""

    hits: Array  # (n_items, n_relations - 1) bool: NA has no column
    counts: Array  # (n_items,) the labels of each item, also those that the scorer cannot give
    unseen: list[str]  # the relations that the scorer does not know. They count against recall

    @classmethod
    def of_pairs(cls, dataset: Dataset, relations: list[str]) -> Gold:
        return cls._of(dataset.labels, len(dataset.pairs), dataset, relations)

    @classmethod
    def of_rows(cls, dataset: Dataset, relations: list[str]) -> Gold:
        if len(dataset.records):
            labels = distinct_rows(dataset.records[dataset.records[:, 2] > 0, 1:])
        else:
            rows, offsets = take_parts(dataset.pairs.offsets, dataset.labels[:, 0])
            labels = np.column_stack([rows, dataset.labels[owners_of(offsets), 1]])
        return cls._of(labels, len(dataset.rows), dataset, relations)

    @classmethod
    def _of(cls, labels: Array, n_items: int, dataset: Dataset, relations: list[str]) -> Gold:
        items, columns = labels[:, 0], dataset.relation_numbers(relations)[labels[:, 1]]
        hits = np.zeros((n_items, len(relations) - 1), bool)
        hits[items[columns > 0], columns[columns > 0] - 1] = True
        unseen = [dataset.relations[relation] for relation in np.unique(labels[columns == 0, 1])]
        return cls(hits, np.bincount(items, minlength=n_items), unseen)

    def auc(self, scores: Array) -> float:
        """`scores` is `(n_items, n_relations)`, NA first."""
        return average_precision(scores[:, 1:].ravel(), self.hits.ravel(), int(self.counts.sum()))

    def rank(self, scores: Array, threshold: float | None = None) -> RankMetrics:
        return rank_metrics(scores[:, 1:].ravel(), self.hits.ravel(), int(self.counts.sum()), threshold)

    def rank_at_best(self, scores: Array) -> RankMetrics:
        """`rank` at the threshold with the best F1. For dev only."""
        return self.rank(scores, self.rank(scores).best_threshold)

    def decide(self, scores: Array) -> tuple[Array, Array]:
        """With one prediction for each item, its best score: whether it is a relation, and a right one."""
        best = scores.argmax(1)
        return best > 0, (best > 0) & self.hits[np.arange(len(best)), best - 1]

    def micro_f1(self, scores: Array) -> dict[str, float]:
        """Precision, recall and F1 of `decide`, without NA."""
        n_predicted, n_right, n_gold = (int(marks.sum()) for marks in (*self.decide(scores), self.counts))
        return {
            "f1": float(f1_of(n_right, n_predicted, n_gold)),
            "precision": n_right / max(n_predicted, 1),
            "recall": n_right / max(n_gold, 1),
        }


def with_sentences(dataset: Dataset, n_sentences: int | None, seed: int) -> Dataset:
    """The pairs with at least two sentences, each with `n_sentences` random ones, or all (Yang, Table 2)."""
    dataset = dataset.select(np.flatnonzero(np.diff(dataset.pairs.offsets) >= 2))
    if n_sentences is None:
        return dataset
    pairs = np.arange(len(dataset.pairs))
    shuffled = np.lexsort(
        (np.random.default_rng(seed).random(len(dataset.rows)), owners_of(dataset.pairs.offsets))
    )
    rows = shuffled[dataset.pairs.offsets[:-1, None] + np.arange(n_sentences)].ravel()
    return dataset.regroup(pairs, rows, offsets_of(np.full(len(pairs), n_sentences)))
