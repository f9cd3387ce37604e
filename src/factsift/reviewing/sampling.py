"""Which facts a person is asked about: a stratified sample of the ranking.

The ranking is cut into bands that end at 100, 300, 1,000 and so on. Each band gets a simple random sample,
so each of its facts has the same chance: the band's draws over its size.
"""

import hashlib
from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np
import polars as pl

from factsift.core.arrays import Array
from factsift.reviewing.keys import keys_of

N_DRAWN = 100
_FOCUS, _FOCUS_WEIGHT, _MOST_BELOW_FOCUS = 1000, 50, 30


class Draw(TypedDict):
    """Places count from 0, and are in the order of asking.

    That order is random, so a review that stops early is a fair sample too.
    """

    run: str  # tells this run's results from any other's
    facts: list[int]
    doubts: list[int]
    file: NotRequired[str]  # the review file, once it is written


def draw_review(facts: pl.DataFrame, doubts: pl.DataFrame, seed: int) -> Draw:
    rng = np.random.default_rng(seed)
    new = draw_places(len(facts), rng)
    known = rng.choice(len(doubts), min(len(doubts), N_DRAWN), replace=False)
    return Draw(run=name_of_run(facts, doubts, [*new, *known]), facts=new.tolist(), doubts=known.tolist())


def name_of_run(facts: pl.DataFrame, doubts: pl.DataFrame, drawn: Sequence[int]) -> str:
    digest = hashlib.sha256(np.array(drawn, np.int64).tobytes())
    for table in facts, doubts:
        digest.update("".join(keys_of(table)).encode() + table["score"].to_numpy().tobytes())
    return digest.hexdigest()[:16]


def draw_places(n_facts: int, rng: np.random.Generator) -> Array:
    if n_facts <= N_DRAWN:
        return rng.permutation(n_facts)
    ends = band_ends(n_facts)
    sizes = np.diff(ends, prepend=0)
    bands = [
        end - size + rng.choice(size, n, replace=False)
        for end, size, n in zip(ends, sizes, _allocate(ends, sizes), strict=True)
    ]
    return rng.permutation(np.concatenate(bands))


def band_ends(n_facts: int) -> Array:
    """100, 300, 1,000, 3,000 and so on, and last the length of the list."""
    cuts = (lead * 10**power for power in range(2, 12) for lead in (1, 3))
    return np.array([*(cut for cut in cuts if cut < n_facts), n_facts])


def _allocate(ends: Array, sizes: Array) -> Array:
    """Each draw goes where it most lowers the summed variance of the precisions at the bands' ends.

    The top 1,000 counts most. A band with `n` draws adds `(size / end)^2 / n` to each end from its own on.
    """
    importance = np.where(ends == min(_FOCUS, ends[-1]), _FOCUS_WEIGHT, 1)
    costs = sizes**2.0 * np.cumsum((importance / ends**2.0)[::-1])[::-1]
    counts, below = np.ones(len(ends), int), ends > _FOCUS
    while counts.sum() < N_DRAWN:
        is_full = (counts == sizes) | (below & (counts[below].sum() >= _MOST_BELOW_FOCUS))
        counts[np.where(is_full, 0, costs / (counts * (counts + 1))).argmax()] += 1
    return counts
