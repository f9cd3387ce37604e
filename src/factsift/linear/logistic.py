"""Multiclass logistic regression with a Gaussian prior, by L-BFGS.

scikit-learn's estimator does not fit here: it takes one label an example, leaves out the classes that a fold
lacks, and cannot rescale the weights, without which a large corpus takes far more iterations.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from factsift.arrays import Array

TYPICAL_VARIANCE = 0.03  # of p(1 - p), over examples and classes
HISTORY = 5  # each remembered step costs two copies of the weights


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
    targets = targets.astype(np.float32)
    totals = targets.sum(axis=1, keepdims=True)
    shape, precision = (features.shape[1], targets.shape[1]), float(sigma) ** -2
    # L-BFGS works on W / scale, whose curvature is about the same for rare and for common features.
    scale = (TYPICAL_VARIANCE * (features.power(2).T @ totals) + precision) ** -0.5

    def unscale(point: Array) -> Array:
        return point.reshape(shape).astype(np.float32) * scale

    def loss_and_gradient(point: Array) -> tuple[float, Array]:
        weights = unscale(point)
        log_p = log_softmax(features @ weights, axis=1)
        loss = precision / 2 * np.square(weights).sum(dtype=float) - (targets * log_p).sum(dtype=float)
        gradient = features.T @ (totals * np.exp(log_p) - targets) + precision * weights
        return loss, (gradient * scale).ravel()

    result = minimize(
        loss_and_gradient,
        (np.zeros(shape) if start is None else start / scale).ravel().astype(float),
        jac=True,
        method="L-BFGS-B",
        callback=lambda intermediate_result: advance(1),
        options={"maxiter": max_iterations, "maxcor": HISTORY, "ftol": 1e-5},
    )
    return unscale(result.x)
