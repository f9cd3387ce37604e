"""What the known facts say of a pair's two entities. This runs on the host for every device."""

import numpy as np

from factsift.arrays import Array
from factsift.kernels.simd import kernel


@kernel
def count_links(
    pairs: Array, offsets: Array, others: Array, kinds: Array, n_kinds: int, highest: int
) -> Array:
    """`(n_pairs, 2, 2, n_kinds)`: each side's links by kind, first all, then those to a shared neighbour.

    A count `n` is given as `min(log(1 + n), highest)`.
    Entity `e` has links to `others[offsets[e]:offsets[e + 1]]`, sorted, of the matching `kinds`. Links
    between the two entities themselves are the label, and never count.
    """
    counts = np.zeros((len(pairs), 2, 2, n_kinds), np.float32)
    for pair in range(len(pairs)):
        if pair and pairs[pair, 0] == pairs[pair - 1, 0] and pairs[pair, 1] == pairs[pair - 1, 1]:
            counts[pair] = counts[pair - 1]
            continue
        for side in range(2):
            own, partner = pairs[pair, side], pairs[pair, 1 - side]
            at, end = offsets[partner], offsets[partner + 1]
            for link in range(offsets[own], offsets[own + 1]):
                other = others[link]
                if other == partner:
                    continue
                counts[pair, 0, side, kinds[link]] += 1
                while at < end and others[at] < other:
                    at += 1
                if at < end and others[at] == other:
                    counts[pair, 1, side, kinds[link]] += 1
        values = counts[pair].reshape(-1)
        for i in range(len(values)):
            if values[i]:
                values[i] = min(np.log1p(values[i]), highest)
    return counts
