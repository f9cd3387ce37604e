"""The dates of a text. The search starts from each year, since little else has three or four digits."""

import re
from collections.abc import Iterator

from factsift.kb.dates import is_ambiguous, is_day_first, months, parse_date

_YEAR = re.compile(r"[0-9]{3,4}(?![0-9A-Za-z%°]|[.,][0-9]{3}|,[0-9])|[0-9]{4}(?=г)")
_NUMERIC = re.compile(r"(?<![\d/-])\d\d?([/-])\d\d?\1\d{4}(?!\d)")
_DAY, _MONTH = r"(?<![\d.,])\d\d?(?:st|nd|rd|th|er|[.º°])?", r"(?P<month>\b[^\W\d_]{3,13})\.?"
_TO_YEAR = r"(?:\s?,\s?|\s(?:(?:of|del?)\s)?)\Z"
_BEFORE_A_YEAR = [
    re.compile(rf"{_DAY}\s(?:(?:of|de)\s)?{_MONTH}{_TO_YEAR}"),
    re.compile(rf"{_MONTH}\s(?:the\s)?\d\d?(?:st|nd|rd|th)?{_TO_YEAR}"),
    re.compile(rf"\b\d\d?-{_MONTH}-\Z"),
    re.compile(rf"{_MONTH}{_TO_YEAR}"),
]
_DIGITS_BEFORE = re.compile(r"(?<![\d./-])\d\d?(?:([/-])\d\d?\1|\. ?\d\d?\. ?)\Z")
_AFTER_A_YEAR = re.compile(
    r"([-/.])\d\d?\1\d\d?(?!\d)|-(?P<month>0[1-9]|1[0-2])(?![\d-])|年\d\d?月(\d\d?日)?"
)
_NO_YEAR_AFTER = re.compile(r"(?:[A-Za-z$£€¥#№\d]|\d[.,:]|\b(?:No\.|pp?\.) ?|[A-Z]{2}-)\Z")
_NO_YEAR_BEFORE = re.compile(r"\.\d|\s?(?:BCE?\b|B\.C\.)")
_ERA = re.compile(r"\s(?:AD|CE)\b")
_REACH = 32

Found = tuple[int, int, str | None]
"""Start, end and ISO 8601, which is None if the day and the month could be either way round."""


def day_first_in(text: str) -> bool | None:
    return is_day_first(found[0] for found in _NUMERIC.finditer(text))


def find_dates(text: str, locale: str, day_first: bool | None) -> Iterator[Found]:
    """In order. The text's own dates settle 03/04/1901, or else `day_first` does."""
    own, reached = day_first_in(text) if "/" in text or "-" in text else None, 0
    day_first = day_first if own is None else own
    for year in _YEAR.finditer(text):
        if year.start() < reached or (_NO_YEAR_BEFORE.match(text, year.end()) and not _is_longer(text, year)):
            continue
        for start, end in _readings(text, year, max(reached, year.start() - _REACH), locale):
            written = text[start:end].replace(" the ", " ")
            if (date := parse_date(written, day_first)) or is_ambiguous(written):
                yield start, (reached := end), date
                break


def _is_longer(text: str, year: re.Match[str]) -> bool:
    return _AFTER_A_YEAR.match(text, year.end()) is not None


def _readings(text: str, year: re.Match[str], first: int, locale: str) -> Iterator[tuple[int, int]]:
    """The spans that may be a date with this year, the most precise first."""
    start, end = year.span()
    before, is_long = text[first:start], end - start == 4
    if is_long and (digits := _DIGITS_BEFORE.search(before)):
        yield first + digits.start(), end
        return
    if any(word.lower() in months(locale) for word in re.findall(r"[^\W\d_]{3,}", before)[-2:]):
        for pattern in _BEFORE_A_YEAR:
            found = pattern.search(before)
            if (
                found
                and found["month"].lower() in months(locale)
                and (is_long or any(map(str.isdigit, found[0])))
            ):
                yield first + found.start(), end
    if _NO_YEAR_AFTER.search(text, max(0, start - 4), start):
        return
    rest = _AFTER_A_YEAR.match(text, end) if is_long else None
    if rest and not (rest["month"] and int(rest["month"]) > int(year[0]) % 100):  # 2001-02 is a season
        yield start, rest.end()
    if ("1000" <= year[0] < "2100" and is_long) or _ERA.match(text, end) or before.endswith("AD "):
        yield start, end
