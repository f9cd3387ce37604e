"""What every checker is."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from factsift.core.arrays import Array


class Question(NamedTuple):
    text: str
    claim: str


class Checker(Protocol):
    """It is small enough to send to a worker, and loads whatever it needs at its first call."""

    @property
    def name(self) -> str:
        """For people and for stored files, so with no key and no local path."""

    @property
    def identity(self) -> tuple[object, ...]:
        """All that decides its answers."""

    @property
    def questions_at_once(self) -> int:
        """How many are worth giving it in one call."""

    def __call__(self, questions: Sequence[Question]) -> Array:
        """For each, the log-odds that the text states the claim. NaN where it gave no usable answer."""
