"""Rows of a dataset to the flat arrays of a batch. These run on the host for every device."""

import numpy as np
from numba import njit

from factsift.core.arrays import Array
from factsift.systems.kernels.compiler import kernel


@kernel
def pack_tokens(
    tokens: Array,
    word_ids: Array,
    bounds: Array,
    spans: Array,
    stand_ins: Array,
    max_length: int,
    max_distance: int,
) -> tuple[Array, Array, Array]:
    """Pack sentences `tokens[bounds[i, 0]:bounds[i, 1]]`, each with its head and tail `spans[i]`.

    A mention with `stand_ins[i, role] >= 0` becomes that one word. A sentence longer than `max_length`
    keeps the tokens nearest to the start of either mention, so both survive.

    Returns `ids` `(n_tokens, 3)`: the word, and the distances to head and tail, clipped and shifted to start
    at 0; `cuts` `(n_rows, 4)`: the start, the ends of the earlier and the later mention, and the end; and
    `places` `(n_tokens,)`: where each token stood in its sentence.
    """
    n_rows, capacity = len(bounds), 0
    for row in range(n_rows):
        capacity += min(bounds[row, 1] - bounds[row, 0], max_length)
    ids, places = np.empty((capacity, 3), np.int32), np.empty(capacity, np.int32)
    cuts, n = np.empty((n_rows, 4), np.int64), 0
    for row in range(n_rows):
        start, length = bounds[row, 0], bounds[row, 1] - bounds[row, 0]
        head, head_end, tail, tail_end = spans[row, 0], spans[row, 1], spans[row, 2], spans[row, 3]
        # Tokens that a stand-in swallows. A mention that starts inside the other one keeps its first token.
        head_hidden = head_end - head - 1 if stand_ins[row, 0] >= 0 else 0
        tail_hidden = tail_end - tail - 1 if stand_ins[row, 1] >= 0 else 0

        earlier, later = min(head, tail), max(head, tail)
        reach = length
        if length > max_length:
            reach = max_length
            while reach and max_length < (
                min(reach, earlier) + min(2 * reach + 1, later - earlier) + 1 + min(reach, length - 1 - later)
            ):
                reach -= 1

        cuts[row, 0] = cuts[row, 1] = cuts[row, 2] = n
        for place in range(max(0, earlier - reach), min(length, later + reach + 1)):
            hidden = head < place <= head + head_hidden or tail < place <= tail + tail_hidden
            if earlier + reach < place < later - reach or (hidden and place != later):
                continue
            word = word_ids[tokens[start + place]]
            if place == head and stand_ins[row, 0] >= 0:
                word = stand_ins[row, 0]
            elif place == tail and stand_ins[row, 1] >= 0:
                word = stand_ins[row, 1]
            ids[n, 0], places[n] = word, place
            ids[n, 1] = _distance(place, head, head_end, tail, tail_hidden, max_distance)
            ids[n, 2] = _distance(place, tail, tail_end, head, head_hidden, max_distance)
            n += 1
            if place < min(head_end, tail_end):
                cuts[row, 1] = n
            if place < max(head_end, tail_end):
                cuts[row, 2] = n
        cuts[row, 3] = n
    return ids[:n], cuts, places[:n]


@njit
def _distance(place: int, start: int, end: int, other: int, n_hidden: int, limit: int) -> int:
    """From the mention `start:end`, not counting the hidden tokens after the other mention's start."""
    if place < start:
        return limit - min(start - place - n_hidden * (place <= other < start - n_hidden), limit)
    return limit + min(max(place - end + 1 - n_hidden * (end <= other < place), 0), limit)


@kernel
def renumber(words: Array, n_words: int) -> tuple[Array, Array]:
    """The distinct words in order of appearance, and each word's place among them. No sort is needed."""
    slots = np.zeros(n_words, np.int32)
    distinct, places, n = np.empty(len(words), np.int64), np.empty(len(words), np.int32), 0
    for i in range(len(words)):
        if not slots[words[i]]:
            distinct[n] = words[i]
            n += 1
            slots[words[i]] = n
        places[i] = slots[words[i]] - 1
    return distinct[:n], places
