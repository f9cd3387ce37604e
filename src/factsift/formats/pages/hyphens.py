"""Whether a hyphen at the end of a line belongs to its word."""

import re
from collections.abc import Sequence
from itertools import pairwise

_WORD, _COMPOUND = re.compile(r"\w+"), re.compile(r"\b(?=(\w+-\w+))")
_BROKEN = re.compile(r"\b(\w+)[-\u2010]$")
_LINK = re.compile(r"\w{1,3}-")  # as in Stoke-on-Trent
_DASH = re.compile(r"\S[–—]")


class Hyphens:
    """Goes by how the document spells the word elsewhere, and otherwise by whether it breaks words at all."""

    def __init__(self, lines: Sequence[str]) -> None:
        text = " ".join(lines).lower().replace("\u2010", "-")
        broken = [parts for pair in pairwise(lines) if (parts := _parts(*pair))]
        self._words = {*_WORD.findall(text), *_COMPOUND.findall(text)}
        seen = [self._as_elsewhere(*parts) for parts in broken]
        self._breaks_words = seen.count(False) >= seen.count(True)

    def joined(self, line: str, following: str) -> str | None:
        """The line as it joins the next with no space, or None if it ends in no hyphen or dash."""
        if line.endswith("\xad"):
            return line[:-1]
        if not (parts := _parts(line, following)):
            return line if _DASH.fullmatch(line[-2:]) else None
        if (stays := self._as_elsewhere(*parts)) is None:
            stays = not (self._breaks_words and _may_be_one_word(*parts)) or bool(_LINK.match(following))
        return line if stays else line[:-1]

    def _as_elsewhere(self, start: str, end: str) -> bool | None:
        has_hyphen, is_closed = (f"{start}{mark}{end}".lower() in self._words for mark in ("-", ""))
        return None if has_hyphen == is_closed else has_hyphen


def _may_be_one_word(start: str, end: str) -> bool:
    return len(start) > 1 and (start + end).isalpha() and (end[0].islower() or (start + end).isupper())


def _parts(line: str, following: str) -> tuple[str, str] | None:
    start = _BROKEN.search(line[-100:]) if line.endswith(("-", "\u2010")) else None
    return (start[1], end[0]) if start and (end := _WORD.match(following)) else None
