"""A document's sentences as windows of bounded size, so that its cost grows only with its length."""

from array import array
from collections.abc import Iterator

import numpy as np
import polars as pl

from factsift.core.arrays import offsets_of, owners_of
from factsift.core.records import Mentions, Sentences, Texts, Windows
from factsift.core.tally import Tally
from factsift.core.tokens import tokenize
from factsift.dataset.pairing import Sentence
from factsift.formats.corpora.documents import Document

MAX_SENTENCES, MAX_ENTITIES, MAX_MENTIONS = 16, 40, 128
"""The most of one window. A sentence may have half its entities and mentions, so that any two fit."""


def windows_of(sentences: list[Sentence], tally: Tally) -> Iterator[list[Sentence]]:
    """Each has the first sentence, which names the subject, and if there is room the last one before it."""
    usable = [sentence for sentence in sentences if _fits([sentence], share=0.5)]
    if len(sentences) > 1:
        tally.drop("sentences with too many mentions to read with others", len(sentences) - len(usable))
    window = usable[:1]
    for sentence in usable[1:]:
        if _fits([*window, sentence]):
            window.append(sentence)
            continue
        yield window
        overlapping = [window[0], window[-1], sentence]
        window = overlapping if _fits(overlapping) else [window[0], sentence]
    if len(window) > 1:
        yield window


def _fits(sentences: list[Sentence], share: float = 1) -> bool:
    n_mentions = sum([len(sentence.mentions) for sentence in sentences])
    if len(sentences) > MAX_SENTENCES or n_mentions > share * MAX_MENTIONS:
        return False
    return n_mentions <= share * MAX_ENTITIES or _n_entities(sentences) <= share * MAX_ENTITIES


def _n_entities(sentences: list[Sentence]) -> int:
    return len({mention.entity for sentence in sentences for mention in sentence.mentions})


class WindowCollector:
    """The windows of one shard."""

    def __init__(self, tally: Tally) -> None:
        self._tally, self._sizes = tally, array("q")
        self._texts: list[str] = []
        self._sentences = array("q")  # for each: document, start, place, number of mentions
        self._mentions = array("i")  # for each: entity, whether it is a pronoun, start, end

    def add(self, document: Document, number: int, sentences: list[Sentence]) -> None:
        for window in windows_of(sentences, self._tally):
            if _n_entities(window) < 2:
                continue
            self._sizes.append(len(window))
            for start, end, mentions, place in window:
                self._texts.append(document.text[start:end])
                self._sentences.extend((number, document.start + start, place, len(mentions)))
                for each in mentions:
                    is_pronoun = each.kind == "pronoun"
                    self._mentions.extend((each.entity, is_pronoun, each.start - start, each.end - start))

    def finish(self, document_ids: Texts) -> Windows:
        document, start, places, sizes = np.array(self._sentences, np.int64).reshape(-1, 4).T
        mentions, offsets = np.array(self._mentions, np.int32).reshape(-1, 4), offsets_of(sizes)
        tokens, spans = tokenize(pl.Series(self._texts, dtype=pl.String), owners_of(offsets), mentions[:, 2:])
        texts = Texts.of(self._texts)
        return Windows(
            offsets_of(self._sizes),
            Sentences(tokens.words, tokens.tokens, tokens.offsets, texts, document_ids, document, start),
            places,
            Mentions(offsets, mentions[:, 0], mentions[:, 1].astype(bool), spans, mentions[:, 2:]),
        )
