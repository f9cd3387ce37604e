"""The typed records between stages. Each holds arrays for many sentences, not an object for each."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from operator import itemgetter
from typing import Any, Literal, NotRequired, Protocol, TypedDict, get_args

import numpy as np

from factsift.core.arrays import (
    Array,
    blocks,
    distinct_rows,
    gather_parts,
    joined_keys,
    offsets_of,
    owners_of,
    ranges,
    take_parts,
)
from factsift.core.tally import Tally

ELLIPSIS = " … "
"""Stands between sentences that are read together."""

NA = "NA"
"""The name of relation 0 in every relation list: no known relation."""

EntityKind = Literal["proposed", "value"]
"""A name that the text has and no table lists, or a date or number."""

ValueType = Literal["date", "number"]

Pages = Sequence[Sequence[int]]
"""Each offset at which a document's text turns to another page, with that page. Pages count from 1."""


def page_at(pages: Pages, offset: int) -> int | None:
    return pages[bisect(pages, offset, key=itemgetter(0)) - 1][1] if pages else None


def plain_spelling(name: str) -> str:
    """Names that differ only in letter case, or in spaces and underscores, are spelt alike here."""
    return " ".join(name.casefold().replace("_", " ").split())


@dataclass(frozen=True)
class Texts:
    """Many strings as one array of UTF-8, which can be memory-mapped."""

    data: Array  # (n_bytes,) uint8
    offsets: Array  # (n + 1,) int64

    @classmethod
    def of(cls, texts: Sequence[str]) -> Texts:
        encoded = [text.encode() for text in texts]
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets_of([len(text) for text in encoded]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> str:
        return self.data[self.offsets[index] : self.offsets[index + 1]].tobytes().decode()

    def take(self, indices: Array) -> Texts:
        return Texts(*gather_parts(self.data, self.offsets, indices))


@dataclass(frozen=True)
class Entities:
    """The entities, numbered by their place in these lists."""

    ids: list[str]
    names: list[str]  # the name to show
    types: list[str]  # "" where unknown
    aliases: list[tuple[int, str]]  # (entity, a further name)
    kinds: dict[int, EntityKind] = field(default_factory=dict)  # of those that are not listed names
    value_types: dict[str, ValueType] = field(default_factory=dict)  # by relation, where its tails are values
    tagger: str = ""  # the one that proposed names

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Entities:
        aliases = [(int(entity), str(alias)) for entity, alias in stored["aliases"]]
        kinds = {int(entity): kind for kind in get_args(EntityKind) for entity in stored.get(kind, ())}
        value_types = dict(stored.get("value_types", {}))
        return cls(
            stored["ids"],
            stored["names"],
            stored["types"],
            aliases,
            kinds,
            value_types,
            stored.get("tagger", ""),
        )

    def as_json(self) -> dict[str, Any]:
        stored: dict[str, Any] = {name: getattr(self, name) for name in ("ids", "names", "types", "aliases")}
        stored |= {name: getattr(self, name) for name in ("value_types", "tagger") if getattr(self, name)}
        return stored | {kind: self.of_kind(kind) for kind in sorted(set(self.kinds.values()))}

    def of_kind(self, kind: EntityKind) -> list[int]:
        return sorted(entity for entity, own in self.kinds.items() if own == kind)

    def places_among(self, numbers: dict[str, int], chosen: Array) -> Array:
        """The chosen entities' `numbers`, by id. One that has none gets the number after the last."""
        distinct, places = np.unique(chosen, return_inverse=True)
        found = [numbers.get(self.ids[entity], len(numbers)) for entity in distinct.tolist()]
        return np.array(found, np.int32)[places]

    def take(self, entities: Array) -> Entities:
        """Only these, which are distinct, under new numbers."""
        numbers = {entity: number for number, entity in enumerate(entities.tolist())}
        ids, names, types = (
            [each[entity] for entity in numbers] for each in (self.ids, self.names, self.types)
        )
        aliases = [(numbers[entity], alias) for entity, alias in self.aliases if entity in numbers]
        kinds = {numbers[entity]: kind for entity, kind in self.kinds.items() if entity in numbers}
        return replace(self, ids=ids, names=names, types=types, aliases=aliases, kinds=kinds)


@dataclass(frozen=True)
class Relation:
    """What is known of a relation, apart from its facts."""

    name: str
    wordings: tuple[str, ...] = ()  # sentences such as "{head} was born in {tail}."
    head_type: str = ""
    tail_type: str = ""
    label: str = ""  # what a graph calls it, where the name is an IRI
    inverses: tuple[str, ...] = ()  # the relations that it implies with head and tail swapped
    cut: float | None = None  # the merit from which a checked fact is listed
    score_weight: float = 0.5  # of the learnt log-odds in a merit, where the checker's have 1
    distant_margin: float = 0  # by which a fact must pass the cut if its evidence is several sentences
    threshold: float | None = None  # the score from which an unchecked one is
    shift: float = 0  # what verdicts add to each fact's merit
    lift: float = 0  # and to the log-odds of its score
    is_taught: bool = False  # for want of known facts
    n_taught: int = 0  # the facts that the checker found for the model to learn from

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Relation:
        return replace(cls(**stored), wordings=tuple(stored["wordings"]), inverses=tuple(stored["inverses"]))

    @property
    def is_symmetric(self) -> bool:
        return self.name in self.inverses


@dataclass(frozen=True)
class Sentences:
    """The distinct sentences that hold a pair."""

    words: list[str]  # the distinct tokens, letter case kept
    tokens: Array  # (n_tokens,) int32, into `words`
    offsets: Array  # (n_sentences + 1,) int64, into `tokens`
    text: Texts  # as the corpus has it
    documents: Texts  # the ids of the documents
    document: Array  # (n_sentences,) int32, into `documents`
    start: Array  # (n_sentences,) int64: where the text starts in its document, in code points

    def __len__(self) -> int:
        return len(self.text)


@dataclass(frozen=True)
class Rows:
    """A row is one ordered pair in one sentence. Spans are head start, head end, tail start, tail end."""

    sentence: Array  # (n_rows,) int32
    token_spans: Array  # (n_rows, 4) int32, half-open, from the sentence's first token
    text_spans: Array  # (n_rows, 4) int32, half-open code points, from the start of the sentence's text

    def __len__(self) -> int:
        return len(self.sentence)

    def take(self, rows: Array | slice) -> Rows:
        return Rows(self.sentence[rows], self.token_spans[rows], self.text_spans[rows])


@dataclass(frozen=True)
class Pairs:
    """Ordered pairs of entities. The rows of a pair, its bag, lie together."""

    head: Array  # (n_pairs,) int32
    tail: Array  # (n_pairs,) int32
    offsets: Array  # (n_pairs + 1,) int64, into the rows

    def __len__(self) -> int:
        return len(self.head)


@dataclass(frozen=True)
class Mentions:
    """Every mention of some sentences, in the order of the text. Spans are as in `Rows`."""

    offsets: Array  # (n_sentences + 1,) int64, into the mentions
    entity: Array  # (n_mentions,) int32
    is_pronoun: Array  # (n_mentions,) bool
    token_spans: Array  # (n_mentions, 2) int32
    text_spans: Array  # (n_mentions, 2) int32

    def of_sentences(self, sentences: Array) -> Mentions:
        own, offsets = take_parts(self.offsets, sentences)
        return Mentions(offsets, *(column[own] for column in list(vars(self).values())[1:]))


@dataclass(frozen=True)
class Windows:
    """Runs of a document's sentences that are read together. Each begins with the document's first one.

    Only sentences with a mention are here, and one that is in several windows is here for each.
    """

    offsets: Array  # (n_windows + 1,) int64, into the sentences
    sentences: Sentences
    places: Array  # (n_sentences,) int32: the sentence's number in its document
    mentions: Mentions

    def __len__(self) -> int:
        return len(self.offsets) - 1


@dataclass(frozen=True, repr=False)
class Dataset:
    """Bags of sentences with their distant labels."""

    entities: Entities
    relations: list[str]  # NA first
    sentences: Sentences
    rows: Rows
    pairs: Pairs
    facts: Array  # (n_facts, 3) int32, distinct: head, relation, tail. All known facts, in the text or not
    records: Array
    """`(n, 3)` int32: record number, row, relation, for each label of each sentence record, NA included.

    Repeated records share a row. Empty for a corpus that was aligned: there a row has its pair's labels.
    """
    tally: Tally = field(default_factory=Tally)
    verdicts: Array = field(default_factory=lambda: np.empty((0, 4), np.int32))
    """`(n, 4)`: head, relation, tail, and 1 or 0, for what a person has judged. Never stored."""
    windows: Windows | None = None  # for the document stage. Never stored
    parts: Array = field(default_factory=lambda: np.empty((0, 4), np.int64))
    """`(n, 4)`, sorted, for each real sentence in one that joins several: the joined sentence, the part's
    start and end in its text, and the part's start in the document. Never stored."""
    pages: dict[str, Pages] = field(default_factory=dict)  # by document, for those that are PDFs
    relation_labels: dict[str, str] = field(default_factory=dict)  # where a graph has them. Never stored

    def __repr__(self) -> str:
        return f"Dataset(pairs={len(self.pairs)}, rows={len(self.rows)}, relations={len(self.relations) - 1})"

    @cached_property
    def labels(self) -> Array:
        """`(n_labels, 2)`: pair and relation of each known fact whose pair is here, sorted."""
        return self.locate(self.facts)

    def locate(self, facts: Array) -> Array:
        """`labels`, for any facts about these entities."""
        if not len(facts):
            return np.empty((0, 2), np.int64)
        wanted = joined_keys(facts[:, 0], facts[:, 2])
        by_key, found = np.argsort(wanted), [np.empty((0, 2), np.int64)]
        wanted = wanted[by_key]
        for block in blocks(len(self.pairs)):
            keys = joined_keys(self.pairs.head[block], self.pairs.tail[block])
            first = wanted.searchsorted(keys)
            places, offsets = ranges(first, wanted.searchsorted(keys, "right") - first)
            found.append(np.column_stack([block.start + owners_of(offsets), facts[by_key[places], 1]]))
        return distinct_rows(np.concatenate(found))

    def is_joined(self, rows: Array) -> Array:
        """Whether each row's sentence joins several."""
        return self.rows.sentence[rows] >= (self.parts[0, 0] if len(self.parts) else len(self.sentences))

    def find_pairs(self, facts: Array) -> tuple[Array, Array]:
        """For those of the facts whose pair is here: the pairs, sorted, and the facts' places."""
        # With its own place as its relation, each fact that is found says which it is.
        found = self.locate(np.column_stack([facts[:, 0], np.arange(len(facts)), facts[:, 2]]))
        return found[:, 0], found[:, 1]

    def relation_numbers(self, relations: list[str]) -> Array:
        """For each of the dataset's relations its place in that other list, or 0 if it is not there."""
        exact = {name: number for number, name in enumerate(relations)}
        loose = {plain_spelling(name): number for name, number in exact.items()}
        return np.array([exact.get(name, loose.get(plain_spelling(name), 0)) for name in self.relations])

    def with_relations(self, relations: list[str]) -> Dataset:
        """An aligned corpus with these relations first, and then those of its own that are not among them."""
        numbers = self.relation_numbers(relations)
        others = np.flatnonzero(numbers == 0)[1:]
        numbers[others] = len(relations) + np.arange(len(others))
        facts = np.column_stack([self.facts[:, 0], numbers[self.facts[:, 1]], self.facts[:, 2]])
        relations = [*relations, *(self.relations[other] for other in others)]
        return replace(self, relations=relations, facts=facts.astype(np.int32))

    @property
    def content(self) -> tuple[object, ...]:
        """What a fingerprint of the dataset takes in: all but its counts."""
        return tuple(getattr(self, part.name) for part in fields(self) if part.name != "tally")

    def view(self, pairs: slice) -> Dataset:
        """A run of the pairs, without `records`. Its rows are not copied."""
        offsets = self.pairs.offsets[pairs.start : pairs.stop + 1]
        chosen = Pairs(self.pairs.head[pairs], self.pairs.tail[pairs], offsets - offsets[0])
        rows = self.rows.take(slice(offsets[0], offsets[-1]))
        return replace(self, rows=rows, pairs=chosen, records=self.records[:0])

    def select(self, pairs: Array) -> Dataset:
        """Only these distinct pairs, in this order. Sentences and facts are shared, not copied."""
        return self.regroup(pairs, *take_parts(self.pairs.offsets, pairs))

    def regroup(self, pairs: Array, rows: Array, offsets: Array) -> Dataset:
        """New bags: bag `i` is about `pairs[i]` and holds `rows[offsets[i]:offsets[i + 1]]`."""
        records = self.records
        if len(records):
            renumbered = np.full(len(self.rows), -1, np.int32)
            renumbered[rows] = np.arange(len(rows))
            records = records[renumbered[records[:, 1]] >= 0]
            records[:, 1] = renumbered[records[:, 1]]
        chosen = Pairs(self.pairs.head[pairs], self.pairs.tail[pairs], offsets)
        return replace(self, rows=self.rows.take(rows), pairs=chosen, records=records)


@dataclass(frozen=True)
class Vectors:
    """Word vectors. With a `tokenizer`, the content of a `tokenizer.json`, the words are its pieces."""

    words: list[str]
    table: Array  # (n_words, width) float32
    tokenizer: str | None = None


@dataclass(frozen=True)
class Scores:
    """Scores from 0 to 1 for each of a scorer's relations. Column 0 is NA."""

    pairs: Array  # (n_pairs, n_relations) float32
    rows: Array  # (n_rows, n_relations) float32: each sentence on its own
    wording: Array | None = None  # like `rows`, but blind to the names, if the system can be

    @property
    def support(self) -> Array:
        """How well each sentence states each relation."""
        return self.rows if self.wording is None else self.wording


class TrainingRecord(TypedDict):
    """How a model was trained, for people to read."""

    settings: dict[str, Any]  # by their names in `docs/settings.md`
    dev: dict[str, float | None] | None
    counts: NotRequired[dict[str, int]]
    dropped: NotRequired[dict[str, int]]
    epochs: NotRequired[list[dict[str, float | None]]]
    seconds: NotRequired[float]
    tagger: NotRequired[str]  # in format 1
    fingerprint: NotRequired[str]  # by which `compare` knows it again


class Scorer(Protocol):
    """A trained system. A pair's scores depend on no other pair, nor on the order of its sentences."""

    @property
    def relations(self) -> list[str]: ...

    def score(self, dataset: Dataset) -> Scores: ...


class StorableScorer(Scorer, Protocol):
    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """A description for JSON, and arrays for safetensors."""
