"""What is looked up in a knowledge base for every document. Each part is built when first needed, once."""

import re
from collections import defaultdict
from functools import cached_property
from typing import Any

from factsift.core.work.fingerprints import fingerprint
from factsift.kb.entities import id_key
from factsift.kb.knowledge_base import KnowledgeBase
from factsift.mentions.endings import InflectedNames
from factsift.mentions.names import NameIndex

_YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}")
_MANY_YEARS = 10


class Lexicon:
    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb, self.n_listed = kb, len(kb.entities.ids)
        self._indices: dict[bool, NameIndex] = {}
        self._inflected: dict[str, InflectedNames] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self.kb,)  # an automaton cannot be pickled

    def names(self, *, ignore_case: bool) -> NameIndex:
        if ignore_case not in self._indices:
            self._indices[ignore_case] = NameIndex(self.kb.entities, ignore_case=ignore_case)
        return self._indices[ignore_case]

    def inflected(self, stemmer: str) -> InflectedNames:
        if stemmer not in self._inflected:
            self._inflected[stemmer] = InflectedNames(self.names(ignore_case=False).spellings(), stemmer)
        return self._inflected[stemmer]

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.kb)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """By the `id_key` of each entity."""
        return {id_key(id_): number for number, id_ in enumerate(self.kb.entities.ids)}

    @cached_property
    def has_types(self) -> bool:
        entities = self.kb.entities
        return any(type_ and entity not in entities.kinds for entity, type_ in enumerate(entities.types))

    @cached_property
    def values(self) -> dict[str, int]:
        """The listed dates and numbers, by their canonical form."""
        return {self.kb.entities.names[entity]: entity for entity in self.kb.entities.of_kind("value")}

    @cached_property
    def titles_like_years(self) -> set[str]:
        """Such a name means the year itself if it is its own id, has a type, or is one of many."""
        entities = self.kb.entities
        listed = zip(entities.ids, entities.names, entities.types, strict=True)
        titles = {name for id_, name, type_ in listed if _YEAR.fullmatch(name) and name != id_ and not type_}
        return titles if len(titles) < _MANY_YEARS else set()

    @cached_property
    def neighbours(self) -> defaultdict[int, set[int]]:
        neighbours = defaultdict(set)
        for head, _, tail in self.kb.facts.tolist():
            neighbours[head].add(tail)
            neighbours[tail].add(head)
        return neighbours
