"""The mentions that a corpus brings with it."""

from collections import Counter

from factsift.formats.documents import Document
from factsift.mentions.mention import Mention
from factsift.mentions.register import Register


class GivenMentions:
    """New ids join the entities. `seen` counts each entity, name and type that came together."""

    def __init__(self, register: Register) -> None:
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
