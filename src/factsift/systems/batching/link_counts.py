"""What a saved model keeps of the known facts: counts for each entity, which name no second entity."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from factsift.core.arrays import Array, offsets_of, owners_of, take_parts
from factsift.core.records import Entities
from factsift.systems.batching.known_facts import HIGHEST, KnownFacts

_MOST = 20  # a network reads any more links as this many


@dataclass(frozen=True)
class LinkCounts:
    """Describes a pair as `KnownFacts` does. Paths between its entities come from `graph`, if any."""

    ids: list[str]
    counts: Array  # (n, 3), by entity: its place in `ids`, a kind of link, and how many of those it has
    n_relations: int  # with NA
    graph: KnownFacts | None = field(default=None, repr=False)  # never stored

    def __post_init__(self) -> None:
        if ((self.counts < 0) | (self.counts >= (len(self.ids), self.width // 4, _MOST + 1))).any():
            raise ValueError("a count of links is out of range")

    @classmethod
    def of(cls, known: KnownFacts) -> LinkCounts:
        # Sorted, since in the order of the facts each head would stand beside its tail.
        order = sorted(range(len(known.ids)), key=known.ids.__getitem__)
        places, n_kinds = np.argsort(order), known.width // 4
        head, relation, tail = known.facts[known.facts[:, 0] != known.facts[:, 2]].T
        cells = np.append(
            places[head] * n_kinds + 2 * relation - 2, places[tail] * n_kinds + 2 * relation - 1
        )
        cells, sizes = np.unique(cells, return_counts=True)
        counts = np.column_stack([*np.divmod(cells, n_kinds), sizes.clip(max=_MOST)]).astype(np.int32)
        return cls([known.ids[entity] for entity in order], counts, known.n_relations)

    @property
    def width(self) -> int:
        return 8 * (self.n_relations - 1)

    def look_up(self, entities: Entities, pairs: Array) -> Array:
        """The pairs in this object's numbers, and then in the graph's."""
        own = entities.places_among(self._numbers, pairs)
        return own if self.graph is None else np.hstack([own, self.graph.look_up(entities, pairs)])

    def describe(self, pairs: Array) -> Array:
        """`(n_pairs, width)`, for rows from `look_up`."""
        if self.graph is None:
            described = np.zeros((len(pairs), self.width), np.float32)
        else:
            described = self.graph.describe(np.ascontiguousarray(pairs[:, 2:]))
            described[:, : self.width // 2] = 0
        places, offsets = take_parts(self._offsets, pairs[:, :2].ravel())
        pair, side = np.divmod(owners_of(offsets), 2)
        _, kinds, sizes = self.counts[places].T
        described[pair, side * (self.width // 4) + kinds] = np.log1p(sizes).clip(max=HIGHEST)
        return described

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {id_: number for number, id_ in enumerate(self.ids)}

    @cached_property
    def _offsets(self) -> Array:
        return offsets_of(np.bincount(self.counts[:, 0], minlength=len(self.ids) + 1))
