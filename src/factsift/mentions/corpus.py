"""The mentions of a corpus, a shard at a time: given, listed, proposed or tagged."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from factsift.formats.documents import Document
from factsift.mentions.census import Findings
from factsift.mentions.finder import MentionFinder
from factsift.mentions.given import GivenMentions
from factsift.mentions.lexicon import Lexicon
from factsift.mentions.mention import Mention, Span
from factsift.mentions.register import Register
from factsift.mentions.sample import Sample
from factsift.mentions.taggers import Tagger, load_tagger
from factsift.mentions.types import TypeGuesser
from factsift.paths import stamps_in
from factsift.tally import Tally
from factsift.text.languages import Language, language_of
from factsift.work.fingerprints import fingerprint

_TAGGED_AT_ONCE = 200_000  # characters: enough sentences to fill batches of like length


class Marked(NamedTuple):
    document: Document
    language: Language
    mentions: list[Mention]


@dataclass
class Search:
    """How to look for mentions: all that the shards of a corpus share."""

    lexicon: Lexicon
    sample: Sample
    propose: bool = False
    tagger: str | None = None  # it always proposes names, in place of the rules
    threads: int = 1

    def start(self, tally: Tally) -> "ShardMentions":
        return ShardMentions(self.lexicon, self.sample, tally, propose=self.propose, tagger=self._loaded)

    def fingerprint(self) -> str:
        files = stamps_in(self.tagger)
        return fingerprint(self.lexicon.fingerprint, self.sample.text, self.propose, self.tagger, files)

    def __getstate__(self) -> dict[str, object]:
        """A worker loads its own tagger."""
        return {name: value for name, value in vars(self).items() if name != "_loaded"}

    @cached_property
    def _loaded(self) -> Tagger | None:
        return None if self.tagger is None else load_tagger(self.tagger, self.threads)


class ShardMentions:
    def __init__(
        self, lexicon: Lexicon, sample: Sample, tally: Tally, *, propose: bool, tagger: Tagger | None
    ) -> None:
        self._register, self._sample, self._tagger = Register(lexicon), sample, tagger
        self._tally, self._proposes = tally, propose or tagger is not None
        self._finder = MentionFinder(
            lexicon, sample, tally, register=self._register if self._proposes else None
        )
        self._given, self._types = GivenMentions(self._register), TypeGuesser(lexicon.has_types)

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

    def findings(self) -> Findings:
        """Once the documents are marked."""
        given = [(*seen, n) for seen, n in self._given.seen.items()]
        return Findings(self._register.new_ids, given, self._types.sightings())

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
