"""The windows that the pair tables train on, whose number does not grow with the corpus."""

import numpy as np

from factsift.core.arrays import Array, blocks, distinct, joined_keys, owners_of
from factsift.systems.documents.chunks import ChunkCutter, find_keys, pairs_in

MIN_DISTANT_FACTS, MIN_FACTS = 50, 800
"""The tables need so many known pairs that share only a window, or else so many in windows at all."""

MAX_COST = 320_000
"""A cell costs 1, and so does each token that is read."""

_TOKENS_A_MENTION = 8
_SHARE_WITHOUT_FACTS = 0.2  # of the cost, if there are too many
_AT_ONCE = 1 << 10  # windows


def training_windows(cutter: ChunkCutter, facts: Array, seed: int) -> Array | None:
    """All, or a random share that favours those with a known fact. None if there are too few facts."""
    known, windows = distinct(joined_keys(facts[:, 0], facts[:, 2])), cutter.windows
    is_seen, rng = np.zeros(len(known), bool), np.random.default_rng(seed)
    # For windows without and with a fact, those whose random number is lowest so far, and their cost.
    kept = [np.empty((0, 3), np.int64)] * 2
    for block in blocks(len(windows), _AT_ONCE):
        numbers = np.arange(block.start, block.stop)
        keys, offsets = pairs_in(windows, numbers)
        found, places = find_keys(known, keys)
        is_seen[places] = True
        has_fact = np.bincount(owners_of(offsets)[found], minlength=len(numbers)) > 0
        n_mentions = np.diff(windows.mentions.offsets[windows.offsets[block.start : block.stop + 1]])
        costs = np.diff(offsets) + _TOKENS_A_MENTION * n_mentions
        drawn = np.column_stack([rng.integers(2**62, size=len(numbers)), numbers, costs])
        kept = [_first(np.concatenate([kept[kind], drawn[has_fact == kind]]), MAX_COST) for kind in (0, 1)]
    n_distant = is_seen.sum() - len(find_keys(cutter.bag_keys, known[is_seen])[0])
    if n_distant < MIN_DISTANT_FACTS and is_seen.sum() < MIN_FACTS:
        return None
    reserved = min(int(kept[0][:, 2].sum()), _SHARE_WITHOUT_FACTS * MAX_COST)
    with_facts = _first(kept[1], MAX_COST - reserved)
    return np.sort(np.append(with_facts[:, 1], _first(kept[0], MAX_COST - with_facts[:, 2].sum())[:, 1]))


def _first(drawn: Array, cost: float) -> Array:
    drawn = drawn[np.argsort(drawn[:, 0])]
    return drawn[np.cumsum(drawn[:, 2]) <= cost]
