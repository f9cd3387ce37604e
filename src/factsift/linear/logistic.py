"""Multiclass logistic regression with a Gaussian prior, by L-BFGS.

scikit-learn's estimator does not fit here: it takes one label an example, leaves out the classes that a fold
lacks, and cannot rescale the weights, without which a large corpus takes far more iterations.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from factsift.arrays import Array
from factsift.linear.lbfgs import minimize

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
