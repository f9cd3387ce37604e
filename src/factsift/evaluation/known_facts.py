"""How well the known facts rank among more candidates than fit in memory."""

from dataclasses import replace

import numpy as np

from factsift.core.arrays import Array, blocks
from factsift.evaluation.ranking import RankMetrics, rank_metrics

MAX_RIVALS, RIVALS_FOR_EACH = 4_000_000, 100
"""Only so many of the best wrong candidates are kept, or so many for each known fact if that is more.

A known fact below them all counts as not found. Its precision would have been under 1%.
"""


def rank_known_facts(scores: Array, known: Array) -> RankMetrics:
    """`scores` is `(n_pairs, n)`, and `known` the pair and column of each known fact, sorted.

    The figures are those at the threshold with the best F1.
    """
    limit, floor = max(MAX_RIVALS, RIVALS_FOR_EACH * len(known)), -np.inf
    rivals = [np.empty(0, np.float32)]
    for block in blocks(len(scores), max(1, limit // 4 // scores.shape[1])):
        is_rival = scores[block] > floor
        is_rival[cells_in(known, block)] = False
        rivals.append(scores[block][is_rival])
        if sum(map(len, rivals)) > limit:
            best = np.concatenate(rivals)
            best.partition(len(best) - limit)
            rivals = [best[-limit:]]
            floor = rivals[0][0]
    hits = scores[tuple(known.T)]
    hits = hits[hits > floor]
    candidates = np.concatenate([hits, *rivals])
    is_hit = np.zeros(len(candidates), bool)
    is_hit[: len(hits)] = True
    threshold = rank_metrics(candidates, is_hit, len(known)).best_threshold
    return replace(rank_metrics(candidates, is_hit, len(known), threshold), n_candidates=scores.size)


def rank_by_relation(scores: Array, known: Array) -> list[RankMetrics]:
    """`rank_known_facts` for each column of `scores` on its own. In NA's place, for all of them together."""
    return [
        rank_known_facts(scores[:, 1:], known - [0, 1]),
        *(
            rank_known_facts(scores[:, own : own + 1], known[known[:, 1] == own] * [1, 0])
            for own in range(1, scores.shape[1])
        ),
    ]


def cells_in(cells: Array, block: slice) -> tuple[Array, Array]:
    """Of sorted pairs and columns, those in a block of pairs, as an index into that block."""
    pairs, columns = cells[slice(*cells[:, 0].searchsorted([block.start, block.stop]))].T
    return pairs - block.start, columns
