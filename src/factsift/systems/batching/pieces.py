"""A batch's sentences as a transformer reads them: each once, however many of its pairs the batch holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from factsift.core.arrays import Array, owners_of, ranges, sizes_of, take_parts
from factsift.core.records import Dataset
from factsift.systems.batching.spelling import open_tokenizer, split_words


@dataclass(frozen=True)
class Backbone:
    """A pretrained transformer, apart from its weights."""

    config: dict[str, Any]
    tokenizer: str  # the content of its `tokenizer.json`
    max_pieces: int


@dataclass(frozen=True)
class Pieces:
    ids: Array  # the tokenizer's, sentence after sentence, each between its special ones
    offsets: Array  # (n_sentences + 1,) into `ids`
    of_tokens: Array  # (n_tokens,) into `ids`: the first piece of each token of the batch


class PieceMaker:
    def __init__(self, dataset: Dataset, backbone: Backbone) -> None:
        self._dataset = dataset
        probe = open_tokenizer(backbone.tokenizer).encode("a")
        own = np.flatnonzero(np.logical_not(probe.special_tokens_mask))
        self._before, self._after = (
            np.array(probe.ids[: own[0]], int),
            np.array(probe.ids[own[-1] + 1 :], int),
        )
        self._room = backbone.max_pieces - len(self._before) - len(self._after)
        self._pieces, self._offsets = split_words(backbone.tokenizer, tuple(dataset.sentences.words))

    def make(self, rows: Array, offsets: Array, places: Array) -> Pieces:
        """`places[offsets[i]:offsets[i + 1]]` are the tokens that row `i` keeps of its sentence."""
        sentences, sentence = self._dataset.sentences, self._dataset.rows.sentence[rows].astype(np.int64)
        starts, lengths = sentences.offsets[sentence], np.diff(offsets)
        # A sentence that was trimmed around the row's mentions is that row's alone.
        is_whole = lengths == sizes_of(sentences.offsets, sentence)
        keys = np.where(is_whole, sentence, -1 - np.arange(len(rows)))
        _, readers, owner_of_row = np.unique(keys, return_index=True, return_inverse=True)
        tokens, token_offsets = take_parts(offsets, readers)
        owner = owners_of(token_offsets)
        words = sentences.tokens[starts[readers][owner] + places[tokens]]

        # An overlong sentence loses the ends of its longest words, so that every word keeps its start.
        sizes = sizes_of(self._offsets, words)
        is_long = np.bincount(owner, sizes) > self._room
        sizes = np.where(is_long[owner], np.minimum(sizes, self._room // lengths[readers][owner]), sizes)
        places, ends = ranges(self._offsets[words], sizes)
        inner = self._pieces[places]

        n_special = len(self._before) + len(self._after)
        piece_offsets = ends[token_offsets] + n_special * np.arange(len(readers) + 1)
        shifts = n_special * owner + len(self._before)
        pieces = np.empty(piece_offsets[-1], np.int64)
        pieces[np.arange(len(inner)) + shifts.repeat(sizes)] = inner
        pieces[piece_offsets[:-1, None] + np.arange(len(self._before))] = self._before
        pieces[piece_offsets[1:, None] + np.arange(-len(self._after), 0)] = self._after
        # A word with no piece, such as a control character, stands on its neighbour.
        first = np.minimum(ends[:-1] + shifts, piece_offsets[owner + 1] - 1)
        return Pieces(pieces, piece_offsets, first[take_parts(token_offsets, owner_of_row)[0]])
