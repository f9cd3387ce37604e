"""Flat arrays with offsets, which stand in for lists of lists everywhere."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BLOCK = 1 << 18
"""How many items of an array that grows with the corpus are worked on at a time."""


def blocks(length: int, size: int | None = None) -> Iterator[slice]:
    size = size or BLOCK
    return (slice(start, min(start + size, length)) for start in range(0, length, size))


def runs_of(offsets: Array, size: int) -> Iterator[slice]:
    """Runs of whole parts with at most `size` items, or one part if that alone has more."""
    start = 0
    while start < len(offsets) - 1:
        end = max(start + 1, int(offsets.searchsorted(offsets[start] + size, side="right")) - 1)
        yield slice(start, end)
        start = end


def offsets_of(sizes: Array | Sequence[int]) -> Array:
    """Sizes `(n,)` to offsets `(n + 1,)`: part `i` is `offsets[i]:offsets[i + 1]`."""
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=offsets[1:])
    return offsets


def owners_of(offsets: Array) -> Array:
    """For each item, the number of the part that holds it."""
    return np.arange(len(offsets) - 1).repeat(offsets[1:] - offsets[:-1])


def ranges(starts: Array, sizes: Array) -> tuple[Array, Array]:
    """So many numbers from each start on, part after part, and the offsets of the parts among them."""
    offsets = offsets_of(sizes)
    return np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(sizes), offsets


def sizes_of(offsets: Array, parts: Array) -> Array:
    return offsets[parts + 1] - offsets[parts]


def take_parts(offsets: Array, parts: Array) -> tuple[Array, Array]:
    """The items of the chosen parts, part after part, and the offsets of the parts among those items."""
    return ranges(offsets[parts], sizes_of(offsets, parts))


def sample_parts(offsets: Array, parts: Array, limit: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """`take_parts`, with only `limit` random items of a larger part, still in their order."""
    starts, sizes = offsets[parts], sizes_of(offsets, parts)
    items, taken = ranges(starts, sizes.clip(max=limit))
    for part in np.flatnonzero(sizes > limit).tolist():
        drawn = np.sort(rng.choice(sizes[part], limit, replace=False))
        items[taken[part] : taken[part + 1]] = starts[part] + drawn
    return items, taken


def longest_first(sizes: Array, n_padded: int) -> Iterator[Array]:
    """Groups of parts of like size, each with at most `n_padded` items when padded to its first."""
    order = np.argsort(-sizes, kind="stable")
    while len(order):
        group, order = np.split(order, [max(1, n_padded // max(1, sizes[order[0]]))])
        yield group


def joined_keys(high: Array, low: Array | int) -> Array:
    """Two int32 as one int64, which sorts as they do."""
    return high.astype(np.int64) << 32 | low


def gather_parts(items: Array, offsets: Array, parts: Array) -> tuple[Array, Array]:
    """`take_parts` with the items themselves. For long parts, since it makes no index of the items."""
    starts, ends, view = offsets[parts], offsets[parts + 1], items.data
    joined = bytearray().join(map(view.__getitem__, map(slice, starts.tolist(), ends.tolist(), strict=False)))
    return np.frombuffer(joined, items.dtype), offsets_of(ends - starts)


def distinct(values: Array) -> Array:
    """`np.unique` by sorting, which for numbers is many times faster than its hash table."""
    ordered = np.sort(values, axis=None)
    return ordered[run_starts(ordered)]


def distinct_rows(table: Array) -> Array:
    """`np.unique(table, axis=0)`, which compares rows as records and is far slower."""
    ordered = table[np.lexsort(table.T[::-1])]
    return ordered[np.append(True, (ordered[1:] != ordered[:-1]).any(1))[: len(ordered)]]


def mix_bits(keys: Array) -> Array:
    """The finalizer of SplitMix64. Stored models rely on its values."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def run_starts(keys: Array) -> Array:
    """Where each run of equal keys starts."""
    return np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)])


def places_in(sizes: Array) -> tuple[Array, Array]:
    """For each item of parts with these sizes, its part and its place there. A negative size counts as 0."""
    places, offsets = ranges(np.zeros_like(sizes), np.maximum(sizes, 0))
    return owners_of(offsets), places
