"""The mentions of a whole corpus: given, listed, proposed or tagged."""

from collections.abc import Iterator
from typing import NamedTuple

from factsift.formats.corpus import Document
from factsift.kb.knowledge_base import KnowledgeBase
from factsift.mentions.finder import MentionFinder
from factsift.mentions.given import GivenMentions
from factsift.mentions.mention import Mention, Span
from factsift.mentions.register import Register
from factsift.mentions.sample import Sample
from factsift.mentions.taggers import Tagger
from factsift.mentions.types import TypeGuesser
from factsift.records import Entities, Tally
from factsift.text.languages import Language, language_of

_TAGGED_AT_ONCE = 200_000  # characters: enough sentences to fill batches of like length


class Marked(NamedTuple):
    document: Document
    language: Language
    mentions: list[Mention]


class CorpusMentions:
    """A tagger always proposes names, in place of the rules."""

    def __init__(
        self, kb: KnowledgeBase, sample: Sample, tally: Tally, *, propose: bool, tagger: Tagger | None
    ) -> None:
        self._register, self._sample, self._tagger = Register(kb.entities), sample, tagger
        self._tally, self._proposes = tally, propose or tagger is not None
        self._finder = MentionFinder(kb, sample, tally, register=self._register if self._proposes else None)
        self._given, self._types = GivenMentions(self._register), TypeGuesser(kb.entities)

    def mark(self, documents: Iterator[Document]) -> Iterator[Marked]:
        for document, tagged in self._tag(documents):
            language = language_of(document.text, self._sample.language)
            if document.mentions is not None:
                mentions = self._given.take(document)
            else:
                mentions = self._finder.find(document, language, tagged)
                if self._proposes:
                    self._types.observe(document.text, mentions, tagged)
                    n_proposed = sum(mention.entity >= self._register.n_listed for mention in mentions)
                    self._tally.count("mentions of proposed entities", n_proposed)
            yield Marked(document, language, mentions)

    def entities(self) -> Entities:
        """All of them, once the documents are marked."""
        self._given.describe_entities()
        entities = self._register.entities()
        return self._types.typed(entities) if self._proposes else entities

    def _tag(self, documents: Iterator[Document]) -> Iterator[tuple[Document, list[Span] | None]]:
        if self._tagger is None:
            yield from ((document, None) for document in documents)
            return
        for batch in _batches(documents):
            spans = iter(self._tagger([document.text for document in batch if document.mentions is None]))
            yield from ((document, next(spans) if document.mentions is None else None) for document in batch)


def _batches(documents: Iterator[Document]) -> Iterator[list[Document]]:
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        if (size := size + len(document.text)) >= _TAGGED_AT_ONCE:
            yield batch
            batch, size = [], 0
    yield batch
