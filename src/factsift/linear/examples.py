"""What every linear system trains on, and what it has to provide."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from factsift.linear.settings import LinearSettings
from factsift.records import Array, Dataset, Scores

Weights = dict[str, Array]
"""A system's learned arrays, by name."""


@dataclass(frozen=True)
class Examples:
    """Bags of feature vectors with their distant labels."""

    features: csr_array  # (n_rows, n_features) float32, binary
    offsets: Array  # (n_bags + 1,), into the rows
    labels: Array  # (n_bags, n_relations) bool; NA is set exactly where nothing else is


@dataclass(frozen=True)
class LinearSystem:
    """How one system learns and scores."""

    train: Callable[[Examples, LinearSettings, np.random.Generator, int], Weights]  # the last is `threads`
    score: Callable[[Weights, csr_array, Array], Scores]  # from features and bag offsets


def label_matrix(dataset: Dataset) -> Array:
    """The dataset's labels, in the form of `Examples.labels`."""
    labels = np.zeros((len(dataset.pairs), len(dataset.relations)), bool)
    labels[dataset.labels[:, 0], dataset.labels[:, 1]] = True
    labels[:, 0] = ~labels[:, 1:].any(axis=1)
    return labels
