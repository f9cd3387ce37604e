"""Likely names in text with no capitals, by the wording that stands round the listed names.

If several listed names stand between "。" and "出生", then what else stands there is likely a name too.
"""

from collections import defaultdict
from collections.abc import Iterator

import regex

from factsift.core.tokens import UNSPACED
from factsift.mentions.mention import Match, Span

_MIN_NAMES = 3  # distinct listed names in a frame
_MIN_SHARE = 0.25  # of the distinct things in a frame, those that are listed
_MAX_FRAMES = 100

_EDGE = r"[^\w ]"  # punctuation, or a line break
_SIDE = rf" ?(?:[{UNSPACED}]{{1,2}}|[\w--[{UNSPACED}]]+) ?"
_BEFORE = regex.compile(rf"(?r){_SIDE}", flags=regex.V1)
_AFTER = regex.compile(_SIDE, flags=regex.V1)


class NamePatterns:
    """Learned from a sample of the corpus and its matches."""

    def __init__(self, text: str, matches: list[Match]) -> None:
        fillers = defaultdict(set)
        for start, end, _ in matches:
            name = text[start:end]
            if name == name.lower():
                before, after = (
                    _BEFORE.match(text, max(0, start - 30), start),
                    _AFTER.match(text, end, end + 30),
                )
                fillers[before[0] if before else "", after[0] if after else ""].add(name)
        listed = {text[start:end] for start, end, _ in matches}
        commonest = sorted(fillers.items(), key=lambda item: -len(item[1]))[:_MAX_FRAMES]
        self._patterns = []
        for (before_words, after_words), names in commonest:
            if len(names) >= _MIN_NAMES and (before_words or after_words):
                pattern = _pattern(before_words, after_words, names)
                found = set(pattern.findall(text))
                if len(found & listed) >= max(_MIN_NAMES, _MIN_SHARE * len(found)):
                    self._patterns.append(pattern)

    def names(self, text: str) -> Iterator[Span]:
        """Those of the best attested frame first. They may overlap."""
        return (Span(*found.span(1)) for pattern in self._patterns for found in pattern.finditer(text))


def _pattern(before: str, after: str, names: set[str]) -> regex.Pattern:
    """Whatever stands in the frame and is as long as its listed names."""
    if f"{before}{after}".count(" "):
        sizes = [len(name.split()) - 1 for name in names]
        filler = rf"\b\w+(?: \w+){{{min(sizes)},{max(sizes)}}}?\b"
    else:
        filler = rf"[\w·・]{{{max(2, min(map(len, names)))},{max(2, *map(len, names))}}}?"
    opening = regex.escape(before) if before else rf"(?<=(?:^|{_EDGE}) ?)"
    closing = regex.escape(after) if after else rf" ?(?:$|{_EDGE})"
    return regex.compile(f"{opening}({filler})(?={closing})")
