"""What every linear system trains on, and what it has to provide."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from factsift.arrays import Array
from factsift.linear.settings import LinearSettings
from factsift.records import Dataset, Scores

Weights = dict[str, Array]
"""A system's learned arrays, by name."""


@dataclass(frozen=True)
class Examples:
    """Bags of feature vectors with their distant labels."""

    features: csr_array  # (n_rows, n_features) float32, binary
    offsets: Array  # (n_bags + 1,), into the rows
    labels: Array  # (n_bags, n_relations) bool; NA is set exactly where nothing else is


class LinearSystem(Protocol):
    """How one system learns, and how it scores bags of feature vectors."""

    def train(
        self, examples: Examples, settings: LinearSettings, rng: np.random.Generator, threads: int
    ) -> Weights: ...

    def score(self, weights: Weights, features: csr_array, offsets: Array) -> Scores: ...


def label_matrix(dataset: Dataset) -> Array:
    """The dataset's labels, in the form of `Examples.labels`."""
    labels = np.zeros((len(dataset.pairs), len(dataset.relations)), bool)
    labels[dataset.labels[:, 0], dataset.labels[:, 1]] = True
    labels[:, 0] = ~labels[:, 1:].any(axis=1)
    return labels
