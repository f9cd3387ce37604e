"""What the known facts say of a pair's two entities. This runs on the host for every device."""

from typing import NamedTuple

import numpy as np
from numba import njit

from factsift.core.arrays import Array, joined_keys, offsets_of, run_starts
from factsift.systems.kernels.compiler import kernel


class Links(NamedTuple):
    """Each entity's links, and their totals by kind. Both take memory for each link at most."""

    offsets: Array  # (n_entities + 1,) into `others` and `kinds`
    others: Array  # (n_links,) sorted within an entity
    kinds: Array  # (n_links,)
    total_offsets: Array  # (n_entities + 1,) into `total_kinds` and `totals`
    total_kinds: Array  # (n_totals,) only the kinds that the entity has
    totals: Array  # (n_totals,)


def index_links(owners: Array, others: Array, kinds: Array, n_entities: int) -> Links:
    """From links in any order, each from an owner to another entity."""
    order, keys = np.lexsort((others, owners)), np.sort(joined_keys(owners, kinds))
    starts = run_starts(keys)
    return Links(
        offsets=offsets_of(np.bincount(owners, minlength=n_entities)),
        others=others[order],
        kinds=kinds[order],
        total_offsets=offsets_of(np.bincount(keys[starts] >> 32, minlength=n_entities)),
        total_kinds=keys[starts].astype(np.int32),
        totals=np.diff(starts, append=len(keys)),
    )


@kernel
def count_links(pairs: Array, links: Links, n_kinds: int, highest: int) -> Array:
    """`(n_pairs, 2, 2, n_kinds)`: each side's links by kind, first all, then those to a shared neighbour.

    A count `n` is given as `min(log(1 + n), highest)`. Links between the two entities themselves are the
    label, and never count. A pair costs a binary search for each link of the entity that has fewer.
    """
    offsets, others, kinds, total_offsets, total_kinds, totals = links
    counts = np.zeros((len(pairs), 2, 2, n_kinds), np.float32)
    for pair in range(len(pairs)):
        head, tail = pairs[pair, 0], pairs[pair, 1]
        if pair and head == pairs[pair - 1, 0] and tail == pairs[pair - 1, 1]:
            counts[pair] = counts[pair - 1]
            continue
        for side in range(2):
            own, partner = pairs[pair, side], pairs[pair, 1 - side]
            for i in range(total_offsets[own], total_offsets[own + 1]):
                counts[pair, 0, side, total_kinds[i]] = totals[i]
            link = _first_at_least(others, offsets[own], offsets[own + 1], partner)
            while link < offsets[own + 1] and others[link] == partner:
                counts[pair, 0, side, kinds[link]] -= 1
                link += 1

        # No entity links to itself, so neither of the two is found as a shared neighbour.
        short = 0 if offsets[head + 1] - offsets[head] <= offsets[tail + 1] - offsets[tail] else 1
        own, partner = pairs[pair, short], pairs[pair, 1 - short]
        at, end, shared = offsets[partner], offsets[partner + 1], -1
        for link in range(offsets[own], offsets[own + 1]):
            other = others[link]
            at = _first_at_least(others, at, end, other)
            while at < end and others[at] == other:
                counts[pair, 1, 1 - short, kinds[at]] += 1
                at, shared = at + 1, other
            if other == shared:
                counts[pair, 1, short, kinds[link]] += 1

        values = counts[pair].reshape(-1)
        for i in range(len(values)):
            if values[i]:
                values[i] = min(np.log1p(values[i]), highest)
    return counts


@njit
def _first_at_least(values: Array, start: int, end: int, value: int) -> int:
    """`searchsorted` within `start:end`. Doubling steps come first, so that a near place is found at once."""
    stride = 1
    while start + stride <= end and values[start + stride - 1] < value:
        start, stride = start + stride, 2 * stride
    end = min(end, start + stride - 1)
    while start < end:
        middle = (start + end) >> 1
        if values[middle] < value:
            start = middle + 1
        else:
            end = middle
    return start
