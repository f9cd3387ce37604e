"""The attention of a DeBERTa, text by text, so that a text's result depends on no other."""

import numpy as np
from numba import njit

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel
from factsift.systems.kernels.simd import LANES, Vector, fill, if_greater, load, store, total

STRIDE = 2 * LANES  # a head's width is a multiple of this, and the distances reach this far past a text
_ROWS, _LAST = 4, 3  # that share the loads of one product


@kernel
def attend_within_texts(projected: Array, offsets: Array, by_distance: Array, mixed: Array) -> None:
    """Disentangled attention (He et al. 2021, Eq. 4) within each text.

    `projected` is `(n_tokens, 3, n_heads, width)`: queries, already scaled, keys and values. `by_distance` is
    `(2, n_heads, width, 2 * reach)`: the query and the key of each distance `j - i`, from `-reach` on.
    """
    _, _, n_heads, width = projected.shape
    span, longest = by_distance.shape[3], np.diff(offsets).max() + STRIDE
    line = -(-longest // STRIDE) * STRIDE  # the distance between two rows of a table
    own, sums = np.zeros((3, line, width), np.float32), np.empty((line, width), np.float32)
    queries, keys, values = own[0], own[1], own[2]
    keys_across, weights = np.zeros((width, line), np.float32), np.zeros((line, line), np.float32)
    shifted, shares = np.empty((_ROWS, line), np.float32), np.empty(line, np.float32)
    for head in range(n_heads):
        queries_at, keys_at = by_distance[0, head], by_distance[1, head]
        for text in range(len(offsets) - 1):
            start, size = offsets[text], offsets[text + 1] - offsets[text]
            for i in range(size):
                for column in range(0, width, LANES):
                    for part in range(3):
                        at = (((start + i) * 3 + part) * n_heads + head) * width + column
                        store(own, (part * line + i) * width + column, load(projected, at))
                for column in range(width):
                    keys_across[column, i] = keys[i, column]
            for i in range(0, size, _ROWS):
                _multiply_rows(queries, i, width, keys_across, 0, size, weights, i)
                _multiply_rows(queries, i, width, keys_at, span // 2 - i - _LAST, size + _LAST, shifted, 0)
                for step in range(_ROWS):
                    for j in range(0, size, LANES):
                        at = (i + step) * line + j
                        store(weights, at, load(weights, at) + load(shifted, step * line + _LAST - step + j))
            for j in range(0, size, _ROWS):
                _multiply_rows(keys, j, width, queries_at, span // 2 + j - size + 1, size + _LAST, shifted, 0)
                for i in range(size):
                    for step in range(_ROWS):
                        weights[i, np.uint64(j + step)] += shifted[step, np.uint64(size - 1 - i + step)]
            for i in range(size):
                shares[i] = _exponentiate(weights[i], size)
            for i in range(0, size, _ROWS):
                _multiply_rows(weights, i, size, values, 0, width, sums, i)
            for i in range(size):
                for column in range(0, width, LANES):
                    at = ((start + i) * n_heads + head) * width + column
                    store(mixed, at, load(sums, i * width + column) * shares[i])


@njit(inline="always")
def _multiply_rows(
    left: Array, row: int, depth: int, right: Array, first: int, n: int, out: Array, to: int
) -> None:
    """`out[to:][:4, :n] = left[row:][:4, :depth] @ right[:depth, first:][:, :n]`, with `n` rounded up."""
    one, two, three, four = np.uint64(row), np.uint64(row + 1), np.uint64(row + 2), np.uint64(row + 3)
    for column in range(0, n, STRIDE):
        a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = fill(0.0)
        for inner in range(depth):
            at = inner * right.shape[1] + first + column
            low, high = load(right, at), load(right, at + LANES)
            a, b, c, d = left[one, inner], left[two, inner], left[three, inner], left[four, inner]
            a0, a1, b0, b1 = a0 + low * a, a1 + high * a, b0 + low * b, b1 + high * b
            c0, c1, d0, d1 = c0 + low * c, c1 + high * c, d0 + low * d, d1 + high * d
        for step, (low, high) in enumerate(((a0, a1), (b0, b1), (c0, c1), (d0, d1))):
            store(out, (to + step) * out.shape[1] + column, low)
            store(out, (to + step) * out.shape[1] + column + LANES, high)


@njit(fastmath={"nnan", "nsz"})
def _exponentiate(scores: Array, size: int) -> float:
    """In place, less the largest of the first `size`. Returns one over their sum."""
    largest, sums = scores[0], fill(0.0)
    for at in range(size):
        largest = max(largest, scores[at])
    scores[size : size + LANES] = -np.inf
    for at in range(0, size, LANES):
        value = _exp(load(scores, at) - largest)
        store(scores, at, value)
        sums += value
    return np.float32(1) / total(sums)


@njit
def _exp(x: Vector) -> Vector:
    """For x up to 0: a series for `exp(x / 32)`, squared five times. The error is below 1e-5."""
    x = if_greater(x, -24.0, x, -24.0) * (1 / 32)
    y = ((((x * (1 / 120) + 1 / 24) * x + 1 / 6) * x + 0.5) * x + 1.0) * x + 1.0
    for _ in range(5):
        y = y * y
    return y
