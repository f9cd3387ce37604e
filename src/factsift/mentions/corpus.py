"""The mentions of a corpus, a shard at a time: given, listed, proposed or tagged."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from factsift.core.paths import stamps_in
from factsift.core.tally import Tally
from factsift.core.work.fingerprints import fingerprint
from factsift.formats.corpora.documents import Document, batches_of
from factsift.mentions.finder import MentionFinder
from factsift.mentions.lexicon import Lexicon
from factsift.mentions.mention import Mention
from factsift.mentions.merging import ShardEntities
from factsift.mentions.new_entities import GivenMentions, NewEntities
from factsift.mentions.pronouns import with_pronouns
from factsift.mentions.sample import Sample
from factsift.mentions.subject import subject_of
from factsift.mentions.taggers import Tagger, load_tagger
from factsift.mentions.types import TypeGuesser
from factsift.mentions.values import ValueFinder

# Characters. A tagger needs enough sentences to fill batches of like length, and a search stays in the cache.
_TAGGED_AT_ONCE, _SEARCHED_AT_ONCE = 200_000, 16_000


@dataclass
class MentionSearch:
    """How to look for mentions: all that the shards of a corpus share."""

    lexicon: Lexicon
    sample: Sample
    propose: bool = False
    tagger: str | None = None  # it always proposes names, in place of the rules
    threads: int = 1

    def start(self, tally: Tally) -> ShardMentions:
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
        self._register, self._tagger, self._sample = NewEntities(lexicon), tagger, sample
        self._tally, self._proposes = tally, propose or tagger is not None
        self._finder = MentionFinder(
            lexicon, sample, tally, register=self._register if self._proposes else None
        )
        self._given, self._types = GivenMentions(self._register), TypeGuesser(lexicon.has_types)
        self._values = ValueFinder(lexicon, sample, self._register, tally)

    def mark(self, documents: Iterator[Document]) -> Iterator[tuple[Document, list[Mention]]]:
        for batch in batches_of(documents, _TAGGED_AT_ONCE if self._tagger else _SEARCHED_AT_ONCE):
            bare = [document for document in batch if document.mentions is None]
            tagged = (
                self._tagger([document.text for document in bare]) if self._tagger else [None] * len(bare)
            )
            found = zip(self._finder.find(bare, tagged), tagged, strict=True)
            for document in batch:
                if document.mentions is not None:
                    mentions = self._given_mentions(document)
                else:
                    mentions, spans = next(found)
                    if self._proposes:
                        self._types.observe(document.text, mentions, spans)
                        n_proposed = sum(mention.entity >= self._register.n_listed for mention in mentions)
                        self._tally.count("mentions of proposed entities", n_proposed)
                yield document, self._values.add(document, mentions)

    def _given_mentions(self, document: Document) -> list[Mention]:
        text, mentions = document.text, self._given.take(self._values.without_given_values(document))
        subject = subject_of(text, document.title)
        entity = subject.among(text, mentions) if subject else None
        return with_pronouns(document, mentions, entity, self._sample, self._tally)

    def findings(self) -> ShardEntities:
        """Once the documents are marked."""
        given = [(*seen, n) for seen, n in self._given.seen.items()]
        return ShardEntities(self._register.new_ids, given, self._types.sightings())
