"""Types for proposed entities, of the same kind as those of the listed ones.

No proposed entity has a fact. If its type gave it away, a model would learn to reject all its pairs.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from factsift.core.records import Entities
from factsift.mentions.mention import Mention, Span

_MENTIONS_EACH = 5
_MAX_EXAMPLES = 50_000
_TOKEN = re.compile(r"[^\W\d\u0e00-\u9fff]+|\d|\S")


Sighting = tuple[int, str, str, str, str]
"""A mention's entity, its text, the text before and after it, and the tagger's label."""


class TypeGuesser:
    """Naive Bayes over an entity's first mentions: the words in and round them, and the tagger's label."""

    def __init__(self, table_has_types: bool) -> None:
        self._table_has_types = table_has_types
        self._first: defaultdict[int, list[Sighting]] = defaultdict(list)

    def observe(self, text: str, mentions: list[Mention], tagged: list[Span] | None) -> None:
        if tagged is None and not self._table_has_types:
            return
        labels = {span.end: span.label for span in tagged or ()}
        self.add(
            (
                entity,
                text[start:end],
                text[max(0, start - 30) : start],
                text[end : end + 30],
                labels.get(end, ""),
            )
            for start, end, entity, kind in mentions
            if kind == "name"
        )

    def add(self, sightings: Iterable[Sighting]) -> None:
        for sighting in sightings:
            if len(own := self._first[sighting[0]]) < _MENTIONS_EACH:
                own.append(sighting)

    def sightings(self) -> list[Sighting]:
        return [sighting for own in self._first.values() for sighting in own]

    def _labels(self, entity: int) -> Counter[str]:
        return Counter(label for *_, label in self._first.get(entity, ()) if label)

    def _clues(self, entity: int) -> list[str]:
        return [clue for sighting in self._first.get(entity, ()) for clue in _clues(*sighting[1:])]

    def typed(self, entities: Entities) -> Entities:
        """A table's types are never changed. If it has none, all entities take the tagger's labels."""
        types, proposed = list(entities.types), set(entities.of_kind("proposed"))
        if self._table_has_types:
            untyped = proposed
        else:
            for entity in filter(self._labels, self._first):
                types[entity] = types[entity] or self._labels(entity).most_common(1)[0][0]
            untyped = {entity for entity in self._first if not types[entity]}
        examples = [entity for entity in self._first if entity not in untyped][:_MAX_EXAMPLES]
        if self._table_has_types and not examples:  # the text names no listed entity
            named = (type_ for entity, type_ in enumerate(types) if entity not in entities.kinds)
            commonest = Counter(filter(None, named)).most_common(1)[0][0]
            for entity in untyped:
                types[entity] = next((label for label in self._labels(entity) if label in types), commonest)
        elif examples and untyped:
            self._classify(types, examples, untyped)
        return replace(entities, types=types)

    def _classify(self, types: list[str], examples: list[int], untyped: set[int]) -> None:
        sizes = Counter(types[entity] for entity in examples).most_common(100)
        columns = {type_: column for column, (type_, _) in enumerate(sizes)}
        seen = Counter(
            (clue, columns[types[entity]])
            for entity in examples
            if types[entity] in columns
            for clue in set(self._clues(entity))
        )
        rows = {clue: row for row, clue in enumerate(dict.fromkeys(sorted(clue for clue, _ in seen)))}
        counts = np.full((len(rows), len(columns)), 0.1, np.float32)
        for (clue, column), n in seen.items():
            counts[rows[clue], column] += n
        weights, prior = np.log(counts / counts.sum(0)), np.log([n for _, n in sizes])
        for entity in untyped:
            known = [rows[clue] for clue in self._clues(entity) if clue in rows]
            types[entity] = sizes[int(np.argmax(prior + weights[known].sum(0)))][0]


def _clues(written: str, preceding: str, following: str, label: str) -> list[str]:
    name, before, after = (_TOKEN.findall(part.lower()) for part in (written, preceding, following))
    return [
        f"first {name[:1]}",
        f"last {name[-1:]}",
        f"ending {written[-3:]}",
        f"size {min(len(name), 4)}",
        f"before {before[-1:]}",
        f"before {before[-2:]}",
        f"after {after[:1]}",
        f"after {after[:2]}",
        *[f"label {label}"] * (3 if label else 0),  # worth more than any one word
    ]
