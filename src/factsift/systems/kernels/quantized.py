"""What surrounds a matrix product in 8 bits. Each row has a step of its own, so none depends on another.

A transformer's states and weights have a few values a hundred times the rest. Those are clipped, or the
rest would round to nothing, and what was clipped is multiplied apart.
"""

from functools import partial

import numpy as np

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel
from factsift.systems.kernels.simd import LANES, if_greater, load, total

ZERO = 128
CLIP_STATES, CLIP_WEIGHTS = 20, 12  # times a row's mean size

_summing_kernel = partial(kernel, fastmath={"reassoc", "contract", "nnan", "nsz"})


@_summing_kernel
def quantize_rows(values: Array, rounded: Array, limits: Array) -> None:
    """`rounded` gets each row in 127 steps either side of `ZERO`, which reach as far as its limit."""
    for row in range(len(values)):
        own, target, size = values[row], rounded[row], np.float32(1e-9)
        for at in range(len(own)):
            size += abs(own[at])
        limit = limits[row] = size * np.float32(CLIP_STATES / len(own))
        scale = np.float32(127) / limit
        for at in range(len(own)):
            target[at] = np.int32(min(max(own[at], -limit), limit) * scale + np.float32(ZERO + 0.5))


@_summing_kernel
def finish_product(products: Array, values: Array, limits: Array, layer: tuple[Array, ...]) -> None:
    """In place, from the products of whole numbers.

    `layer` has the int8 weights, `(n_inputs, n_outputs)`, each output's step and bias, and then the output,
    the input and the remainder of each weight that was clipped.
    """
    weights, scales, bias, outputs, inputs, remainders = layer
    for row in range(len(values)):
        own, target, limit = values[row], products[row], limits[row]
        step = limit / np.float32(127)
        for start in range(0, len(own), LANES):
            lanes = load(own, start)
            if not total(if_greater(lanes * lanes, limit * limit, 1.0, 0.0)):
                continue
            for column in range(start, start + LANES):
                if abs(own[column]) > limit:
                    excess, weight = (own[column] - np.copysign(limit, own[column])) / step, weights[column]
                    for at in range(len(target)):
                        target[at] += excess * np.float32(weight[at])
        for at in range(len(target)):
            target[at] = target[at] * step * scales[at] + bias[at]
        for at in range(len(remainders)):
            target[outputs[at]] += own[inputs[at]] * remainders[at]
