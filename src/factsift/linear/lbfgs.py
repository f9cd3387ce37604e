"""L-BFGS for a strictly convex loss (Nocedal and Wright, Algorithms 7.4 and 7.5), in float32.

SciPy's works in float64 and allows for bounds. With millions of weights that took over twice the memory,
and longer than the loss itself.
"""

from collections import deque
from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import saxpy

from factsift.arrays import Array

HISTORY = 5  # each remembered step costs two copies of the weights
TOLERANCE = 1e-5  # the search ends when a step lowers the loss by less than this share
_SUFFICIENT, _TRIES = 1e-4, 20  # Armijo's condition, and how often a step is shortened to meet it

Step = tuple[Array, Array, float]  # how the point and the gradient changed, and the product of the two


def minimize(
    loss_and_gradient: Callable[[Array], tuple[float, Array]],
    point: Array,
    max_iterations: int,
    advance: Callable[[float], None],
) -> Array:
    """`point` and the gradient are flat."""
    loss, gradient = loss_and_gradient(point)
    history: deque[Step] = deque(maxlen=HISTORY)
    for _ in range(max_iterations):
        step = _direction(gradient, history)
        for _ in range(_TRIES):
            slope, new_point = float(step @ gradient), point + step
            new_loss, new_gradient = loss_and_gradient(new_point)
            if new_loss <= loss + _SUFFICIENT * slope:
                break
            step *= 0.3
        else:
            break
        change = np.subtract(new_gradient, gradient, out=gradient)
        if (curvature := float(step @ change)) > 0:
            history.append((step, change, curvature))
        gain, point, loss, gradient = loss - new_loss, new_point, new_loss, new_gradient
        advance(1)
        if gain <= TOLERANCE * max(loss, 1):
            break
    return point


def _direction(gradient: Array, history: deque[Step]) -> Array:
    direction, shares = -gradient, []
    if not history:
        return direction / max(1, float(np.linalg.norm(direction)))
    for step, change, curvature in reversed(history):
        shares.append(float(step @ direction) / curvature)
        direction = saxpy(change, direction, a=-shares[-1])
    _, change, curvature = history[-1]
    direction *= curvature / float(change @ change)
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction = saxpy(step, direction, a=share - float(change @ direction) / curvature)
    return direction
