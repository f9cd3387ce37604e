"""The pairs among which examples are sought, each as one row with a vector that a linear model can read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from factsift.core.arrays import Array, blocks, owners_of
from factsift.core.records import Dataset, Vectors
from factsift.facts.candidates import Ranked, best_rows
from factsift.mentions.word_lists import FUNCTION_WORDS
from factsift.systems.batching.spelling import split_words

MAX_PAIRS = 80_000
WORD_WIDTH = 48

_NEAR, _NAME = 5, 4  # tokens that are read between the names from each side, and of a name
_N_TYPES = 12
_GAPS = [1, 2, 3, 4, 6, 9, 14, 22]


@dataclass(frozen=True)
class Pool:
    pairs: Array
    rows: Array  # the row of each pair whose names stand closest
    features: Array  # (n, width) float32
    near_words: Array  # (n, k): the words next to the names, into `word_vectors`
    word_vectors: Array  # of length 1, and last one of zeros for "no word"
    vectors: Vectors

    def likeness(self, wordings: Sequence[str]) -> Array:
        """For each row, the best cosine of a word near its names with a telling word of the wordings."""
        words = re.findall(r"\w+", re.sub(r"\{(head|tail)\}", " ", " ".join(wordings)).lower())
        telling = [word for word in words if word not in FUNCTION_WORDS] or words or [""]
        cosines = (self.word_vectors @ unit_vectors(self.vectors, telling).T).max(1)
        return cosines[self.near_words].max(1)


def make_pool(dataset: Dataset, closeness: Array, vectors: Vectors, wanted: Array) -> Pool:
    """All pairs, or in a large corpus a random share of them and the `wanted` ones."""
    drawn = np.random.default_rng(0).choice(len(dataset.pairs), min(len(dataset.pairs), MAX_PAIRS), False)
    pairs = np.union1d(drawn, wanted)
    rows = best_rows(dataset, closeness, Ranked.unchecked(pairs, 0 * pairs, pairs), 1)[:, 0]
    spans, sentences = dataset.rows.token_spans[rows], dataset.sentences
    is_head_first = spans[:, 0] < spans[:, 2]
    gap_start, gap_end = spans[:, 1::2].min(1), spans[:, ::2].max(1)
    first, end = (sentences.offsets[dataset.rows.sentence[rows] + side] for side in (0, 1))

    def words_at(starts: Array, n: int, low: Array | int = 0, high: Array = end - first) -> Array:
        places = starts[:, None] + np.arange(n)
        is_inside = (places >= np.reshape(low, (-1, 1))) & (places < high[:, None])
        return np.where(is_inside, sentences.tokens[(first[:, None] + places) * is_inside], -1)

    between = np.hstack([words_at(at, _NEAR, gap_start, gap_end) for at in (gap_start, gap_end - _NEAR)])
    around = [words_at(at, 2) for at in (spans + np.array([-2, 0, -2, 0])).T]
    names = [words_at(stop - _NAME, _NAME, start) for start, stop in (spans[:, :2].T, spans[:, 2:].T)]
    groups = [np.where(is_head_first[:, None] == order, between, -1) for order in (0, 1)] + around + names
    used = np.unique(np.append(np.hstack(groups), -1))[1:]
    numbers = np.full(len(sentences.words) + 1, len(used))
    numbers[used] = np.arange(len(used))
    table = unit_vectors(vectors, [*(sentences.words[word] for word in used.tolist()), ""])

    types = _type_numbers(dataset.entities.types)
    marks = [
        (types[dataset.pairs.head[pairs]], _N_TYPES),
        (types[dataset.pairs.tail[pairs]], _N_TYPES),
        (2 * np.digitize(gap_end - gap_start, _GAPS) + is_head_first, 2 * len(_GAPS) + 2),
        (2 * (spans[:, 0] < 2) + (spans[:, 2] < 2), 4),
    ]
    features = np.concatenate(
        [
            np.hstack(
                [_unit(table[numbers[group[part]]].sum(1)) for group in groups]
                + [np.eye(n, dtype=np.float32)[values[part]] for values, n in marks]
            )
            for part in blocks(len(pairs), 4096)
        ]
    )
    return Pool(pairs, rows, features, numbers[np.hstack([between, *around])], table, vectors)


def unit_vectors(vectors: Vectors, words: list[str]) -> Array:
    """A word's own vector, or else the sum of its pieces', or else zeros."""
    own, table = {word: row for row, word in enumerate(vectors.words)}, vectors.table[:, -WORD_WIDTH:]
    found = np.zeros((len(words), table.shape[1]), np.float32)
    if vectors.tokenizer is not None:
        pieces, offsets = split_words(vectors.tokenizer, tuple(words))
        np.add.at(found, owners_of(offsets), table[len(own) + pieces])
    rows = np.array([own.get(word.lower(), -1) for word in words])
    found[rows >= 0] = table[rows[rows >= 0]]
    return _unit(found)


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)


def _type_numbers(types: list[str]) -> Array:
    """The rarest types share the last number."""
    _, places, counts = np.unique(types, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-counts, kind="stable")).clip(max=_N_TYPES - 1)[places]
