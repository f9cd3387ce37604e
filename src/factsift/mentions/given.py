"""The mentions that a corpus brings with it, and what they tell about their entities."""

from collections import Counter, defaultdict

from factsift.formats.corpus import Document
from factsift.mentions.mention import Mention
from factsift.mentions.register import Register


class GivenMentions:
    """New ids join the entities. A missing name or type is the commonest one among the mentions."""

    def __init__(self, register: Register) -> None:
        self._register = register
        self._names: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._types: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def take(self, document: Document) -> list[Mention]:
        """In order. They may overlap."""
        mentions = set()
        for start, end, id_, type_ in document.mentions or ():
            entity = self._register.give(id_)
            mentions.add(Mention(start, end, entity))
            self._names[entity][" ".join(document.text[start:end].split())] += 1
            if type_:
                self._types[entity][type_] += 1
        return sorted(mentions)

    def describe_entities(self) -> None:
        """Call it after the last document."""
        if not self._names:
            return
        roster = self._register.roster
        for entity, names in self._names.items():
            if not roster.names[entity] and roster.ids[entity] not in names:
                roster.add_names(entity, [max(names, key=lambda name: (names[name], len(name)))])
        for entity, types in self._types.items():
            roster.types[entity] = roster.types[entity] or types.most_common(1)[0][0]
