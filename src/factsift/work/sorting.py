"""Sorting more keys than fit in memory.

Keys are dealt into ranges on disk, and Polars sorts one range at a time. Its own spilling would do,
but its memory budget can only be set for the whole process, before the import.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from factsift.arrays import Array, blocks, offsets_of
from factsift.work.scratch import Scratch

_SAMPLED = 64  # keys for each range, from which its bounds are chosen


def sorted_places(keys: Array, scratch: Scratch) -> Iterator[tuple[Array, Array]]:
    """The keys in order, each with its place in `keys`, a range at a time.

    Equal keys come in one range, in the order of their places.
    """
    parts = list(blocks(len(keys)))
    sample = np.sort(keys[np.random.default_rng(0).integers(len(keys) or 1, size=_SAMPLED * len(parts))])
    bounds = np.unique(sample[_SAMPLED::_SAMPLED])
    sizes = np.zeros(len(bounds) + 1, np.int64)
    for block in parts:
        sizes += np.bincount(bounds.searchsorted(keys[block]), minlength=len(sizes))
    dealt, places = scratch.zeros(len(keys), keys.dtype), scratch.zeros(len(keys), np.int64)
    offsets = offsets_of(sizes)
    filled = offsets[:-1].copy()
    for block in parts:
        ranges = bounds.searchsorted(keys[block])
        order, sizes = np.argsort(ranges, kind="stable"), np.bincount(ranges, minlength=len(sizes))
        targets = np.arange(len(order)) + np.repeat(filled - offsets_of(sizes)[:-1], sizes)
        dealt[targets], places[targets] = keys[block][order], order + block.start
        filled += sizes
    for start, end in pairwise(offsets):
        if start < end:
            table = pl.DataFrame({"key": dealt[start:end], "place": places[start:end]})
            table = table.sort("key", maintain_order=True)
            yield table["key"].to_numpy(), table["place"].to_numpy()


def run_starts(keys: Array) -> Array:
    """Where each run of equal keys starts."""
    return np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)])


def first_occurrences(keys: Array, scratch: Scratch) -> Array:
    """`(n,)` bool: whether no earlier key is equal."""
    is_first = scratch.zeros(len(keys), bool)
    for ordered, places in sorted_places(keys, scratch):
        is_first[places[run_starts(ordered)]] = True
    return is_first
