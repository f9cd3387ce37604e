"""How unlike a pair's names are to those of a relation's known facts.

A wording is often wider than its relation: "took part in" also fits a school. A few facts show what is meant.
"""

import numpy as np

from factsift.core.arrays import Array
from factsift.core.records import Dataset, Vectors
from factsift.facts.teaching.pool import unit_vectors

_ENOUGH, _MOST = 8, 50  # known facts
_WEIGHT, _WORST = 8, 4.0  # log-odds for each unit of cosine, and in all


class NameFit:
    def __init__(self, dataset: Dataset, vectors: Vectors) -> None:
        self._facts, self._names = dataset.facts, unit_vectors(vectors, dataset.entities.names)
        self._names[dataset.entities.of_kind("value")] = 0  # one date is as good as another

    def costs(self, head: Array, relation: int, tail: Array) -> Array:
        """In the checker's log-odds. None for names as near the known ones as those are to each other."""
        known = self._facts[self._facts[:, 1] == relation][:_MOST]
        if len(known) < _ENOUGH:
            return np.zeros(len(head), np.float32)
        shortfall = self._shortfall(head, known[:, 0]) + self._shortfall(tail, known[:, 2])
        return (_WEIGHT * shortfall).clip(max=_WORST)

    def _shortfall(self, entities: Array, known: Array) -> Array:
        """Of the best cosine and of the mean one."""
        distinct, places = np.unique(entities, return_inverse=True)
        cosines, own = (self._names[each] @ self._names[known].T for each in (distinct, known))
        own = own[~np.eye(len(known), dtype=bool)].reshape(len(known), -1)
        gaps = np.median(own.max(1)) - cosines.max(1), own.mean() - cosines.mean(1)
        return np.maximum(gaps, 0).sum(0)[places]
