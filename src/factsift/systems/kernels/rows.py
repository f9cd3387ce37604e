"""Kernels over the rows of a matrix: weighted sums of segments, and the sparse update of word vectors."""

from functools import partial

import numpy as np

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel

# Sums may be reordered, so that these plain loops vectorise.
_row_kernel = partial(kernel, fastmath={"reassoc", "contract"})


@_row_kernel
def weighted_sums(values: Array, weights: Array, offsets: Array) -> Array:
    """`(n_segments, width)`: the sum of `weights[i] * values[i]` over each segment."""
    sums = np.zeros((len(offsets) - 1, values.shape[1]), np.float32)
    for segment in range(len(sums)):
        for row in range(offsets[segment], offsets[segment + 1]):
            weight, source, target = weights[row], values[row], sums[segment]
            for i in range(len(source)):
                target[i] += weight * source[i]
    return sums


@_row_kernel
def weighted_sums_back(values: Array, weights: Array, offsets: Array, gradient: Array) -> tuple[Array, Array]:
    """The gradients of `values` and `weights`."""
    value_gradient, weight_gradient = np.empty_like(values), np.empty_like(weights)
    for segment in range(len(gradient)):
        for row in range(offsets[segment], offsets[segment + 1]):
            weight, source, slopes, target = weights[row], values[row], gradient[segment], value_gradient[row]
            pull = np.float32(0)
            for i in range(len(source)):
                target[i] = weight * slopes[i]
                pull += source[i] * slopes[i]
            weight_gradient[row] = pull
    return value_gradient, weight_gradient


@_row_kernel
def adagrad_rows(table: Array, squares: Array, rows: Array, gradient: Array, rate: float) -> None:
    """Adagrad on the distinct `rows` of `table`, with one sum of mean squared gradients for each row."""
    for i in range(len(rows)):
        slopes, target, square = gradient[i], table[rows[i]], np.float32(0)
        for j in range(len(slopes)):
            square += slopes[j] * slopes[j]
        squares[rows[i]] += square / len(slopes)
        size = np.float32(rate / np.sqrt(squares[rows[i]]))
        for j in range(len(slopes)):
            target[j] -= size * slopes[j]
