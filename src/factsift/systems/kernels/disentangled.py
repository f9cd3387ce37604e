"""The attention of a DeBERTa, text by text, so that a text's result depends on no other."""

import numpy as np
from numba import njit

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel
from factsift.systems.kernels.simd import LANES, Vector, fill, if_greater, load, store, total

STRIDE = 2 * LANES  # a head's width is a multiple of this, and the distances reach this far past a text


@kernel
def attend_within_texts(projected: Array, offsets: Array, by_distance: Array, mixed: Array) -> None:
    """Disentangled attention (He et al. 2021, Eq. 4) within each text.

    `projected` is `(n_tokens, 3, n_heads, width)`: queries, already scaled, keys and values. `by_distance` is
    `(2, n_heads, width, 2 * reach)`: the query and the key of each distance `j - i`, from `-reach` on.
    """
    _, _, n_heads, width = projected.shape
    span = by_distance.shape[3]
    for text in range(len(offsets) - 1):
        start, size = offsets[text], offsets[text + 1] - offsets[text]
        padded = -(-size // STRIDE) * STRIDE
        keys, weights = np.zeros((width, padded), np.float32), np.empty(padded, np.float32)
        values = np.zeros((padded, width), np.float32)
        for head in range(n_heads):
            for j in range(size):
                for column in range(width):
                    keys[column, j] = projected[start + j, 1, head, column]
                    values[j, column] = projected[start + j, 2, head, column]
            queries_at, keys_at = by_distance[0, head], by_distance[1, head]
            for i in range(size):
                query = projected[start + i, 0, head]
                for j in range(0, padded, STRIDE):
                    a, b, c, d = fill(0.0), fill(0.0), fill(0.0), fill(0.0)
                    for column in range(width):
                        at, own = column * span + span // 2 + j - i, query[column]
                        first, second = (
                            load(keys, column * padded + j),
                            load(keys, column * padded + j + LANES),
                        )
                        a += (first + load(keys_at, at)) * own
                        b += first * load(queries_at, at)
                        c += (second + load(keys_at, at + LANES)) * own
                        d += second * load(queries_at, at + LANES)
                    store(weights, j, a + b)
                    store(weights, j + LANES, c + d)
                share = _exponentiate(weights, size)
                for column in range(0, width, STRIDE):
                    a, b, c, d = fill(0.0), fill(0.0), fill(0.0), fill(0.0)
                    for j in range(0, size, 2):
                        at = j * width + column
                        a += load(values, at) * weights[j]
                        b += load(values, at + LANES) * weights[j]
                        c += load(values, at + width) * weights[j + 1]
                        d += load(values, at + width + LANES) * weights[j + 1]
                    at = ((start + i) * n_heads + head) * width + column
                    store(mixed, at, (a + c) * share)
                    store(mixed, at + LANES, (b + d) * share)


@njit
def _exponentiate(scores: Array, size: int) -> float:
    """In place, less the largest of the first `size`. Returns one over their sum."""
    largest, sums = scores[0], fill(0.0)
    for at in range(size):
        largest = max(largest, scores[at])
    scores[size:] = -np.inf
    for at in range(0, len(scores), LANES):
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
