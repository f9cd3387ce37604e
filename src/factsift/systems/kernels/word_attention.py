"""Attention over the tokens of each segment, and its gradient. Widths are whole numbers of vectors."""

import numpy as np

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel
from factsift.systems.kernels.simd import LANES, fill, load, store, tanh, total


@kernel
def attend(
    states: Array, offsets: Array, query: Array, share: tuple[int, int], weights: Array, pooled: Array
) -> None:
    """For a share of segments: `weights = softmax(tanh(states) @ query)`, `pooled += weights @ states`."""
    width = states.shape[1]
    for segment in range(share[0], share[1]):
        tokens = range(offsets[segment], offsets[segment + 1])
        largest, mass = -np.inf, 0.0
        for token in tokens:
            match = fill(0)
            for i in range(0, width, LANES):
                match += tanh(load(states, token * width + i)) * load(query, i)
            weights[token] = total(match)
            largest = max(largest, weights[token])
        for token in tokens:
            weights[token] = np.exp(weights[token] - largest)
            mass += weights[token]
        for token in tokens:
            weight = weights[token] = weights[token] / mass
            for i in range(0, width, LANES):
                at = segment * width + i
                store(pooled, at, load(pooled, at) + load(states, token * width + i) * weight)


@kernel
def attend_back(
    states: Array,
    offsets: Array,
    query: Array,
    share: tuple[int, int],
    weights: Array,
    pooled: Array,
    pooled_gradient: Array,
    state_gradient: Array,
) -> Array:
    """Fill `state_gradient` for a share of the segments, and return their gradient of the query."""
    width = states.shape[1]
    query_gradient = np.zeros(width, np.float32)
    for segment in range(share[0], share[1]):
        for token in range(offsets[segment], offsets[segment + 1]):
            pull, weight = fill(0), weights[token]
            for i in range(0, width, LANES):
                away = load(states, token * width + i) - load(pooled, segment * width + i)
                pull += away * load(pooled_gradient, segment * width + i)
            slope = total(pull) * weight
            for i in range(0, width, LANES):
                squashed = tanh(load(states, token * width + i))
                direct = load(pooled_gradient, segment * width + i) * weight
                store(
                    state_gradient,
                    token * width + i,
                    direct + load(query, i) * (1 - squashed * squashed) * slope,
                )
                store(query_gradient, i, load(query_gradient, i) + squashed * slope)
    return query_gradient
