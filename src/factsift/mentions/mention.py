"""A name found in a document."""

from typing import NamedTuple


class Mention(NamedTuple):
    start: int  # half-open, in code points of the text as it was given
    end: int
    entity: int


class Match(NamedTuple):
    """A listed name in the text, before it is known to be a mention, or of whom."""

    start: int
    end: int
    entities: tuple[int, ...]
