"""Sorting more keys than fit in memory.

Keys are dealt into ranges on disk, and one range is sorted at a time. Polars' own spilling would do, but its
memory budget can only be set for the whole process, before the import.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from factsift.core.arrays import Array, blocks, offsets_of, ranges, run_starts
from factsift.core.work.scratch import Scratch

_SAMPLED = 64  # keys for each range, from which its bounds are chosen


def sorted_places(keys: Array, scratch: Scratch) -> Iterator[tuple[Array, Array]]:
    """The keys in order, each with its place in `keys`, a range at a time.

    Equal keys come in one range, in the order of their places.
    """
    for own, places in _dealt(keys, scratch):
        if len(own):
            order = np.argsort(own, kind="stable")
            yield own[order], places[order]


def _dealt(keys: Array, scratch: Scratch) -> Iterator[tuple[Array, Array]]:
    parts = list(blocks(len(keys)))
    if len(parts) < 2:
        yield keys, np.arange(len(keys))
        return
    sample = np.sort(keys[np.random.default_rng(0).integers(len(keys), size=_SAMPLED * len(parts))])
    bounds = np.unique(sample[_SAMPLED::_SAMPLED])
    sizes = np.zeros(len(bounds) + 1, np.int64)
    for block in parts:
        sizes += np.bincount(bounds.searchsorted(keys[block]), minlength=len(sizes))
    dealt, places = scratch.zeros(len(keys), keys.dtype), scratch.zeros(len(keys), np.int64)
    offsets = offsets_of(sizes)
    filled = offsets[:-1].copy()
    for block in parts:
        owners = bounds.searchsorted(keys[block])
        order, sizes = np.argsort(owners, kind="stable"), np.bincount(owners, minlength=len(sizes))
        targets = ranges(filled, sizes)[0]
        dealt[targets], places[targets] = keys[block][order], order + block.start
        filled += sizes
    for start, end in pairwise(offsets):
        yield dealt[start:end], places[start:end]


def first_occurrences(keys: Array, scratch: Scratch) -> Array:
    """`(n,)` bool: whether no earlier key is equal."""
    is_first = scratch.zeros(len(keys), bool)
    for ordered, places in sorted_places(keys, scratch):
        is_first[places[run_starts(ordered)]] = True
    return is_first
