"""Candidates that do not fit the knowledge base, most often because a name means an unlisted namesake.

Some relations come in triangles: a county contains a town, and one country contains both. "Peru, New York"
reads like such a fact, but the known Peru and New York have nothing in common.
"""

from collections import defaultdict

import numpy as np

from factsift.records import Array

MIN_SUPPORT, MIN_SHARE = 20, 0.8


class Triangles:
    """Made from the known `facts` of one relation.

    A pair is *apart* if both its entities have other facts, and none with a common third entity. If at least
    `MIN_SHARE` of the known facts that could be apart are not, a pair that is apart weighs the other share.
    """

    def __init__(self, facts: Array) -> None:
        self._entities, self._neighbours = np.unique(facts[:, ::2]), defaultdict[int, set[int]](set)
        pairs = facts[:, ::2].tolist()
        for first, second in pairs:
            self._neighbours[first].add(second)
            self._neighbours[second].add(first)
        known = [apart for pair in pairs if (apart := self._is_apart(*pair)) is not None]
        holds = len(known) >= MIN_SUPPORT and np.mean(known) <= 1 - MIN_SHARE
        self._weight = (sum(known) + 1) / (len(known) + 2) if holds else 1

    def weights(self, head: Array, tail: Array) -> Array:
        """`(n_pairs,)`: a factor for each pair's score."""
        weights = np.ones(len(head), np.float32)
        if self._weight < 1:
            listed = np.flatnonzero(np.isin(head, self._entities) & np.isin(tail, self._entities))
            weights[[pair for pair in listed if self._is_apart(head[pair], tail[pair])]] = self._weight
        return weights

    def _is_apart(self, first: int, second: int) -> bool | None:
        own, other = self._neighbours[first], self._neighbours[second]
        has_others = min(len(own), len(other)) > (second in own)
        return own.isdisjoint(other) if has_others else None
