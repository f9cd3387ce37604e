"""The entities of a knowledge base, and those that a corpus adds to them."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from factsift.kb.roster import Roster
from factsift.records import Array, Entities


class Register:
    """Listed entities keep their numbers. The id of a proposed one is its name."""

    def __init__(self, listed: Entities) -> None:
        self.n_listed, self._listed = len(listed.ids), listed
        self._given: set[int] = set()

    @cached_property
    def roster(self) -> Roster:
        """Made on first use, since it takes seconds for a million entities."""
        roster = Roster()
        roster.recall(self._listed)
        return roster

    def give(self, id_: str) -> int:
        """The entity of a mention that the corpus brings with it."""
        entity = self.roster.number(id_)
        self._given.add(entity)
        return entity

    def propose(self, name: str) -> int:
        return self.roster.number(name)

    def entities(self) -> Entities:
        if "roster" not in vars(self):
            return self._listed
        proposed = [entity for entity in range(self.n_listed, len(self.roster)) if entity not in self._given]
        return replace(self.roster.entities(), proposed=proposed)


def without_unused(entities: Entities, used: Array) -> tuple[Entities, Array]:
    """Leave out the proposed entities that are not among `used`. Returns each old entity's new number too."""
    keep = np.ones(len(entities.ids), bool)
    keep[entities.proposed] = False
    keep[used] = True
    numbers = np.cumsum(keep, dtype=np.int32) - 1
    if keep.all():
        return entities, numbers
    kept = np.flatnonzero(keep).tolist()
    ids, names, types = (
        [each[entity] for entity in kept] for each in (entities.ids, entities.names, entities.types)
    )
    aliases = [(int(numbers[entity]), alias) for entity, alias in entities.aliases]
    proposed = numbers[entities.proposed][keep[entities.proposed]].tolist()
    return Entities(ids, names, types, aliases, proposed), numbers
