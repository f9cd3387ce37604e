"""Matrix products in 16-bit integers, of which AVX2 multiplies twice as many at a time as of floats.

Each row of the left matrix and each column of the right is scaled to the length `_LENGTH` and rounded. By
the Cauchy-Schwarz inequality no sum then overflows, and the error is several times less than bfloat16's.

Two neighbours along the inner axis share the 32 bits of one float. All arrays are C-contiguous.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel
from factsift.systems.kernels.simd import LANES, add_pair_products, as_floats, as_pairs, fill, load, store

_LENGTH = 32_000
_PANEL = 2 * LANES  # columns
_ROWS, _DEPTH = 64, 384  # taken at a time, so that they stay in the cache


class Packed(NamedTuple):
    pairs: Array  # (n_panels, half the rows, _PANEL)
    units: Array  # (n_panels * _PANEL,) what 1 stands for in each column


@njit
def _unit(squares: float) -> np.float32:
    """A NaN stays one, and so reaches the result."""
    return np.float32((np.sqrt(squares) + 1e-19) / _LENGTH)


@kernel
def pack(matrix: Array) -> Packed:
    """A right matrix, as `multiply` takes it."""
    depth, width = matrix.shape
    n_panels, half = -(-width // _PANEL), (depth + 1) // 2
    squares = np.zeros(n_panels * _PANEL, np.float32)
    for row in range(depth):
        for column in range(width):
            squares[column] += matrix[row, column] * matrix[row, column]
    units = np.array([_unit(each) for each in squares], np.float32)
    scales, pairs = np.float32(1) / units, np.empty((n_panels, half, _PANEL), np.float32)
    two = np.zeros((2, len(units)), np.float32)
    for pair in range(half):
        for side in range(2):
            row, is_there = min(2 * pair + side, depth - 1), np.float32(2 * pair + side < depth)
            for column in range(width):
                two[side, column] = matrix[row, column] * scales[column] * is_there
        for at in range(0, len(units), LANES):
            both = as_pairs(load(two, at), load(two, len(units) + at))
            store(pairs, (at // _PANEL * half + pair) * _PANEL + at % _PANEL, both)
    return Packed(pairs, units)


@njit(fastmath={"reassoc", "contract"}, error_model="numpy")
def _round_rows(matrix: Array, rounded: Array, units: Array) -> None:
    for row in range(len(matrix)):
        squares = np.float32(0)
        for column in range(matrix.shape[1]):
            squares += matrix[row, column] * matrix[row, column]
        units[row] = _unit(squares)
        scale = np.float32(1) / units[row]
        for column in range(matrix.shape[1]):
            rounded[row, column] = np.int32(np.rint(matrix[row, column] * scale))


@njit
def _add_tiles(left: Array, strides: tuple[int, int], units: Array, right: Packed, out: Array) -> None:
    """`out += left @ right`, four rows and one panel at a time in registers. `left` has rows to spare."""
    (n_rows, width), half, tile = out.shape, right.pairs.shape[1], np.empty(4 * _PANEL, np.float32)
    down, along = np.uint64(strides[0]), np.uint64(strides[1])
    for first in range(0, width, _PANEL):
        for row in range(0, n_rows, 4):
            a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = fill(0)
            at = np.uint64(row) * down  # unsigned, or numba tests each index for a minus sign
            for start in range(first * half, (first + _PANEL) * half, _PANEL):
                low, high = load(right.pairs, start), load(right.pairs, start + LANES)
                a, b, c, d = left[at], left[at + down], left[at + down + down], left[at + down + down + down]
                a0, a1 = add_pair_products(a0, a, low), add_pair_products(a1, a, high)
                b0, b1 = add_pair_products(b0, b, low), add_pair_products(b1, b, high)
                c0, c1 = add_pair_products(c0, c, low), add_pair_products(c1, c, high)
                d0, d1 = add_pair_products(d0, d, low), add_pair_products(d1, d, high)
                at += along
            if row + 4 <= n_rows and first + _PANEL <= width:
                low, high = load(right.units, first), load(right.units, first + LANES)
                for step, (one, other) in enumerate(((a0, a1), (b0, b1), (c0, c1), (d0, d1))):
                    place, unit = (row + step) * width + first, units[row + step]
                    store(out, place, load(out, place) + as_floats(one) * low * unit)
                    store(out, place + LANES, load(out, place + LANES) + as_floats(other) * high * unit)
                continue
            for step, sums in enumerate((a0, a1, b0, b1, c0, c1, d0, d1)):
                store(tile, step * LANES, as_floats(sums) * load(right.units, first + step % 2 * LANES))
            for step in range(min(4, n_rows - row)):
                for column in range(min(_PANEL, width - first)):
                    out[row + step, first + column] += tile[step * _PANEL + column] * units[row + step]


@kernel
def multiply(left: Array, right: Packed, out: Array) -> None:
    """`out = left @ right`."""
    half = right.pairs.shape[1]
    rounded, units = np.zeros((_ROWS, 2 * half), np.int16), np.empty(_ROWS, np.float32)
    for start in range(0, len(left), _ROWS):
        _round_rows(left[start : start + _ROWS], rounded, units)
        own = out[start : start + _ROWS]
        own.ravel()[:] = 0
        _add_tiles(rounded.ravel().view(np.float32), (half, 1), units, right, own)


@kernel
def multiply_across(left: Array, right: Array) -> Array:
    """`left.T @ right`."""
    out = np.zeros((left.shape[1], right.shape[1]), np.float32)
    for start in range(0, len(left), _DEPTH):
        rows, columns = pack(left[start : start + _DEPTH]), pack(right[start : start + _DEPTH])
        for panel in range(len(rows.pairs)):
            own = slice(panel * _PANEL, (panel + 1) * _PANEL)
            _add_tiles(rows.pairs[panel].ravel(), (1, _PANEL), rows.units[own], columns, out[own])
    return out
