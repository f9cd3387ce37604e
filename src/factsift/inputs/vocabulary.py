"""Words to rows of the word table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factsift.records import Array, Dataset, Entities, Vectors, take_parts
from factsift.settings import Settings

# A word that the table lacks still shows its shape. Words are kept in lower case, so these cannot clash.
UNKNOWN, UNKNOWN_NAME, UNKNOWN_NUMBER = range(3)
_SHAPES = ["<WORD>", "<NAME>", "<NUMBER>"]


@dataclass(frozen=True)
class Vocabulary:
    words: list[str]

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def look_up(self, tokens: Sequence[str]) -> Array:
        rows = self._rows
        return np.array([rows.get(token.lower()) or _shape(token) for token in tokens], np.int32)

    def look_up_stand_ins(self, entities: Entities, chosen: Array, settings: Settings) -> Array:
        """For each chosen entity the one word that replaces its mention, or -1 if the mention stays."""
        if settings.names not in ("joined", "hidden"):
            return np.full(chosen.shape, -1, np.int32)
        distinct, places = np.unique(chosen, return_inverse=True)
        words = (stand_in(entities, entity, settings) for entity in distinct.tolist())
        return np.array([self._rows.get(word, UNKNOWN_NAME) for word in words], np.int32)[places]


def joined_name(name: str) -> str:
    return "_".join(name.lower().split())


def stand_in(entities: Entities, entity: int, settings: Settings) -> str:
    if settings.names == "joined":
        return joined_name(entities.names[entity])
    return f"<TYPE {entities.types[entity]}>"


def count_words(dataset: Dataset, settings: Settings) -> Counter[str]:
    """How often each word, in lower case, and each stand-in occurs in the pairs' sentences."""
    sentences, pairs = dataset.sentences, dataset.pairs
    tokens, _ = take_parts(sentences.offsets, np.unique(dataset.rows.sentence))
    counts: Counter[str] = Counter()
    for word, n in zip(sentences.words, np.bincount(sentences.tokens[tokens]).tolist(), strict=False):
        if n:
            counts[word.lower()] += n
    if settings.names in ("joined", "hidden"):
        sizes = np.tile(np.diff(pairs.offsets), 2)
        for entity, n in enumerate(np.bincount(np.concatenate([pairs.head, pairs.tail]), sizes).tolist()):
            if n:
                counts[stand_in(dataset.entities, entity, settings)] += int(n)
    return counts


def start_words(
    dataset: Dataset, vectors: Vectors | None, settings: Settings, rng: np.random.Generator
) -> tuple[Vocabulary, Array]:
    """The vocabulary and its first table: the given vectors, and random ones for other frequent words."""
    given = vectors or Vectors([], np.empty((0, settings.word_width), np.float32))
    known, counts = set(given.words), count_words(dataset, settings)
    new = _SHAPES + sorted(
        word for word, n in counts.items() if n >= settings.min_count and word not in known
    )
    table = rng.standard_normal((len(new), given.table.shape[1]), np.float32) * np.float32(0.1)
    if len(given.words):
        # One scale for vectors of any origin and width, so that one learning rate suits them all.
        scale = 3.5 / (np.linalg.norm(given.table, axis=1).mean() or 1)
        table = np.concatenate([table, given.table * np.float32(scale)])
    return Vocabulary(new + given.words), table


def _shape(token: str) -> int:
    return UNKNOWN_NUMBER if token[:1].isdigit() else UNKNOWN_NAME if token[:1].isupper() else UNKNOWN
