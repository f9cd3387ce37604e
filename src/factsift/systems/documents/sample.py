"""The windows that the pair tables train on, whose number does not grow with the corpus."""

import numpy as np

from factsift.core.arrays import Array, blocks, distinct, joined_keys, owners_of
from factsift.systems.documents.chunks import ChunkCutter, find_keys, pairs_in

MIN_DISTANT_FACTS = 50
"""With fewer known facts whose pair shares only a window, there is nothing to learn about distance."""

MAX_CELLS = 400_000
_SHARE_WITHOUT_FACTS = 0.2  # of the cells, if there are too many
_AT_ONCE = 1 << 10  # windows


def training_windows(cutter: ChunkCutter, facts: Array, seed: int) -> Array | None:
    """All, or a random share that favours those with a known fact. None if too few facts are distant."""
    known, windows = distinct(joined_keys(facts[:, 0], facts[:, 2])), cutter.windows
    is_seen, rng = np.zeros(len(known), bool), np.random.default_rng(seed)
    # For windows without and with a fact, those whose random number is lowest so far, and their cells.
    kept = [np.empty((0, 3), np.int64)] * 2
    for block in blocks(len(windows), _AT_ONCE):
        numbers = np.arange(block.start, block.stop)
        keys, offsets = pairs_in(windows, numbers)
        found, places = find_keys(known, keys)
        is_seen[places] = True
        has_fact = np.bincount(owners_of(offsets)[found], minlength=len(numbers)) > 0
        drawn = np.column_stack([rng.integers(2**62, size=len(numbers)), numbers, np.diff(offsets)])
        kept = [_first(np.concatenate([kept[kind], drawn[has_fact == kind]]), MAX_CELLS) for kind in (0, 1)]
    if is_seen.sum() - len(find_keys(cutter.bag_keys, known[is_seen])[0]) < MIN_DISTANT_FACTS:
        return None
    reserved = min(int(kept[0][:, 2].sum()), _SHARE_WITHOUT_FACTS * MAX_CELLS)
    with_facts = _first(kept[1], MAX_CELLS - reserved)
    return np.sort(np.append(with_facts[:, 1], _first(kept[0], MAX_CELLS - with_facts[:, 2].sum())[:, 1]))


def _first(drawn: Array, n_cells: float) -> Array:
    drawn = drawn[np.argsort(drawn[:, 0])]
    return drawn[np.cumsum(drawn[:, 2]) <= n_cells]
