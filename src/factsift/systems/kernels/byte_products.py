"""Products of bytes with AVX2, which are summed in 16 bits and then verified.

A library widens each product to 32 bits, and that takes as long as making it. Here hundreds are added first.
A checksum of each row (Freivalds 1977) shows the rare overflow, and then its rows are done with fewer.

The instruction wants one side unsigned, so the weights are raised. A sum may then wrap round, but it starts
as far below zero as that adds, and so ends right.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel
from factsift.systems.kernels.quantized import ZERO
from factsift.systems.kernels.simd import LANES, Vector, add_byte_products, fill, half_as_floats, load, store

PANEL = 4 * LANES  # outputs
_RAISED = 64
_TILE, _ROWS = 6, 48  # rows: in the registers, and in the cache
_RUNS = 128, 16, 1  # pairs that are summed in 16 bits. One always fits


class Weights(NamedTuple):
    pairs: Array  # (n_panels, half the inputs, 2 * LANES): the bits of four bytes in each float
    output_keys: Array  # (n_outputs,) random
    input_keys: Array  # (n_inputs,): `output_keys @ weights`


@kernel
def pack_weights(weights: Array, keys: Array) -> Weights:
    """From `(n_outputs, n_inputs)` int8, none beyond 63 in size. `PANEL` divides the first number."""
    n_outputs, n_inputs = weights.shape
    raised = np.empty((n_outputs // PANEL, n_inputs // 2, 2 * PANEL), np.uint8)
    input_keys = np.zeros(n_inputs, np.int64)
    for output in range(n_outputs):
        panel, lane = output // PANEL, output % LANES
        vector, side = divmod(output % PANEL // LANES, 2)
        place = 4 * (vector * LANES + lane) + 2 * side
        for at in range(n_inputs):
            raised[panel, at // 2, place + at % 2] = weights[output, at] + _RAISED
            input_keys[at] += keys[output] * weights[output, at]
    return Weights(raised.view(np.float32), keys, input_keys)


@kernel
def multiply_bytes(rounded: Array, weights: Weights, products: Array) -> None:
    """`products = (rounded - ZERO) @ weights.T`, for rows of uint8."""
    for first in range(0, len(rounded), _ROWS):
        _multiply_rows(rounded[first : first + _ROWS], weights, _RUNS[0], products[first : first + _ROWS])
        for row in range(first, min(first + _ROWS, len(rounded)), _TILE):
            own, found = rounded[row : row + _TILE], products[row : row + _TILE]
            for run in _RUNS[1:]:
                if _adds_up(own, weights, found):
                    break
                _multiply_rows(own, weights, run, found)


@njit
def _adds_up(rounded: Array, weights: Weights, products: Array) -> bool:
    for row in range(len(rounded)):
        gap = 0
        for at in range(rounded.shape[1]):
            gap += (rounded[row, at] - ZERO) * weights.input_keys[at]
        for at in range(products.shape[1]):
            gap -= np.int32(products[row, at]) * weights.output_keys[at]
        if gap:
            return False
    return True


@njit
def _multiply_rows(rounded: Array, weights: Weights, run: int, products: Array) -> None:
    n_rows, (n_panels, half, _) = len(rounded), weights.pairs.shape
    # Each number comes twice in 32 bits, which a register takes in all its lanes at no cost.
    pairs = np.zeros((-(-n_rows // _TILE), half, _TILE), np.uint32)
    starts, signed = np.zeros((len(pairs), -(-half // run), _TILE), np.uint32), np.empty(2 * half, np.int8)
    both = signed.view(np.uint16)
    for row in range(n_rows):
        for at in range(len(signed)):
            signed[at] = rounded[row, at] - ZERO
        number, step = divmod(row, _TILE)
        for at in range(half):
            pairs[number, at, step] = both[at] * 0x10001
        for at in range(starts.shape[1]):
            starts[number, at, step] = (-_RAISED * signed[2 * run * at :][: 2 * run].sum() & 0xFFFF) * 0x10001
    pair_bits, start_bits = pairs.view(np.float32), starts.view(np.float32)
    tile = np.empty((_TILE, PANEL), np.float32)
    for panel in range(n_panels):
        for number in range(len(pairs)):
            _multiply_tile(pair_bits[number], start_bits[number], run, weights.pairs[panel], tile)
            for step in range(min(_TILE, n_rows - number * _TILE)):
                for at in range(0, PANEL, LANES):
                    place = ((number * _TILE + step) * n_panels + panel) * PANEL + at
                    store(products, place, load(tile, step * PANEL + at))


@njit
def _multiply_tile(pairs: Array, starts: Array, run: int, weights: Array, tile: Array) -> None:
    for at in range(0, _TILE * PANEL, LANES):
        store(tile, at, fill(0))
    for number, start in enumerate(range(0, len(pairs), run)):
        a0 = a1 = fill(starts[number, 0])
        b0 = b1 = fill(starts[number, 1])
        c0 = c1 = fill(starts[number, 2])
        d0 = d1 = fill(starts[number, 3])
        e0 = e1 = fill(starts[number, 4])
        f0 = f1 = fill(starts[number, 5])
        for at in range(np.uint64(start), np.uint64(min(start + run, len(pairs)))):
            low, high = load(weights, at * 2 * LANES), load(weights, (at * 2 + 1) * LANES)
            a0, a1 = add_byte_products(a0, low, pairs[at, 0]), add_byte_products(a1, high, pairs[at, 0])
            b0, b1 = add_byte_products(b0, low, pairs[at, 1]), add_byte_products(b1, high, pairs[at, 1])
            c0, c1 = add_byte_products(c0, low, pairs[at, 2]), add_byte_products(c1, high, pairs[at, 2])
            d0, d1 = add_byte_products(d0, low, pairs[at, 3]), add_byte_products(d1, high, pairs[at, 3])
            e0, e1 = add_byte_products(e0, low, pairs[at, 4]), add_byte_products(e1, high, pairs[at, 4])
            f0, f1 = add_byte_products(f0, low, pairs[at, 5]), add_byte_products(f1, high, pairs[at, 5])
        for place, sums in enumerate((a0, a1, b0, b1, c0, c1, d0, d1, e0, e1, f0, f1)):
            _add_halves(tile, 2 * place * LANES, sums)


@njit
def _add_halves(tile: Array, at: int, sums: Vector) -> None:
    store(tile, at, load(tile, at) + half_as_floats(sums, 0))
    store(tile, at + LANES, load(tile, at + LANES) + half_as_floats(sums, 1))
