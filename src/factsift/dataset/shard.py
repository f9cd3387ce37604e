"""One shard of a corpus to its sentences and their pairs. This is what a worker does for `align`."""

from array import array
from collections.abc import Iterator
from dataclasses import asdict, dataclass, is_dataclass
from typing import Any

import numpy as np
import polars as pl

from factsift.core.arrays import Array
from factsift.core.records import Mentions, Pages, Sentences, Texts, Windows
from factsift.core.tally import Tally
from factsift.core.tokens import tokenize
from factsift.core.work.fingerprints import text_key
from factsift.core.work.result_cache import from_bytes, to_bytes
from factsift.dataset.pairing import closest_pairs, sentences_with_pairs
from factsift.dataset.windows import WindowCollector
from factsift.formats.corpora.documents import Document
from factsift.formats.corpora.shards import Shard
from factsift.mentions.corpus import MentionSearch
from factsift.mentions.languages import Language, language_of
from factsift.mentions.mention import Mention
from factsift.mentions.merging import ShardEntities


@dataclass(frozen=True)
class AlignedShard:
    """A *couple* is two mentions in a sentence, the earlier first. It gives a row in each order."""

    sentences: Sentences  # `documents` has an id for every document, with a pair or not
    document_keys: Array  # (n_documents,) uint64, equal for equal documents
    document_sizes: Array  # (n_documents, 2): 1 unless it is a later passage of one; its characters
    wordings: Array  # (n_sentences,) uint64, equal where only spaces and letter case differ
    couple_sentence: Array  # (n_couples,) rising
    couple_entities: Array  # (n_couples, 2), in the numbers of `findings`
    token_spans: Array  # (n_couples, 4)
    text_spans: Array  # (n_couples, 4)
    windows: Windows  # with the same `documents`, and entities in the same numbers
    findings: ShardEntities
    tally: Tally
    pages: dict[str, Pages]

    def to_bytes(self) -> bytes:
        words = self.sentences.words, self.windows.sentences.words
        return to_bytes(dict(_arrays_in(self)), [*words, self.findings, asdict(self.tally), self.pages])

    @classmethod
    def from_bytes(cls, serialized: bytes) -> AlignedShard:
        arrays, (words, window_words, findings, tally, pages) = from_bytes(serialized)
        owned: dict[str, dict[str, Any]] = {}
        for path, values in arrays.items():
            owner, _, name = path.rpartition(".")
            owned.setdefault(owner, {})[name] = values

        def sentences(path: str, words: list[str]) -> Sentences:
            text, documents = Texts(**owned[f"{path}.text"]), Texts(**owned[f"{path}.documents"])
            return Sentences(words, text=text, documents=documents, **owned[path])

        windows = Windows(
            sentences=sentences("windows.sentences", window_words),
            mentions=Mentions(**owned["windows.mentions"]),
            **owned["windows"],
        )
        others = {"findings": ShardEntities(*findings), "tally": Tally(**tally), "pages": pages, **owned[""]}
        return cls(sentences("sentences", words), windows=windows, **others)


def _arrays_in(record: Any, prefix: str = "") -> Iterator[tuple[str, Array]]:
    for name, value in vars(record).items():
        if isinstance(value, np.ndarray):
            yield prefix + name, value
        elif is_dataclass(value):
            yield from _arrays_in(value, f"{prefix}{name}.")


def align_shard(search: MentionSearch, shard: Shard, *, with_windows: bool = False) -> bytes:
    """An `AlignedShard`, as bytes."""
    tally = Tally()
    mentions, collector = search.start(tally), _Collector(search.sample.language, tally, with_windows)
    for document, own in mentions.mark(shard.documents(tally)):
        collector.add(document, own)
    return collector.finish(mentions.findings()).to_bytes()


class _Collector:
    """Keeps the sentences that have a pair."""

    def __init__(self, expected: Language, tally: Tally, with_windows: bool) -> None:
        self._expected, self._tally = expected, tally
        self._windows, self._with_windows = WindowCollector(tally), with_windows
        tally.count("mentions", 0)
        self._texts: list[str] = []
        self._ids: list[str] = []
        self._pages: dict[str, Pages] = {}
        self._keys, self._sizes = array("Q"), array("q")
        self._places = array("q")  # for each sentence: document, start
        self._couples = array("i")  # for each pair: sentence, then start, end and entity of both mentions

    def add(self, document: Document, mentions: list[Mention]) -> None:
        if mentions:
            self._add_sentences(document, mentions)
        if mentions and document.pages:
            self._pages[document.id] = document.pages
        self._ids.append(document.id)
        self._keys.append(document.key())
        self._sizes.extend((document.start == 0, len(document.text)))

    def _add_sentences(self, document: Document, mentions: list[Mention]) -> None:
        self._tally.count("mentions", len(mentions))
        language = language_of(document.text, self._expected)
        sentences = list(
            sentences_with_pairs(
                document.text, language, mentions, self._tally, at_any_distance=self._with_windows
            )
        )
        if self._with_windows:
            self._windows.add(document, len(self._ids), sentences)
        for start, end, inside, _ in sentences:
            pairs = closest_pairs(inside, self._tally)
            for first, second in pairs:
                self._couples.append(len(self._texts))
                self._couples.extend((first.start - start, first.end - start, first.entity))
                self._couples.extend((second.start - start, second.end - start, second.entity))
            if pairs:
                self._texts.append(document.text[start:end])
                self._places.extend((len(self._ids), document.start + start))

    def finish(self, findings: ShardEntities) -> AlignedShard:
        couples = np.array(self._couples, np.int32).reshape(-1, 7)
        sentence, text_spans = couples[:, 0], couples[:, [1, 2, 4, 5]]
        tokens, token_spans = tokenize(pl.Series(self._texts, dtype=pl.String), sentence, text_spans)
        document, start = np.array(self._places, np.int64).reshape(-1, 2).T
        texts, ids = Texts.of(self._texts), Texts.of(self._ids)
        return AlignedShard(
            Sentences(tokens.words, tokens.tokens, tokens.offsets, texts, ids, document, start),
            np.array(self._keys, np.uint64),
            np.array(self._sizes, np.int64).reshape(-1, 2),
            np.array([text_key("".join(text.lower().split())) for text in self._texts], np.uint64),
            sentence,
            couples[:, [3, 6]],
            token_spans,
            text_spans,
            self._windows.finish(ids),
            findings,
            self._tally,
            self._pages,
        )
