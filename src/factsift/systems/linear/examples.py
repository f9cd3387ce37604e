"""What every linear system trains on and provides, and how its sentences' scores become a pair's.

A relation that a system does not output scores 0, below all that it does.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from factsift.core.arrays import Array, owners_of
from factsift.core.records import Dataset, Scores
from factsift.systems.settings import LinearSettings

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


EXACT_UP_TO = 0.99


def pool_winners(combine: np.ufunc, values: Array, winners: Array, offsets: Array) -> Array:
    """For each bag and relation, combine the values of the rows which that relation wins; 0 if it wins none.

    `values` is `(n_rows, n_relations)`, `winners` is `(n_rows,)`, and the result `(n_bags, n_relations)`.
    """
    pooled = np.zeros((len(offsets) - 1, values.shape[1]), values.dtype)
    combine.at(pooled, (owners_of(offsets), winners), values[np.arange(len(winners)), winners])
    return pooled


def noisy_or(probabilities: Array, winners: Array, offsets: Array) -> Array:
    """1 - prod over {i: winners[i] = r} of (1 - probabilities[i, r]), through `unsaturated_probability`."""
    surprisals = -np.log1p(-probabilities.astype(float).clip(max=np.nextafter(1.0, 0.0)))
    return unsaturated_probability(pool_winners(np.add, surprisals, winners, offsets))


def unsaturated_probability(surprisal: Array) -> Array:
    """The probability p, as float32, from its surprisal -log(1 - p).

    Above 0.99 the gap to 1 shrinks as 1 / surprisal and not exponentially. The order is the same, but
    the best pairs do not all round to 1 and tie.
    """
    exact = np.minimum(surprisal, -np.log1p(-EXACT_UP_TO))
    return (1 - np.exp(-exact) / (1 + surprisal - exact)).astype(np.float32)
