"""One shard of a corpus to its sentences and their pairs. This is what a worker does for `align`."""

from array import array
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl

from factsift.core.arrays import Array
from factsift.core.records import Sentences, Texts
from factsift.core.tally import Tally
from factsift.core.tokens import tokenize
from factsift.core.work.fingerprints import text_key
from factsift.core.work.result_cache import from_bytes, to_bytes
from factsift.dataset.pairing import closest_pairs, sentences_with_pairs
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
    findings: ShardEntities
    tally: Tally

    def to_bytes(self) -> bytes:
        sentences = self.sentences
        owners: dict[str, Any] = {"": self, "sentences.": sentences}
        owners |= {"text.": sentences.text, "documents.": sentences.documents}
        arrays = {
            prefix + name: value
            for prefix, owner in owners.items()
            for name, value in vars(owner).items()
            if isinstance(value, np.ndarray)
        }
        return to_bytes(arrays, [sentences.words, self.findings, asdict(self.tally)])

    @classmethod
    def from_bytes(cls, serialized: bytes) -> AlignedShard:
        arrays, (words, findings, tally) = from_bytes(serialized)
        owned: dict[str, dict[str, Any]] = {}
        for path, values in arrays.items():
            owner, _, name = path.rpartition(".")
            owned.setdefault(owner, {})[name] = values
        text, documents = Texts(**owned["text"]), Texts(**owned["documents"])
        sentences = Sentences(words, text=text, documents=documents, **owned["sentences"])
        return cls(sentences, findings=ShardEntities(*findings), tally=Tally(**tally), **owned[""])


def align_shard(search: MentionSearch, shard: Shard) -> bytes:
    """An `AlignedShard`, as bytes."""
    tally = Tally()
    mentions, collector = search.start(tally), _Collector(search.sample.language, tally)
    for document, own in mentions.mark(shard.documents(tally)):
        collector.add(document, own)
    return collector.finish(mentions.findings()).to_bytes()


class _Collector:
    """Keeps the sentences that have a pair."""

    def __init__(self, expected: Language, tally: Tally) -> None:
        self._expected, self._tally = expected, tally
        tally.count("mentions", 0)
        self._texts: list[str] = []
        self._ids: list[str] = []
        self._keys, self._sizes = array("Q"), array("q")
        self._places = array("q")  # for each sentence: document, start
        self._couples = array("i")  # for each pair: sentence, then start, end and entity of both mentions

    def add(self, document: Document, mentions: list[Mention]) -> None:
        if mentions:
            self._add_sentences(document, mentions)
        self._ids.append(document.id)
        self._keys.append(document.key())
        self._sizes.extend((document.start == 0, len(document.text)))

    def _add_sentences(self, document: Document, mentions: list[Mention]) -> None:
        self._tally.count("mentions", len(mentions))
        language = language_of(document.text, self._expected)
        for start, end, inside in sentences_with_pairs(document.text, language, mentions, self._tally):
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
            findings,
            self._tally,
        )
