"""The numbers of a text, each with its currency, its scale and its unit."""

import re
from collections.abc import Iterator

from factsift.kb.numbers import CURRENCY, NUMBER_WORDS, Quantity, parse_number

_DIGITS = r"[0-9]{1,3}(?:[\xa0\u202f\u2009'’%s][0-9]{3})+(?![0-9])(?:[.,][0-9]+)?|[0-9]+(?:[.,][0-9]+)*"
_START = rf"(?<![0-9A-Za-z#/_])(?<![A-Za-z]-)(?<![0-9][.,:])(?:(?<![^\s(])[-−])?(?:{CURRENCY} ?)?"
_WORDS = rf"\b(?<!-)(?i:{'|'.join(NUMBER_WORDS)})\b(?!-|\s(?:hundred|dozen))"
# By whether the comma is the decimal mark. Only there does a plain space group digits.
_NUMBER = {
    False: re.compile(rf"{_START}(?:{_DIGITS % ''})|{_WORDS}"),
    True: re.compile(rf"{_START}(?:{_DIGITS % ' '})"),
}
_NEXT_WORD = re.compile(r"[ \xa0\u202f\n-]?(?:°?[^\W\d_]+[²2]?(?:/h)?|[%€£$₽](?!\d))(?!\w)")
_GOES_ON = re.compile(r"[0-9A-Za-z]|[:/]\d")
_MAX_WORDS = 4


def find_numbers(text: str, *, decimal_comma: bool) -> Iterator[tuple[int, int, Quantity]]:
    """In order. Ordinals, times of day and codes such as A4 and 007 are none."""
    reached = 0
    for digits in _NUMBER[decimal_comma].finditer(text):
        start, ends = digits.start(), [digits.end()]
        while len(ends) <= _MAX_WORDS and (word := _NEXT_WORD.match(text, ends[-1])):
            ends.append(word.end())
        for end in reversed(ends) if start >= reached else ():
            written = text[start:end]
            quantity = parse_number(written, decimal_comma) or parse_number(written, not decimal_comma)
            if quantity and not _GOES_ON.match(text, end):
                yield start, (reached := end), quantity
                break


def has_unit(text: str, start: int, end: int) -> bool:
    """Whether a unit or a scale follows these digits."""
    word = _NEXT_WORD.match(text, end)
    return word is not None and parse_number(text[start : word.end()]) is not None
