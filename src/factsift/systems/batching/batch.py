"""The packed batch: flat arrays with offsets, and no padding."""

from dataclasses import dataclass

import numpy as np

from factsift.core.arrays import Array, offsets_of, owners_of, ranges, runs_of, sizes_of
from factsift.core.records import Dataset
from factsift.systems.batching.known_facts import KnownFacts
from factsift.systems.batching.link_counts import LinkCounts
from factsift.systems.batching.pieces import Backbone, PieceMaker, Pieces
from factsift.systems.batching.spelling import Spelling
from factsift.systems.batching.vocabulary import MARK_ROWS, UNKNOWN, Vocabulary
from factsift.systems.kernels.packing import pack_tokens, renumber
from factsift.systems.settings import Settings

_BATCHES_WITHOUT_MARKS = 0.25  # so that a model can read text that was lower-cased


@dataclass(frozen=True)
class InputTables:
    """What a network needs to read a row, apart from its settings and weights."""

    vocabulary: Vocabulary
    facts: KnownFacts | LinkCounts | None = None
    backbone: Backbone | None = None


@dataclass(frozen=True)
class Batch:
    """Some rows of a dataset, ready for an encoder. Its words are those of `spelling`, or else `words`."""

    words: Array  # (n_distinct,) the rows of the word table that the batch uses
    ids: Array  # (n_tokens, 3): the word; the distance to the head; the distance to the tail
    cuts: Array  # (n_rows, 4) tokens: the start, the end of the earlier and of the later mention, the end
    places: Array  # (n_tokens,) where each token stands in its sentence
    name_ids: Array  # the words of the first row's head, its tail, the second row's head, and so on
    name_offsets: Array  # (2 * n_rows + 1,) into `name_ids`
    stand_in_ids: Array  # (n_rows, 2) the words that stand for head and tail, or else the unknown word
    spelling: Spelling | None = None  # into `words`
    links: Array | None = None  # (n_rows, n_links) the two entities' other facts
    pieces: Pieces | None = None

    @property
    def offsets(self) -> Array:
        """`(n_rows + 1,)`: where each sentence starts."""
        return np.append(self.cuts[:, 0], len(self.ids))


@dataclass(frozen=True)
class Bags:
    """How the rows of a training batch are grouped and labelled."""

    offsets: Array  # (n_bags + 1,) into the rows
    labels: Array  # (n_bags,) relations, or (n_bags, n_relations) of 0 and 1 for bags with several
    superbags: Array | None = None  # (n_superbags + 1,) into the bags
    weights: Array | None = None  # of each label in the loss


class Packer:
    """Makes batches from one dataset. Its text becomes ids once, here."""

    def __init__(self, dataset: Dataset, input_tables: InputTables, settings: Settings) -> None:
        self.dataset, self._settings, self._facts = dataset, settings, input_tables.facts
        vocabulary, words = input_tables.vocabulary, dataset.sentences.words
        self._n_words = self._n_rows = len(vocabulary)
        self._spelling = None
        if vocabulary.tokenizer or settings.case_marks:
            self._spelling = vocabulary.spell(words, settings.case_marks)
            self._n_words = len(vocabulary.words) + len(words)
            self._word_ids = np.arange(len(vocabulary.words), self._n_words, dtype=np.int32)
        else:
            self._word_ids = vocabulary.look_up(words)
        self._pairs = owners_of(dataset.pairs.offsets)
        entities = np.column_stack([dataset.pairs.head, dataset.pairs.tail])
        self._stand_ins = vocabulary.look_up_stand_ins(dataset.entities, entities, settings)
        self._known = self._facts.look_up(dataset.entities, entities) if self._facts else entities
        self._pieces = PieceMaker(dataset, input_tables.backbone) if input_tables.backbone else None
        self._tokens = np.require(dataset.sentences.tokens, requirements="W")  # or numba would compile anew

    def pack(self, rows: Array, rng: np.random.Generator | None = None) -> Batch:
        """With `rng`, as in training, word dropout applies."""
        settings, spans = self._settings, self.dataset.rows.token_spans[rows]
        pairs = self._pairs[rows]
        stand_ins = self._stand_ins[pairs]
        bounds = self.dataset.sentences.offsets[self.dataset.rows.sentence[rows, None] + np.arange(2)]
        ids, cuts, places = pack_tokens(
            self._tokens,
            self._word_ids,
            bounds,
            spans,
            np.full_like(stand_ins, -1) if settings.names == "typed" else stand_ins,
            settings.max_length,
            settings.max_distance,
        )
        name_tokens, name_offsets = ranges(
            (spans[:, ::2] + bounds[:, :1]).ravel(), (spans[:, 1::2] - spans[:, ::2]).ravel()
        )
        parts = [
            ids[:, 0],
            self._word_ids[self._tokens[name_tokens]],
            stand_ins.ravel().clip(UNKNOWN),
        ]
        words = np.concatenate(parts)
        if rng is not None and settings.word_dropout:
            words[rng.random(len(words), np.float32) < settings.word_dropout] = UNKNOWN
        distinct, words = renumber(words, self._n_words)
        ids[:, 0], name_ids, stand_in_ids = np.split(words, [len(ids), len(ids) + len(name_tokens)])
        spelling = links = pieces = None
        if self._spelling:
            distinct, spelling = self._spelling.take(distinct, self._n_rows)
            if rng is not None and settings.case_marks and rng.random() < _BATCHES_WITHOUT_MARKS:
                spelling.weights[np.isin(distinct, MARK_ROWS)[spelling.rows]] = 0
        if self._facts:
            links = self._facts.describe(self._known[pairs])
        if self._pieces:
            pieces = self._pieces.make(rows, np.append(cuts[:, 0], len(ids)), places)
        names = name_ids, name_offsets, stand_in_ids.reshape(-1, 2)
        return Batch(distinct, ids, cuts, places, *names, spelling, links, pieces)

    def batches(self, rows: Array, n_tokens: int) -> list[Array]:
        """The rows in their order, in runs of about so many tokens."""
        offsets, sentence = self.dataset.sentences.offsets, self.dataset.rows.sentence[rows]
        sizes = np.minimum(sizes_of(offsets, sentence), self._settings.max_length)
        return [rows[run] for run in runs_of(offsets_of(sizes), n_tokens)]
