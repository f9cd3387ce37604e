"""A paired bootstrap over pairs: could a difference between two systems be the luck of the test set?

A draw takes as many pairs as there are, with replacement, and every run is judged on the same draws. The
draws depend only on the seed and the number of pairs, so separate calls are paired too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import embedding_bag

from factsift.core.arrays import Array, offsets_of
from factsift.evaluation.ranking import f1_of

_BLOCK = 64  # draws at a time: few enough for their weights to stay in the processor's cache


@dataclass(frozen=True)
class Difference:
    """The 95% interval of `a - b`, and the two-sided p-value of there being no difference."""

    low: float
    high: float
    p_value: float


def bootstrap_aucs(
    runs: Sequence[Array], hits: Array, gold_per_pair: Array, *, n_draws: int = 1000, seed: int = 0
) -> Array:
    """`(n_runs, n_draws)`: the average precision of each run in each draw.

    Each run's scores and `hits` are `(n_pairs, n_relations)`, without NA. `gold_per_pair` `(n_pairs,)`
    also counts the gold facts that are no candidate.
    """
    bands = [_Bands(scores, hits) for scores in runs]
    aucs = np.zeros((len(runs), n_draws))
    for draws, weights in _draw_weights(len(hits), n_draws, seed):
        n_gold = np.maximum(gold_per_pair @ weights, 1)
        for run, band in enumerate(bands):
            aucs[run, draws] = band.summed_precision(weights) / n_gold
    return aucs


def bootstrap_f1s(
    correct: Array, predicted: Array, gold: Array, *, n_draws: int = 1000, seed: int = 0
) -> Array:
    """`(n_runs, n_draws)`: the micro F1 of each run in each draw.

    The arguments count each pair's sentences: `correct` and `predicted` `(n_runs, n_pairs)`, and `gold`
    `(n_pairs,)`, all without NA.
    """
    f1s = np.zeros((len(correct), n_draws))
    for draws, weights in _draw_weights(len(gold), n_draws, seed):
        f1s[:, draws] = f1_of(correct @ weights, predicted @ weights, gold @ weights)
    return f1s


def difference(a_draws: Array, b_draws: Array) -> Difference:
    """Compare figures from the same draws: `(n_draws,)`, or `(n_seeds, n_draws)` to compare the means."""
    gaps = np.atleast_2d(a_draws).mean(axis=0) - np.atleast_2d(b_draws).mean(axis=0)
    low, high = np.quantile(gaps, [0.025, 0.975])
    # One more on the rarer side, since a finite number of draws cannot show that p is 0.
    n_rarer = min(np.sum(gaps <= 0), np.sum(gaps >= 0)) + 1
    return Difference(float(low), float(high), min(float(2 * n_rarer / (len(gaps) + 1)), 1.0))


def _draw_weights(n_pairs: int, n_draws: int, seed: int) -> Iterator[tuple[slice, Array]]:
    """Blocks of draws, each with how often it took each pair: `(n_pairs, n_block)` float32."""
    rng = np.random.default_rng(seed)
    for start in range(0, n_draws, _BLOCK):
        stop = min(start + _BLOCK, n_draws)
        taken = rng.integers(n_pairs, size=(stop - start, n_pairs))
        counts = [np.bincount(pairs, minlength=n_pairs) for pairs in taken]
        yield slice(start, stop), np.stack(counts, axis=1, dtype=np.float32)


class _Bands:
    """One run's candidates, grouped by the best hit that they score no lower than.

    A draw changes the candidates' weights and never their order. So each run is sorted once, and a draw
    costs one sum for each band. Candidates below the last hit are in no band.
    """

    def __init__(self, scores: Array, hits: Array) -> None:
        levels = np.unique(scores[hits])
        self.n_bands = len(levels)
        band = self.n_bands - levels.searchsorted(scores, side="right")
        self.candidates = self._group(band, band < self.n_bands)
        self.hits = self._group(band, hits)

    def summed_precision(self, weights: Array) -> Array:
        """`(n_block,)`: the precision at each hit, summed over the hits of each draw."""
        # `embedding_bag` sums chosen rows without first gathering them, which numpy cannot.
        seen, right = (
            embedding_bag(pairs, torch.from_numpy(weights), starts, mode="sum").double()
            for pairs, starts in (self.candidates, self.hits)
        )
        return (right * right.cumsum(0) / seen.cumsum(0).clamp(min=1)).sum(0).numpy()

    def _group(self, band: Array, chosen: Array) -> tuple[torch.Tensor, torch.Tensor]:
        """The pairs of the chosen candidates, band after band, and where each band starts."""
        pairs = np.nonzero(chosen)[0][np.argsort(band[chosen])]
        starts = offsets_of(np.bincount(band[chosen], minlength=self.n_bands))[:-1]
        return torch.from_numpy(pairs).int(), torch.from_numpy(starts).int()
