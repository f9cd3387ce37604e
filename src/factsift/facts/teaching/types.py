"""Which types suit a relation. The checker is blind to them in a sentence, but not in a bare wording."""

from functools import cache

import numpy as np

from factsift.core.arrays import Array
from factsift.facts.check import Check
from factsift.kb.schema import plain_type
from factsift.systems.checking.checker import Question

# Any other type is taken to be a noun.
_MEANINGS = {
    "organization": ("an organization", "a company"),
    "misc": ("a creative work", "an event", "a product"),
    "norp": ("a nationality",),
    "fac": ("a place",),
}
_N_TYPES = 8  # the commonest are asked about
_ENOUGH = 5  # typed facts, to show all the types that a relation takes
_LEEWAY, _WORST, _WEIGHT = 1.0, 4.0, 0.8  # in log-odds


class TypeFit:
    """What a pair's types cost it, in the checker's log-odds. An entity with no type costs nothing."""

    def __init__(self, check: Check, relations: list[int]) -> None:
        dataset = check.dataset
        named = np.array(["", *map(cache(plain_type), dataset.entities.types)])
        named[1:][dataset.entities.of_kind("value")] = ""
        self._names, types, counts = np.unique(named, return_inverse=True, return_counts=True)
        self._types = types[1:]
        self._common = 1 + np.argsort(-counts[1:], kind="stable")[:_N_TYPES]
        self._costs = np.zeros((2, len(dataset.relations), len(self._names)), np.float32)
        for relation in relations if len(self._names) > 2 else ():
            for side in 0, 1:
                self._costs[side, relation] = _WEIGHT * self._misfits(check, relation, side)

    def costs(self, head: Array, relation: Array | int, tail: Array) -> Array:
        return self._costs[0, relation, self._types[head]] + self._costs[1, relation, self._types[tail]]

    def _misfits(self, check: Check, number: int, side: int) -> Array:
        relation, facts, misfits = check.relations[number], check.dataset.facts, np.zeros(len(self._names))
        if plain_type((relation.head_type, relation.tail_type)[side]) in {"date", "number", *self._names[1:]}:
            return misfits  # the schema's types rule the others out
        seen = self._types[facts[facts[:, 1] == number, 2 * side]]
        if np.count_nonzero(seen) >= _ENOUGH:
            misfits[1:] = _WORST
        else:
            odds = _odds_of_types(check, relation.wordings[0], side, self._names[self._common].tolist())
            odds /= 1 if odds.max() > 0 else 2  # where the wording implies no type, their order says less
            misfits[self._common] = (odds.max() - odds - _LEEWAY).clip(0, _WORST)
        misfits[seen] = 0
        return misfits


def _odds_of_types(check: Check, wording: str, side: int, types: list[str]) -> Array:
    """How well "X was born in Y." entails "X is a person.", and so on."""
    text = wording.replace("{head}", "X").replace("{tail}", "Y")
    meanings = [_MEANINGS.get(name, (f"a {name}",)) for name in types]
    questions = [Question(text, f"{'XY'[side]} is {noun}.") for nouns in meanings for noun in nouns]
    odds = iter(np.nan_to_num(check.answers.ask(questions)))
    return np.array([max(next(odds) for _ in nouns) for nouns in meanings])
