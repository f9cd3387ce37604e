"""A linear model that says which pair to ask about next. It is fitted anew after every round of answers."""

import numpy as np

from factsift.core.arrays import Array

_N_BACKGROUND, _RIDGE = 150, 1.0  # the weight of the unasked pairs, which keep their first guess


class Learner:
    """Ridge regression of the answers' departure from a first guess, so that even a no steers the search."""

    def __init__(self, features: Array) -> None:
        self._features, sample = features, features[:: len(features) // 10_000 + 1]
        spread = sample.T @ sample * (_N_BACKGROUND / len(sample))
        self._inverse = np.linalg.inv(spread + _RIDGE * np.eye(len(spread))).astype(np.float32)

    def weights(self, asked: Array, residuals: Array) -> Array:
        """In the dual form, since a relation has fewer answers than there are features."""
        projected = self._features[asked] @ self._inverse
        kernel = projected @ self._features[asked].T + np.eye(len(asked), dtype=np.float32)
        return np.linalg.solve(kernel, residuals) @ projected
