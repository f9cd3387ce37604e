"""Multiclass logistic regression with a Gaussian prior, by L-BFGS.

scikit-learn's estimator does not fit here: it takes one label an example, leaves out the classes that a fold
lacks, and cannot rescale the weights, without which a large corpus takes far more iterations.

The L-BFGS is for a strictly convex loss (Nocedal and Wright, Algorithms 7.4 and 7.5), in float32.
SciPy's works in float64 and allows for bounds. With millions of weights that took over twice the memory,
and longer than the loss itself.
"""

from collections import deque
from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import saxpy
from scipy.sparse import csr_array

from factsift.core.arrays import Array

TYPICAL_VARIANCE = 0.03  # of p(1 - p), over examples and classes


def fit_logistic(
    features: csr_array,
    targets: Array,
    *,
    sigma: float,
    max_iterations: int,
    start: Array | None = None,
    advance: Callable[[float], None] = lambda amount: None,
) -> Array:
    """The W that minimises -sum_ic targets[i, c] log softmax(features[i] W)[c] + |W|^2 / (2 sigma^2).

    `features` is `(n, n_features)`. `targets` is `(n, n_classes)`: the weight with which each example counts
    for each class. W and `start` are `(n_features, n_classes)` float32. There is no intercept.
    """
    labelled = csr_array(targets, dtype=np.float32).tocoo()
    totals, precision = labelled.sum(axis=1)[:, None], float(sigma) ** -2
    # L-BFGS works on W / scale, whose curvature is about the same for rare and for common features.
    scale = (TYPICAL_VARIANCE * (features.power(2).T @ totals) + precision) ** -0.5
    scaled, stiffness = csr_array(features * scale.T), precision * scale**2
    shape = features.shape[1], targets.shape[1]

    def loss_and_gradient(point: Array) -> tuple[float, Array]:
        logits, pull = scaled @ point.reshape(shape), stiffness * point.reshape(shape)
        logits -= logits.max(axis=1, keepdims=True)
        fit = (labelled.data * logits[labelled.coords]).sum(dtype=float)
        errors = np.exp(logits, out=logits)
        mass = errors.sum(axis=1, keepdims=True)
        errors *= totals / mass
        errors[labelled.coords] -= labelled.data
        prior = np.vecdot(pull, point.reshape(shape)).sum(dtype=float) / 2
        pull += scaled.T @ errors
        return prior + (totals * np.log(mass)).sum(dtype=float) - fit, pull.ravel()

    first = np.zeros(shape, np.float32) if start is None else start / scale
    return minimize(loss_and_gradient, first.ravel(), max_iterations, advance).reshape(shape) * scale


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
