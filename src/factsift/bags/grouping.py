"""From rows in any order to bags."""

import numpy as np

from factsift.arrays import Array, joined_keys, run_starts
from factsift.records import Pairs


def group_by_pair(head: Array, tail: Array) -> tuple[Pairs, Array]:
    """The distinct pairs, sorted, and the order that puts the rows into their bags. The sort is stable."""
    keys = joined_keys(head, tail)
    order = np.argsort(keys, kind="stable")
    starts = run_starts(keys[order])
    first = order[starts]
    pairs = Pairs(head[first].astype(np.int32), tail[first].astype(np.int32), np.append(starts, len(keys)))
    return pairs, order
