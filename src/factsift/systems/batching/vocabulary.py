"""Words to rows of the word table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from factsift.core.arrays import Array, distinct, offsets_of, owners_of, take_parts
from factsift.core.records import Dataset, Entities, Vectors
from factsift.systems.batching.spelling import Spelling, open_tokenizer, split_words
from factsift.systems.settings import Settings

# A word that the table lacks still shows its shape. Words are kept in lower case, so these cannot clash.
UNKNOWN, UNKNOWN_NAME, UNKNOWN_NUMBER = range(3)
_SHAPES = ["<WORD>", "<NAME>", "<NUMBER>"]
_MARKS = ["<CAPITAL>", "<CAPITALS>", "<DIGIT>"]  # with `case_marks` they follow, and are added to words
MARK_ROWS = range(len(_SHAPES), len(_SHAPES) + len(_MARKS))
_HAVE_STAND_INS = ("joined", "hidden", "typed")


@dataclass(frozen=True)
class Vocabulary:
    """The table has a row for each of `words`, and then one for each piece of the `tokenizer`."""

    words: list[str]
    tokenizer: str | None = None

    def __len__(self) -> int:
        return self._size

    @cached_property
    def _size(self) -> int:
        return len(self.words) + (open_tokenizer(self.tokenizer).get_vocab_size() if self.tokenizer else 0)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def look_up(self, tokens: Sequence[str]) -> Array:
        # No step in Python for each token: a large dataset has hundreds of thousands.
        rows = np.fromiter(
            map(self._rows.get, map(str.lower, tokens), repeat(UNKNOWN)), np.int32, len(tokens)
        )
        unknown = np.flatnonzero(rows == UNKNOWN)
        initials = _initials([tokens[place] for place in unknown.tolist()])
        is_number, is_name = np.strings.isdigit(initials), np.strings.isupper(initials)
        rows[unknown] = UNKNOWN_NUMBER * is_number + UNKNOWN_NAME * is_name
        return rows

    def spell(self, tokens: Sequence[str], case_marks: bool) -> Spelling:
        """First each of `words` as itself, then the tokens: their own row, their pieces' mean, and a mark."""
        n_words, own = len(self.words), self.look_up(tokens)
        pieces, offsets = np.empty(0, np.int32), np.zeros(len(tokens) + 1, np.int64)
        if self.tokenizer:
            pieces, offsets = split_words(self.tokenizer, tuple(tokens))
        sizes, owners = np.diff(offsets), owners_of(offsets)
        whole = np.flatnonzero((own >= len(_SHAPES)) | (sizes == 0))
        marks = _marks(tokens if case_marks else [])
        marked = np.flatnonzero(marks)
        entries = np.concatenate([np.arange(-n_words, 0), whole, marked, owners]) + n_words
        rows = np.concatenate([np.arange(n_words), own[whole], marks[marked], pieces + n_words])
        weights = np.append(np.ones(len(rows) - len(pieces)), 1 / sizes[owners])
        order = np.argsort(entries, kind="stable")
        return Spelling(
            rows[order].astype(np.int32), weights[order].astype(np.float32), offsets_of(np.bincount(entries))
        )

    def look_up_stand_ins(self, entities: Entities, chosen: Array, settings: Settings) -> Array:
        """For each chosen entity the one word that stands for it, or -1 if there is none."""
        if settings.names not in _HAVE_STAND_INS:
            return np.full(chosen.shape, -1, np.int32)
        used, places = np.unique(chosen, return_inverse=True)
        words = (stand_in(entities, entity, settings) for entity in used.tolist())
        return np.array([self._rows.get(word, UNKNOWN_NAME) for word in words], np.int32)[places]


def joined_name(name: str) -> str:
    return "_".join(name.lower().split())


def stand_in(entities: Entities, entity: int, settings: Settings) -> str:
    if settings.names == "joined":
        return joined_name(entities.names[entity])
    return f"<TYPE {entities.types[entity]}>"


def count_words(dataset: Dataset) -> Counter[str]:
    """How often each word, in lower case, occurs in the pairs' sentences."""
    sentences = dataset.sentences
    tokens, _ = take_parts(sentences.offsets, distinct(dataset.rows.sentence))
    counts: Counter[str] = Counter()
    for word, n in zip(sentences.words, np.bincount(sentences.tokens[tokens]).tolist(), strict=False):
        if n:
            counts[word.lower()] += n
    return counts


def count_stand_ins(dataset: Dataset, settings: Settings) -> Counter[str]:
    pairs = dataset.pairs
    counts: Counter[str] = Counter()
    if settings.names in _HAVE_STAND_INS:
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
    known, counts = set(given.words), count_stand_ins(dataset, settings)
    if not given.tokenizer:
        counts += count_words(dataset)
    new = _SHAPES + (_MARKS if settings.case_marks else [])
    new += sorted(word for word, n in counts.items() if n >= settings.min_count and word not in known)
    table = rng.standard_normal((len(new), given.table.shape[1]), np.float32) * np.float32(0.1)
    if len(given.table):
        # One scale for vectors of any origin and width, so that one learning rate suits them all.
        scale = 3.5 / (np.linalg.norm(given.table, axis=1).mean() or 1)
        table = np.concatenate([table, given.table * np.float32(scale)])
    return Vocabulary(new + given.words, given.tokenizer), table


def _marks(tokens: Sequence[str]) -> Array:
    """For each token the row of its mark, or 0."""
    capital, capitals, digit = MARK_ROWS
    initials = _initials(tokens)
    marks = capital * np.strings.isupper(initials) + digit * np.strings.isdigit(initials)
    shouted = [
        at for at in np.flatnonzero(marks == capital).tolist() if tokens[at].isupper() and tokens[at][1:]
    ]
    marks[shouted] = capitals
    return marks


def _initials(tokens: Sequence[str]) -> Array:
    return np.array(tokens, "U1")
