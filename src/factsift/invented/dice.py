"""Seeded choices that are the same on every version of Python."""

import random
import re
from collections.abc import Iterable, Sequence

_CHOICE = re.compile(r"\[(.*?)\]")


class Dice:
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
