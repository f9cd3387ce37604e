"""The facts that a network trained with, as a description of each pair's two entities."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factsift.core.arrays import Array
from factsift.core.records import Dataset, Entities
from factsift.systems.kernels.links import Links, count_links, index_links

HIGHEST = 3  # of a logarithm: twenty links say as much as a thousand


@dataclass(frozen=True)
class KnownFacts:
    """A fact is a link of each of its entities. A link's kind is its relation and its direction.

    The kinds of an entity's links are its type, inferred. Those to a neighbour that it shares with its
    partner are the paths between the two: a town in a county in a country.
    """

    ids: list[str]
    facts: Array  # (n_facts, 3): head and tail into `ids`, and between them the relation
    n_relations: int  # with NA

    def __post_init__(self) -> None:
        # The kernel trusts these numbers, and they may come from a file.
        if (
            (self.facts < (0, 1, 0)) | (self.facts >= (len(self.ids), self.n_relations, len(self.ids)))
        ).any():
            raise ValueError("a known fact is out of range")

    @classmethod
    def of(cls, dataset: Dataset) -> KnownFacts:
        facts = np.array(dataset.facts, np.int32)
        entities, places = np.unique(facts[:, ::2], return_inverse=True)
        facts[:, ::2] = places.reshape(-1, 2)
        return cls(
            [dataset.entities.ids[entity] for entity in entities.tolist()], facts, len(dataset.relations)
        )

    @property
    def width(self) -> int:
        return 8 * (self.n_relations - 1)

    def look_up(self, entities: Entities, chosen: Array) -> Array:
        """The chosen entities in this object's numbers. One without facts gets the number after the last."""
        return entities.places_among(self._numbers, chosen)

    def describe(self, pairs: Array) -> Array:
        """`(n_pairs, width)`, for pairs of numbers from `look_up`."""
        counts = count_links(pairs, self._links, 2 * (self.n_relations - 1), HIGHEST)
        counts[:, 1] *= 2  # paths are rarer, and would be learnt more slowly
        return counts.reshape(len(pairs), -1)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {id_: number for number, id_ in enumerate(self.ids)}

    @cached_property
    def _links(self) -> Links:
        head, relation, tail = self.facts[self.facts[:, 0] != self.facts[:, 2]].T
        own, others = np.append(head, tail), np.append(tail, head)
        return index_links(own, others, np.append(2 * relation - 2, 2 * relation - 1), len(self.ids) + 1)
