"""The entities of a whole corpus, from what each of its shards found."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from factsift.core.arrays import Array
from factsift.core.records import Entities, EntityKind
from factsift.mentions.lexicon import Lexicon
from factsift.mentions.new_entities import VALUE_MARKS, NewEntities
from factsift.mentions.pronouns import is_pronoun
from factsift.mentions.types import Sighting, TypeGuesser
from factsift.mentions.word_lists import FUNCTION_WORDS


class ShardEntities(NamedTuple):
    """What one shard tells about entities, in its own numbers for the new ones. JSON can hold it."""

    new_ids: list[str]
    given: list[tuple[int, str, str, int]]  # entity, name, type, and how many given mentions have them
    sightings: list[Sighting]


class EntityMerger:
    """A missing name or type is the commonest one among the given mentions."""

    def __init__(self, lexicon: Lexicon, *, proposes: bool) -> None:
        self._listed, self._register = lexicon.kb.entities, NewEntities(lexicon)
        self._guesser = TypeGuesser(lexicon.has_types) if proposes else None
        self._names: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._types: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def add(self, findings: ShardEntities, entities: Array) -> Array:
        """Take the next shard's findings. Returns its `entities` in the corpus's numbers."""
        n_listed, new = self._register.n_listed, list(map(self._register.number, findings.new_ids))

        def renumbered(entity: int) -> int:
            return entity if entity < n_listed else new[entity - n_listed]

        for entity, name, type_, n in findings.given:
            self._names[renumbered(entity)][name] += n
            if type_:
                self._types[renumbered(entity)][type_] += n
        if self._guesser:
            self._guesser.add((renumbered(entity), *rest) for entity, *rest in findings.sightings)  # type: ignore[misc]
        entities, is_new = entities.copy(), entities >= n_listed
        entities[is_new] = np.array(new, np.int32)[entities[is_new] - n_listed]
        return entities

    def entities(self) -> Entities:
        listed, new = self._listed, self._register.new_ids
        entities = listed
        if new or self._names:
            ids, names, types = listed.ids + new, listed.names + new, listed.types + [""] * len(new)
            aliased = {entity for entity, _ in listed.aliases}
            for entity, seen in self._names.items():
                if entity in listed.kinds:
                    continue
                if names[entity] == ids[entity] and entity not in aliased and ids[entity] not in seen:
                    names[entity] = max(seen, key=lambda name: (seen[name], len(name)))
            for entity, seen in self._types.items():
                types[entity] = types[entity] or seen.most_common(1)[0][0]
            proposed = [entity for entity in range(len(listed.ids), len(ids)) if entity not in self._names]
            kinds: dict[int, EntityKind] = listed.kinds | dict.fromkeys(proposed, "proposed")
            aliases = listed.aliases + self._synonyms(names)
            entities = replace(listed, ids=ids, names=names, types=types, aliases=aliases, kinds=kinds)
            if listed.value_types:
                _unmark_values(entities, proposed)
        return self._guesser.typed(entities) if self._guesser else entities

    def _synonyms(self, names: list[str]) -> list[tuple[int, str]]:
        """The other names in given mentions. "She" and "Quill" mean Ada Quill only in their own document."""
        known = set(self._listed.aliases)
        return [
            (entity, written)
            for entity, seen in sorted(self._names.items())
            for written in sorted(seen)
            if entity not in self._listed.kinds
            and (entity, written) not in known
            and written not in (names[entity], *names[entity].split())
            and not is_pronoun(written, names[entity])
            and written.lower() not in FUNCTION_WORDS
        ]


def _unmark_values(entities: Entities, new: list[int]) -> None:
    types, taken = {mark: type_ for type_, mark in VALUE_MARKS.items()}, set(entities.ids)
    for entity in new:
        if type_ := types.get(entities.ids[entity][:2]):
            id_ = entities.names[entity] = entities.ids[entity][2:]
            while id_ in taken:
                id_ = f"+{id_}"  # the age 42 is not the person with the id 42
            taken.add(id_)
            entities.ids[entity], entities.types[entity], entities.kinds[entity] = id_, type_, "value"


def without_unused(entities: Entities, is_used: Array) -> tuple[Entities, Array]:
    """Leave out the proposed entities that are not used. Returns each old entity's new number too."""
    if not (proposed := entities.of_kind("proposed")):
        return entities, np.arange(len(is_used), dtype=np.int32)
    keep = np.ones(len(entities.ids), bool)
    keep[proposed] = is_used[proposed]
    numbers = np.cumsum(keep, dtype=np.int32) - 1
    return entities if keep.all() else entities.take(np.flatnonzero(keep)), numbers
