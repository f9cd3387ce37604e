"""Candidates that do not fit the knowledge base, most often because a name means an unlisted namesake.

Some relations come in triangles: a county contains a town, and one country contains both. "Peru, New York"
reads like such a fact, but the known Peru and New York have nothing in common.
"""

from collections import defaultdict

import numpy as np

from factsift.records import Array

MIN_SUPPORT, MIN_SHARE = 20, 0.8


def triangle_weights(facts: Array, head: Array, tail: Array) -> Array:
    """`(n_pairs,)`: a factor for each pair's score, from the known `facts` of one relation.

    A pair is *apart* if both its entities have other facts, and none with a common third entity. If at least
    `MIN_SHARE` of the known facts that could be apart are not, a pair that is apart weighs the other share.
    """
    neighbours = defaultdict(set)
    for first, _, second in facts.tolist():
        neighbours[first].add(second)
        neighbours[second].add(first)

    def is_apart(first: int, second: int) -> bool | None:
        own, other = neighbours[first], neighbours[second]
        has_others = min(len(own), len(other)) > (second in own)
        return own.isdisjoint(other) if has_others else None

    known = [apart for first, _, second in facts.tolist() if (apart := is_apart(first, second)) is not None]
    weights = np.ones(len(head), np.float32)
    if len(known) >= MIN_SUPPORT and np.mean(known) <= 1 - MIN_SHARE:
        listed = np.flatnonzero(np.isin(head, facts[:, ::2]) & np.isin(tail, facts[:, ::2]))
        apart_pairs = [pair for pair in listed if is_apart(head[pair], tail[pair])]
        weights[apart_pairs] = (sum(known) + 1) / (len(known) + 2)
    return weights
