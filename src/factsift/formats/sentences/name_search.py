"""Where the two names are, for the layouts that give no offsets."""

import re
from collections.abc import Iterator
from functools import cache
from unicodedata import normalize

from factsift.core.tokens import is_in_word
from factsift.formats.sentences.table import Record, Side

Span = tuple[int, int]

END_MARKER = "###END###"

_ESCAPES = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_ESCAPES |= {"\\/": "/", "\\*": "*"}
_ESCAPE = re.compile("|".join(map(re.escape, _ESCAPES)), re.IGNORECASE | re.ASCII)
_MOST_PLACES = 100  # of one name in one sentence, since each is tried against each of the other's


def unescaped(text: str) -> str:
    """With the Penn Treebank's escapes undone, so that a model sees the words that raw text has."""
    if "\\" not in text and "b-" not in text and "B-" not in text:
        return text
    return _ESCAPE.sub(lambda escape: _ESCAPES[escape[0].lower()], text)


def record_by_names(line: int, sentence: str, head: Side, tail: Side, labels: list[str] | None) -> Record:
    """The record with the spans of its names, or with none if one of them is not in the sentence."""
    text = unescaped(sentence.partition(END_MARKER)[0].strip())
    names = unescaped(head.name), unescaped(tail.name)
    if spans := find_names(text, *names):
        head, tail = (
            Side(head.id, names[0], head.type, *spans[0]),
            Side(tail.id, names[1], tail.type, *spans[1]),
        )
    return Record(line, text, None, head, tail, labels)


def find_names(text: str, head: str, tail: str) -> tuple[Span, Span] | None:
    """The closest two mentions. The longer name goes first, and the shorter is never found inside it."""
    if len(head) < len(tail):
        spans = find_names(text, tail, head)
        return spans and (spans[1], spans[0])
    heads = next(filter(None, _places(text, head)), [])
    for tails in _places(text, tail) if heads else ():
        if tails != heads:  # namesakes share their places
            tails = [span for span in tails if all(_gap(span, taken) >= 0 for taken in heads)]
        if pairs := [(one, other) for one in heads for other in tails if _gap(one, other) >= 0]:
            return pairs[0] if len(pairs) == 1 else min(pairs, key=lambda pair: _gap(*pair))
    return None


def _gap(one: Span, other: Span) -> int:
    """Negative if they overlap."""
    return max(one[0] - other[1], other[0] - one[1])


def _places(text: str, name: str) -> Iterator[list[Span]]:
    """The name's places, by ever looser rules."""
    exact = _occurrences(text, name)
    if "_" in name:
        exact += _occurrences(text, name.replace("_", " "))
    # An underscore joins the words of one name, so `york` alone is likelier than that of `new_york`.
    yield [span for span in exact if not _splits(text, span[0], "_") and not _splits(text, span[1], "_")]
    loose = _loose_occurrences(text, name)
    loose = [(start, end) for start, end in loose or exact if not _splits(text, start)]
    yield [(start, end) for start, end in loose if not _splits(text, end)]
    yield [(start, _end_of_word(text, end)) for start, end in loose]  # the name is a stem


def _occurrences(text: str, name: str) -> list[Span]:
    spans: list[Span] = []
    start = text.find(name) if name.strip() else -1
    while start >= 0 and len(spans) < _MOST_PLACES:
        spans.append((start, start + len(name)))
        start = text.find(name, start + 1)
    return spans


def _loose_occurrences(text: str, name: str) -> list[Span]:
    """By letters and digits alone, without case or accents. So spaces may differ, and words be broken."""
    wanted = "".join(map(_letters, name))
    for letters in (_letters, _ascii_letters):  # a name that was made ASCII has lost its ø altogether
        parts = list(map(letters, text))
        if spans := _occurrences("".join(parts), wanted):
            origins = [place for place, part in enumerate(parts) for _ in part]
            return [(origins[start], origins[end - 1] + 1) for start, end in spans]
    return []


@cache
def _letters(character: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", character).casefold()))


@cache
def _ascii_letters(character: str) -> str:
    return "".join(filter(str.isascii, _letters(character)))


def _splits(text: str, place: int, joiner: str = "") -> bool:
    """Whether a cut here is inside a word."""
    if not 0 < place < len(text):
        return False
    before, after = text[place - 1], text[place]
    return bool((is_in_word(before) or before == joiner) and (is_in_word(after) or after == joiner))


def _end_of_word(text: str, place: int) -> int:
    while _splits(text, place):
        place += 1
    return place
