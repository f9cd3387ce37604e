"""The two lexical feature families. Stored models name them, so a changed family needs a new name."""

from collections.abc import Iterator

import numpy as np

from factsift.core.arrays import places_in
from factsift.systems.linear.contexts import Contexts
from factsift.systems.linear.hashing import Occurrences, conjoin, hash_ranges

CONJUNCTION_WINDOWS = (0, 1, 2)
NGRAM_WINDOW = 3
DISTANCE_BINS = (1, 2, 3, 4, 6, 10, 15, 25, 50)


def conjunction_features(contexts: Contexts) -> Iterator[Occurrences]:
    """The lexical features of Mintz et al. (2009), which match only as a whole.

    One for each k in 0, 1, 2: both entity types, which entity is first, the words between them,
    k words left of the first and k words right of the second. Words carry their tags if there is a parser.
    """
    start, first_start, first_end, second_start, second_end, end = contexts.borders()
    between = hash_ranges(contexts.words, first_end, second_start)
    for k in CONJUNCTION_WINDOWS:
        left = hash_ranges(contexts.words, np.maximum(first_start - k, start), first_start)
        right = hash_ranges(contexts.words, second_end, np.minimum(second_end + k, end))
        keys = conjoin(f"conjunction {k}", contexts.types, contexts.head_first, left, between, right)
        yield Occurrences(np.arange(len(contexts)), keys)


def ngram_features(contexts: Contexts) -> Iterator[Occurrences]:
    """Features that are in none of the papers, and that still match when no whole conjunction does.

    Each is conjoined with which entity is first: the entity types; the binned distance; each word and bigram
    between the mentions; each of the three words on either side of each mention, with its place.
    """
    start, first_start, first_end, second_start, second_end, end = contexts.borders()
    words, order, every_row = contexts.lowered, contexts.head_first, np.arange(len(contexts))
    distance = second_start - first_end
    yield Occurrences(every_row, conjoin("types", order, contexts.types))
    yield Occurrences(every_row, conjoin("distance", order, np.digitize(distance, DISTANCE_BINS)))

    for n in (1, 2):
        rows, places = places_in(distance - n + 1)
        ngram = (words[first_end[rows] + places + shift] for shift in range(n))
        yield Occurrences(rows, conjoin("between", order[rows], *ngram))

    # Each window: the token next to the mention, the way outwards, and the room before the next border.
    windows = {
        "before first": (first_start - 1, -1, first_start - start),
        "after first": (first_end, 1, distance),
        "before second": (second_start - 1, -1, distance),
        "after second": (second_end, 1, end - second_end),
    }
    for name, (nearest, direction, room) in windows.items():
        rows, places = places_in(np.minimum(room, NGRAM_WINDOW))
        yield Occurrences(rows, conjoin(name, order[rows], places, words[nearest[rows] + direction * places]))
