"""The packed batch: flat arrays with offsets, and no padding."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from factsift.inputs.vocabulary import UNKNOWN, Vocabulary
from factsift.kernels.packing import pack_tokens, renumber
from factsift.records import Array, Dataset, owners_of, take_parts
from factsift.settings import Settings


@dataclass(frozen=True)
class Batch:
    """Some rows of a dataset, ready for an encoder."""

    words: Array  # (n_distinct,) the rows of the word table that the batch uses
    ids: Array  # (n_tokens, 3): into `words`; the distance to the head; the distance to the tail
    cuts: Array  # (n_rows, 4) tokens: the start, the end of the earlier and of the later mention, the end
    places: Array  # (n_tokens,) where each token stands in its sentence
    name_ids: Array  # into `words`: the first row's head, its tail, the second row's head, and so on
    name_offsets: Array  # (2 * n_rows + 1,) into `name_ids`
    stand_in_ids: Array  # (n_rows, 2) into `words`: what replaces head and tail, or else the unknown word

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


class Packer:
    """Makes batches from one dataset. Its text becomes ids once, here."""

    def __init__(self, dataset: Dataset, vocabulary: Vocabulary, settings: Settings) -> None:
        self.dataset, self._settings, self._n_words = dataset, settings, len(vocabulary.words)
        self._word_ids = vocabulary.look_up(dataset.sentences.words)
        entities = np.column_stack([dataset.pairs.head, dataset.pairs.tail])
        stand_ins = vocabulary.look_up_stand_ins(dataset.entities, entities, settings)
        self._stand_ins = stand_ins[owners_of(dataset.pairs.offsets)]
        # numba compiles anew for a read-only array. Making all so keeps to one compiled kernel.
        self._tokens = np.asarray(dataset.sentences.tokens).view()
        self._tokens.flags.writeable = False

    def pack(self, rows: Array, rng: np.random.Generator | None = None) -> Batch:
        """With `rng`, as in training, word dropout applies."""
        settings, spans = self._settings, self.dataset.rows.token_spans[rows]
        bounds = self.dataset.sentences.offsets[self.dataset.rows.sentence[rows, None] + np.arange(2)]
        ids, cuts, places = pack_tokens(
            self._tokens,
            self._word_ids,
            bounds,
            spans,
            self._stand_ins[rows],
            settings.max_length,
            settings.max_distance,
        )
        name_tokens, name_offsets = take_parts((spans + bounds[:, :1]).ravel(), np.arange(0, spans.size, 2))
        parts = [
            ids[:, 0],
            self._word_ids[self._tokens[name_tokens]],
            self._stand_ins[rows].ravel().clip(UNKNOWN),
        ]
        words = np.concatenate(parts)
        if rng is not None and settings.word_dropout:
            words[rng.random(len(words), np.float32) < settings.word_dropout] = UNKNOWN
        distinct, words = renumber(words, self._n_words)
        ids[:, 0], name_ids, stand_in_ids = np.split(words, [len(ids), len(ids) + len(name_tokens)])
        return Batch(distinct, ids, cuts, places, name_ids, name_offsets, stand_in_ids.reshape(-1, 2))


def chunks(offsets: Array, size: int) -> Iterator[tuple[int, int]]:
    """Runs of whole parts, each of about `size` items, or of one part if that is larger."""
    starts = np.unique(
        np.searchsorted(offsets[:-1], np.arange(0, offsets[-1], size), side="right") - 1
    ).tolist()
    return zip(starts, [*starts[1:], len(offsets) - 1], strict=False)
