"""The records of a dataset, built a part at a time in bounded memory."""

from collections.abc import Iterable

import numpy as np

from factsift.core.arrays import Array, gather_parts, take_parts
from factsift.core.errors import InputError
from factsift.core.records import Mentions, Rows, Sentences, Texts, Windows
from factsift.core.work.scratch import Scratch

MAX_SENTENCES = 2**31 - 1


class RowSpool:
    def __init__(self, scratch: Scratch) -> None:
        self._columns = scratch.spool(np.int32), scratch.spool(np.int32, 4), scratch.spool(np.int32, 4)

    def add(self, rows: Rows) -> None:
        for column, values in zip(self._columns, vars(rows).values(), strict=True):
            column.add(values)

    def finish(self) -> Rows:
        return Rows(*(column.finish() for column in self._columns))


class _TextSpool:
    def __init__(self, scratch: Scratch) -> None:
        self._data, self._offsets = scratch.spool(np.uint8), scratch.offsets()

    def add(self, texts: Texts) -> None:
        self._data.add(texts.data)
        self._offsets.add(np.diff(texts.offsets))

    def finish(self) -> Texts:
        return Texts(self._data.finish(), self._offsets.finish())


class SentenceSpool:
    def __init__(self, scratch: Scratch) -> None:
        self._words: dict[str, int] = {}
        self._tokens, self._offsets = scratch.spool(np.int32), scratch.offsets()
        self._text, self._ids = _TextSpool(scratch), _TextSpool(scratch)
        self._document, self._start = scratch.spool(np.int32), scratch.spool(np.int64)
        self._last: tuple[int, str | None] = -1, None  # the latest document's number and id

    def __len__(self) -> int:
        return len(self._start)

    def add(self, sentences: Sentences, kept: Array) -> None:
        if len(self) + len(kept) > MAX_SENTENCES:
            raise InputError(f"More than {MAX_SENTENCES:,} sentences have a pair", "Divide the corpus")
        tokens, offsets = gather_parts(sentences.tokens, sentences.offsets, kept)
        first = np.full(len(sentences.words), len(tokens))
        np.minimum.at(first, tokens, np.arange(len(tokens)))
        used = np.argsort(first)[: np.count_nonzero(first < len(tokens))]
        numbers = np.zeros(len(first), np.int32)
        numbers[used] = [self._words.setdefault(sentences.words[i], len(self._words)) for i in used.tolist()]
        self._tokens.add(numbers[tokens])
        self._offsets.add(np.diff(offsets))
        self._text.add(sentences.text.take(kept))
        self._start.add(sentences.start[kept])
        documents, places = np.unique(sentences.document[kept], return_inverse=True)
        self._document.add(self._number(sentences.documents[document] for document in documents)[places])

    def _number(self, ids: Iterable[str]) -> Array:
        """The passages of a document follow each other, and share one entry."""
        numbers, new = [], []
        for id_ in ids:
            if id_ != self._last[1]:
                self._last = self._last[0] + 1, id_
                new.append(id_)
            numbers.append(self._last[0])
        self._ids.add(Texts.of(new))
        return np.array(numbers, np.int32)

    def finish(self) -> Sentences:
        parts = self._tokens, self._offsets, self._text, self._ids, self._document, self._start
        return Sentences(list(self._words), *(part.finish() for part in parts))  # type: ignore[arg-type]


class WindowSpool:
    def __init__(self, scratch: Scratch) -> None:
        self._sentences, self._places = SentenceSpool(scratch), scratch.spool(np.int32)
        self._offsets, self._mention_offsets = scratch.offsets(), scratch.offsets()
        spool = scratch.spool
        self._mentions = spool(np.int32), spool(bool), spool(np.int32, 2), spool(np.int32, 2)

    def add(self, windows: Windows, kept: Array) -> None:
        sentences, offsets = take_parts(windows.offsets, kept)
        mention_offsets, *columns = vars(windows.mentions.of_sentences(sentences)).values()
        self._offsets.add(np.diff(offsets))
        self._sentences.add(windows.sentences, sentences)
        self._places.add(windows.places[sentences])
        self._mention_offsets.add(np.diff(mention_offsets))
        for spool, column in zip(self._mentions, columns, strict=True):
            spool.add(column)

    def finish(self) -> Windows:
        mentions = Mentions(self._mention_offsets.finish(), *(spool.finish() for spool in self._mentions))
        return Windows(self._offsets.finish(), self._sentences.finish(), self._places.finish(), mentions)
