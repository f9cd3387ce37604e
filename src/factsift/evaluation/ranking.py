"""How good a ranking of candidate facts is. Tied scores enter together, so order never matters.

Recall only moves at the score of a hit. So the scores are sorted as bare values, which is many times
faster than an argsort, and only the hits are looked up among them.
"""

from dataclasses import dataclass

import numpy as np

from factsift.core.arrays import Array

CUTS = (100, 200, 300, 1000)
CURVE_POINTS = 200


@dataclass(frozen=True)
class Curve:
    """Points of a precision-recall curve, by rising recall. Each keeps the scores `>= threshold`."""

    recall: list[float]
    precision: list[float]
    threshold: list[float]


@dataclass(frozen=True)
class RankMetrics:
    """The figures of one ranking. Without a threshold, `precision`, `recall` and `f1` are None."""

    auc: float  # average precision over all gold facts
    precision_at: dict[int, float]  # only the cuts that the ranking is long enough for
    max_f1: float  # the best over all thresholds, so it flatters
    best_threshold: float  # the highest one that gives `max_f1`; 1 when nothing is a hit
    precision: float | None
    recall: float | None
    f1: float | None
    threshold: float | None
    n_gold: int
    n_candidates: int
    curve: Curve

    def as_dict(self) -> dict[str, float | None]:
        """The figures under flat JSON keys, without the curve."""
        return {
            "auc": self.auc,
            **{f"p@{cut}": precision for cut, precision in self.precision_at.items()},
            "f1": self.f1,
            "precision": self.precision,
            "recall": self.recall,
            "threshold": self.threshold,
            "max_f1": self.max_f1,
            "gold": self.n_gold,
            "candidates": self.n_candidates,
        }


def rank_metrics(scores: Array, hits: Array, n_gold: int, threshold: float | None = None) -> RankMetrics:
    """Judge `scores` `(n_candidates,)`, where `hits` `(n_candidates,)` marks the gold candidates.

    `n_gold` also counts the gold facts that are no candidate: they cost recall. A ratio of nothing is 0.
    """
    ranking = _Ranking(scores, hits, n_gold)
    f1s = f1_of(ranking.n_right, ranking.n_seen, n_gold)
    precision = recall = f1 = None
    if threshold is not None:
        threshold = float(threshold)
        n_seen, n_right = ranking.at_least(threshold)
        precision, recall = float(n_right / max(n_seen, 1)), float(n_right / max(n_gold, 1))
        f1 = float(f1_of(n_right, n_seen, n_gold))
    return RankMetrics(
        auc=ranking.average_precision(),
        precision_at={cut: ranking.precision_at(cut) for cut in CUTS if cut <= len(scores)},
        max_f1=float(f1s.max(initial=0)),
        best_threshold=float(ranking.levels[f1s.argmax()]) if len(f1s) else 1.0,
        precision=precision,
        recall=recall,
        f1=f1,
        threshold=threshold,
        n_gold=int(n_gold),
        n_candidates=len(scores),
        curve=ranking.curve(),
    )


def average_precision(scores: Array, hits: Array, n_gold: int) -> float:
    """The `auc` of `rank_metrics` alone: the mean, over all gold facts, of the precision at each one."""
    return _Ranking(scores, hits, n_gold).average_precision()


def f1_of(n_right: Array | int, n_predicted: Array | int, n_gold: Array | int) -> Array:
    """F1 from counts, element by element: `2 right / (predicted + gold)`."""
    return np.asarray(2 * n_right / np.maximum(n_predicted + n_gold, 1))


class _Ranking:
    """The candidates seen and the hits among them, at each level: a distinct score of a hit, best first."""

    def __init__(self, scores: Array, hits: Array, n_gold: int) -> None:
        self.scores, self.hit_scores = np.sort(scores), np.sort(scores[hits])
        self.levels = np.unique(self.hit_scores)[::-1]
        self.n_seen, self.n_right = self.at_least(self.levels)
        self.precision, self.recall = self.n_right / self.n_seen, self.n_right / max(n_gold, 1)

    def at_least(self, threshold: Array | float) -> tuple[Array, Array]:
        """How many candidates, and how many hits, score `threshold` or more."""
        # In the scores' own type, as `scores >= threshold` compares. A wider type would copy them all.
        threshold = np.asarray(threshold, self.scores.dtype)
        n_seen = len(self.scores) - self.scores.searchsorted(threshold)
        return n_seen, len(self.hit_scores) - self.hit_scores.searchsorted(threshold)

    def average_precision(self) -> float:
        return float(np.sum(np.diff(self.recall, prepend=0) * self.precision))

    def precision_at(self, cut: int) -> float:
        """A tie that straddles the cut gives its hits in proportion to its part above the cut."""
        tie = self.scores[-cut]
        n_seen, n_right = self.at_least(np.array([np.nextafter(tie, np.inf), tie]))
        return float(np.interp(cut, n_seen, n_right) / cut)

    def curve(self) -> Curve:
        points = np.arange(len(self.levels))
        if len(points) > CURVE_POINTS:
            targets = np.linspace(self.n_right[0], self.n_right[-1], CURVE_POINTS)
            points = np.unique(self.n_right.searchsorted(targets))
        return Curve(
            self.recall[points].tolist(), self.precision[points].tolist(), self.levels[points].tolist()
        )
