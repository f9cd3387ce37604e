"""The made-up entities, what is true of them, and how much of that the knowledge base knows."""

import random
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import product
from typing import Any, Literal

_CHOICE = re.compile(r"\[(.*?)\]")


class SeededRandom:
    """Built on `random()` alone: Python promises to keep its sequence, and not that of `choice`."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed).random

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def pick[T](self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def shuffled[T](self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random())

    def phrase(self, template: str, **slots: object) -> str:
        """Settle each `[a|b]` of the template, and fill each `{slot}`."""
        return _CHOICE.sub(lambda choice: self.pick(choice[1].split("|")), template).format(**slots)


HIDDEN_SHARE = 0.3
UNSTATED_SHARE = 0.1  # of the known facts


@dataclass(frozen=True)
class Entity:
    id: str
    name: str
    type: str


@dataclass(frozen=True)
class Relation:
    """One table of `wording.toml`, which explains the fields."""

    name: str
    head: str
    tail: str
    count: int
    one_per: Literal["head", "tail", "both"]
    years: list[int]
    says: list[str]
    asides: list[str]
    passing: list[str]
    decoys: list[str]

    @property
    def symmetric(self) -> bool:
        return self.one_per == "both"


@dataclass(frozen=True)
class Fact:
    head: Entity
    relation: Relation
    tail: Entity
    year: int
    known: bool  # to the knowledge base
    stated: bool  # in the text


@dataclass(frozen=True)
class World:
    entities: dict[str, list[Entity]]  # by type
    relations: list[Relation]
    facts: list[Fact]  # a symmetric one is here once


def load_wording() -> dict[str, Any]:
    return tomllib.loads(
        files("factsift.api.demo_corpus").joinpath("wording.toml").read_text(encoding="utf-8")
    )


def invent_world(wording: dict[str, Any], dice: SeededRandom) -> World:
    words = dice.shuffled("".join(syllables) for syllables in product(*wording["syllables"]))
    entities = {
        kind: [
            Entity(f"{kind}-{number}", dice.phrase(table["name"], word=words.pop()), kind)
            for number in range(1, table["count"] + 1)
        ]
        for kind, table in wording["types"].items()
    }
    relations = [Relation(name, **table) for name, table in wording["relations"].items()]
    facts = [fact for relation in relations for fact in _invent_facts(relation, entities, dice)]
    return World(entities, relations, facts)


def _invent_facts(relation: Relation, entities: dict[str, list[Entity]], dice: SeededRandom) -> list[Fact]:
    heads, tails = dice.shuffled(entities[relation.head]), dice.shuffled(entities[relation.tail])
    facts = []
    for _ in range(relation.count):
        if relation.symmetric:
            head, tail = heads.pop(), heads.pop()
        elif relation.one_per == "head":
            head, tail = heads.pop(), dice.pick(tails)
        else:
            head, tail = dice.pick(heads), tails.pop()
        known = not dice.chance(HIDDEN_SHARE)
        stated = not (known and dice.chance(UNSTATED_SHARE))
        facts.append(Fact(head, relation, tail, dice.pick(range(*relation.years)), known, stated))
    return facts
