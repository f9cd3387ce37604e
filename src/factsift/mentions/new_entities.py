"""Numbers for the entities that a text adds to those of the knowledge base."""

from collections import Counter

from factsift.core.records import ValueType
from factsift.formats.corpora.documents import Document
from factsift.kb.entities import id_key
from factsift.mentions.lexicon import Lexicon
from factsift.mentions.mention import Mention

VALUE_MARKS = {"date": "\0d", "number": "\0n"}
"""Before the id of a new value until the shards are merged, since a given mention may have the same id."""


class NewEntities:
    """Listed entities keep their numbers, and new ones follow. The id of a proposed one is its name."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self.n_listed = lexicon, lexicon.n_listed
        self._numbers: dict[str, int] = {}
        self.new_ids: list[str] = []

    def number(self, id_: str) -> int:
        if (number := self._lexicon.numbers.get(key := id_key(id_))) is None:
            number = self._numbers.setdefault(key, self.n_listed + len(self.new_ids))
            if number == self.n_listed + len(self.new_ids):
                self.new_ids.append(id_)
        return number

    def value(self, canonical: str, type_: ValueType) -> int:
        listed = self._lexicon.values.get(canonical)
        return self.number(VALUE_MARKS[type_] + canonical) if listed is None else listed


class GivenMentions:
    """New ids join the entities. `seen` counts each entity, name and type that came together."""

    def __init__(self, register: NewEntities) -> None:
        self._register = register
        self.seen: Counter[tuple[int, str, str]] = Counter()

    def take(self, document: Document) -> list[Mention]:
        """In order. They may overlap."""
        mentions = []
        for start, end, id_, type_ in document.mentions or ():
            mentions.append(Mention(start, end, entity := self._register.number(id_)))
            self.seen[entity, " ".join(document.text[start:end].split()), type_] += 1
        # Not by the entity's number, which for a new one depends on what else the shard holds.
        return sorted(dict.fromkeys(mentions), key=lambda mention: mention[:2])
