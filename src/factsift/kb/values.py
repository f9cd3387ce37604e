"""Values among the entities: which relations take them, and which agree with known facts."""

import numpy as np

from factsift.core.arrays import Array
from factsift.core.records import Entities, plain_spelling
from factsift.kb.dates import ISO_DATE
from factsift.kb.numbers import PLAIN_NUMBER


def agree(one: str, other: str) -> bool:
    """For the names of two values. 1901 agrees with 1901-05-03, and 12 with 12 km."""
    short, long = sorted((one, other), key=len)
    return short == long or short in _vaguer(long)


def agreeing_facts(entities: Entities, known: Array) -> Array:
    """`(n, 3)`: the facts that add nothing to the known ones, since their values agree."""
    if not entities.value_types:
        return known[:0]
    return np.concatenate([vaguer_facts(entities, known), _finer_facts(entities, known)])


def vaguer_facts(entities: Entities, facts: Array) -> Array:
    """`(n, 3)`: what these facts imply, with a date of less precision or a number without its unit."""
    numbers = _by_name(entities)
    implied = [
        (head, relation, numbers[name])
        for head, relation, tail in _with_values(entities, facts).tolist()
        for name in _vaguer(entities.names[tail])
        if name in numbers
    ]
    return np.array(implied, np.int32).reshape(-1, 3)


def _finer_facts(entities: Entities, facts: Array) -> Array:
    """`(n, 3)`: the known facts with each finer date in place of theirs, where a relation has only years.

    Whoever records years has the fact already when the text says "3 May 1901".
    """
    within: dict[str, list[int]] = {}
    for name, entity in _by_name(entities).items():
        if ISO_DATE.fullmatch(name) and len(name) > 4:
            within.setdefault(name[:4], []).append(entity)
    dated = _with_values(entities, facts).tolist()
    has_more = {relation for _, relation, tail in dated if len(entities.names[tail]) != 4}
    finer = [
        (head, relation, entity)
        for head, relation, tail in dated
        if relation not in has_more
        for entity in within.get(entities.names[tail], ())
    ]
    return np.array(finer, np.int32).reshape(-1, 3)


class ValueFilter:
    """A value is no head, and the tail only of a relation of its type, which has no other tails."""

    _NAME, _DATE, _NUMBER = 1, 2, 4

    def __init__(self, entities: Entities, relations: list[str]) -> None:
        types = {plain_spelling(name): type_ for name, type_ in entities.value_types.items()}
        wanted = {None: self._NAME, "date": self._DATE, "number": self._NUMBER}
        self._wanted = np.array([wanted[types.get(plain_spelling(name))] for name in relations], np.uint8)
        self._offered = np.full(len(entities.ids), self._NAME, np.uint8)
        for name, entity in _by_name(entities).items():  # 1901 may be either
            is_number = bool(PLAIN_NUMBER.fullmatch(name.partition(" ")[0]))
            self._offered[entity] = self._DATE * (entities.types[entity] == "date") + self._NUMBER * is_number

    def allows(self, head: Array, tail: Array) -> Array:
        """`(n_pairs, n_relations)`."""
        offered = self._offered[tail] * (self._offered[head] == self._NAME)
        return (offered[:, None] & self._wanted) > 0


def _by_name(entities: Entities) -> dict[str, int]:
    return {entities.names[entity]: entity for entity in entities.of_kind("value")}


def _with_values(entities: Entities, facts: Array) -> Array:
    return facts[np.isin(facts[:, 2], entities.of_kind("value"))]


def _vaguer(name: str) -> list[str]:
    if ISO_DATE.fullmatch(name):
        return [name[:size] for size in (4, 7) if size < len(name)]
    return [name.partition(" ")[0]] if " " in name else []
