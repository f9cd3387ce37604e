"""Convolution, piecewise max pooling and tanh in one pass, and its gradient.

A token is `[word vector, head position vector, tail position vector]`, and convolution is linear in it.
So each distinct word and position is multiplied by the filters once, and a token costs only additions.

`tables` holds the three tables, `ids` `(n_tokens, 3)` a token's row in each, and `cuts`
`(n_rows, n_pieces + 1)` the tokens at which a sentence's pieces start and end. `taps` is the window, such
as `(-1, 0, 1)`: the length of a tuple is known when compiling, so loops over it unroll.
"""

from typing import Any

import numpy as np
from numba import njit

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel
from factsift.systems.kernels.simd import LANES, Vector, fill, if_greater, load, store, tanh

Tables = tuple[Array, Array, Array]


@njit
def aligned_zeros(size: int) -> Array:
    """Floats that start on a cache line, so that no vector straddles two."""
    memory = np.zeros(size + 16, np.float32)
    start = -(memory.ctypes.data // 4) % 16
    return memory[int(start) : int(start) + size]


@njit
def _project(table: Array, filters: Array, first_column: int, n_taps: int, out: Array) -> None:
    """`out[row, tap] = table[row] @ filters[tap, first_column:]`, eight rows at a time in registers."""
    last, stride = len(table) - 1, n_taps * LANES
    for row in range(0, len(table), 8):
        r0, r1, r2, r3 = row, min(row + 1, last), min(row + 2, last), min(row + 3, last)
        r4, r5, r6, r7 = min(row + 4, last), min(row + 5, last), min(row + 6, last), min(row + 7, last)
        for tap in range(n_taps):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = fill(0)
            for column in range(table.shape[1]):
                weight = load(filters, (tap * filters.shape[1] + first_column + column) * LANES)
                s0, s1 = s0 + weight * table[r0, column], s1 + weight * table[r1, column]
                s2, s3 = s2 + weight * table[r2, column], s3 + weight * table[r3, column]
                s4, s5 = s4 + weight * table[r4, column], s5 + weight * table[r5, column]
                s6, s7 = s6 + weight * table[r6, column], s7 + weight * table[r7, column]
            for step, product in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)):
                store(out, (row + step) * stride + tap * LANES, product)


