"""A name found in a document."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class Mention(NamedTuple):
    start: int  # half-open, in code points of the text as it was given
    end: int
    entity: int
    kind: Literal["name", "value", "pronoun"] = "name"


class Match(NamedTuple):
    """A listed name in the text, before it is known to be a mention, or of whom."""

    start: int
    end: int
    entities: tuple[int, ...]


class Span(NamedTuple):
    """What a tagger or the proposer takes for a name, listed or not."""

    start: int
    end: int
    label: str = ""


def coverage(n_characters: int, matches: Iterable[Match]) -> bytearray:
    """1 for each character of a match, 0 for the others."""
    covered = bytearray(n_characters)
    for start, end, _ in matches:
        covered[start:end] = b"\1" * (end - start)
    return covered


def longest(matches: list[Match]) -> list[Match]:
    """In order, none overlapping. Of two that overlap and are as long, the one that is given first stays."""
    taken, kept = bytearray(max((match.end for match in matches), default=0)), []
    for match in sorted(matches, key=lambda match: match.start - match.end):
        if taken.find(1, match.start, match.end) < 0:
            taken[match.start : match.end] = b"\1" * (match.end - match.start)
            kept.append(match)
    return sorted(kept)