@njit
def _padded_places(ids: Array, cuts: Array, starts: tuple[int, int, int], stride: int, n_taps: int) -> Array:
    """Where each token's three products start. Between sentences lie `n_taps` tokens that lead to zeros."""
    places = np.zeros((len(ids) + len(cuts) * n_taps, 3), np.uint32)
    for row in range(len(cuts)):
        for token in range(cuts[row, 0], cuts[row, -1]):
            for table in range(3):
                places[token + row * n_taps + n_taps // 2, table] = starts[table] + ids[token, table] * stride
    return places.ravel()


@njit
def _tap(products: Array, places: Array, window: int, tap: int) -> Vector:
    at = np.uint64(3 * (window + tap))  # unsigned, or numba tests each index for a minus sign
    word, head, tail = places[at], places[at + np.uint64(1)], places[at + np.uint64(2)]
    own = tap * LANES
    return load(products, word + own) + load(products, head + own) + load(products, tail + own)


@kernel
def convolve_and_pool(
    tables: Tables,
    ids: Array,
    cuts: Array,
    taps: tuple[int, ...],
    filters: Array,
    bias: Array,
    share: tuple[int, int],
    pooled: Array,
    winners: Array,
) -> None:
    """Fill `pooled` and `winners`, `(n_rows, n_pieces, width)`, for a share of the blocks of filters.

    `filters` is `(n_blocks, n_taps, token_width, LANES)`. One block's products fit in the core's cache.
    A winner is a token's place in its sentence. An empty piece gives 0, and the winner -1.
    """
    words, heads, tails = tables
    n_taps, n_pieces, width = len(taps), cuts.shape[1] - 1, pooled.shape[2]
    stride = n_taps * LANES
    # The three tables' products lie one after the other, behind a row of zeros.
    starts = stride, stride * (len(words) + 9), stride * (len(words) + len(heads) + 17)
    products = aligned_zeros(starts[2] + stride * (len(tails) + 8))
    places = _padded_places(ids, cuts, starts, stride, n_taps)
    lanes = np.empty(2 * LANES, np.float32)
    for block in range(share[0], share[1]):
        _project(words, filters[block], 0, n_taps, products[starts[0] :])
        _project(heads, filters[block], words.shape[1], n_taps, products[starts[1] :])
        _project(tails, filters[block], words.shape[1] + heads.shape[1], n_taps, products[starts[2] :])
        first = block * LANES
        for row in range(len(cuts)):
            place = fill(0)
            for piece in range(n_pieces):
                best, winner = fill(-np.inf), fill(-1)
                for token in range(cuts[row, piece], cuts[row, piece + 1]):
                    value = _tap(products, places, token + row * n_taps, 0)
                    for tap in range(1, n_taps):
                        value += _tap(products, places, token + row * n_taps, tap)
                    winner = if_greater(value, best, place, winner)
                    best = if_greater(value, best, value, best)
                    place += 1
                best = if_greater(winner, -1, tanh(best + load(bias, first)), 0)
                if first + LANES <= width:
                    store(pooled, (row * n_pieces + piece) * width + first, best)
                    store(winners, (row * n_pieces + piece) * width + first, winner)
                else:
                    store(lanes, 0, best)
                    store(lanes, LANES, winner)
                    for lane in range(width - first):
                        pooled[row, piece, first + lane] = lanes[lane]
                        winners[row, piece, first + lane] = lanes[LANES + lane]


@kernel
def pooled_gradients(
    parts: Array,
    ids: Array,
    cuts: Array,
    filters: Array,
    pooled: Array,
    winners: Array,
    pooled_gradient: Array,
    share: tuple[int, int],
) -> tuple[Array, Array, Array]:
    """The gradients of `parts`, the filters and the bias, from a share of the rows.

    Only the winners' windows are visited. `filters` is `(width, n_taps, padded token_width)`. `parts` is the
    three tables one below the other, each in its own columns of a padded token, and `ids` are rows of it.
    So a token is the sum of three rows, and each of those gets the whole token's gradient.
    """
    width, n_taps, stride = filters.shape
    n_pieces, window = cuts.shape[1] - 1, n_taps * stride
    part_gradient = aligned_zeros(parts.size)
    filter_gradient, bias_gradient = aligned_zeros(width * window), np.zeros(width, np.float32)
    longest = 0
    for row in range(share[0], share[1]):
        longest = max(longest, cuts[row, n_pieces] - cuts[row, 0])
    tokens = aligned_zeros((longest + n_taps) * stride)
    token_gradient = aligned_zeros(len(tokens))

    for row in range(share[0], share[1]):
        start, length = cuts[row, 0], cuts[row, n_pieces] - cuts[row, 0]
        for at in range(0, (length + n_taps) * stride, LANES):
            store(tokens, at, fill(0))
            store(token_gradient, at, fill(0))
        for token in range(length):
            word, head, tail = _starts(ids, start + token, stride)
            for i in range(0, stride, LANES):
                vector = load(parts, word + i) + load(parts, head + i) + load(parts, tail + i)
                store(tokens, (token + n_taps // 2) * stride + i, vector)

        for unit in range(width):
            # All pieces at once, so that the filter is read and its gradient written only once.
            at0, slope0 = _winner(pooled, winners, pooled_gradient, row, 0, unit, stride)
            at1, slope1 = _winner(pooled, winners, pooled_gradient, row, 1, unit, stride)
            at2, slope2 = _winner(pooled, winners, pooled_gradient, row, 2, unit, stride)
            bias_gradient[unit] += slope0 + slope1 + slope2
            for i in range(0, window, LANES):
                own = unit * window + i
                pull = load(filter_gradient, own) + load(tokens, at0 + i) * slope0
                store(
                    filter_gradient,
                    own,
                    pull + load(tokens, at1 + i) * slope1 + load(tokens, at2 + i) * slope2,
                )
                weight = load(filters, own)
                store(token_gradient, at0 + i, load(token_gradient, at0 + i) + weight * slope0)
                store(token_gradient, at1 + i, load(token_gradient, at1 + i) + weight * slope1)
                store(token_gradient, at2 + i, load(token_gradient, at2 + i) + weight * slope2)

        for token in range(length):
            for at in _starts(ids, start + token, stride):
                for i in range(0, stride, LANES):
                    vector = load(token_gradient, (token + n_taps // 2) * stride + i)
                    store(part_gradient, at + i, load(part_gradient, at + i) + vector)
    return part_gradient.reshape(parts.shape), filter_gradient.reshape(filters.shape), bias_gradient


@njit
def _starts(ids: Array, token: int, stride: int) -> tuple[int, int, int]:
    return ids[token, 0] * stride, ids[token, 1] * stride, ids[token, 2] * stride


@njit
def _winner(
    pooled: Array, winners: Array, gradient: Array, row: int, piece: int, unit: int, stride: int
) -> tuple[int, Any]:
    """Where a winner's window starts, and its gradient: zero for a piece that is empty or does not exist."""
    if piece < winners.shape[1] and winners[row, piece, unit] >= 0:
        through_tanh = np.float32(1) - pooled[row, piece, unit] * pooled[row, piece, unit]
        return int(winners[row, piece, unit]) * stride, gradient[row, piece, unit] * through_tanh
    return 0, np.float32(0)
