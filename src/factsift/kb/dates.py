"""Dates as people write them, to ISO 8601 at the precision that they have."""

import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache, lru_cache

lazy from babel.dates import get_month_names
lazy from dateutil import parser

LOCALES = ("en", "de", "es", "fr", "it", "nl", "pl", "pt", "ru", "uk", "cs", "sr")
"""Those whose names for months and units are known."""

ISO_DATE = re.compile(r"\d{4}(-\d\d){0,2}")
_YEAR = re.compile(r"(?:(?:AD|A\.D\.) )?(\d{3,4})(?: (?:AD|A\.D\.|CE)|年)?")
_HAS_YEAR = re.compile(r"(?<![\d:.])\d{3,4}(?!\d)|(?<=\.)\d{4}\b")
_DOTTED = re.compile(r"(\d\d?\. ?){2}\d{4}|\d{4}(\.\d\d?){2}")
_YEAR_LAST = re.compile(r"(\d\d?)[/-](\d\d?)[/-]\d{4}")
_TIME = re.compile(r"[T ]\d\d?:\d\d[\d:.]*( ?[AP]M)?(Z| ?[+-][\d:]+| UTC)?$|(?<=-\d\d)(Z|[+-]\d\d:\d\d)$")
_FILLER = re.compile(r"(?<=\d)(er|º|°)|\b(de|del|года|г|roku|r)\b\.?|日")
_WORD = re.compile(r"[^\W\d]{3,}")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_DEFAULTS = datetime(4, 1, 1), datetime(8, 3, 3)  # what differs between two readings was not written


@lru_cache(1 << 16)
def parse_date(written: str, day_first: bool | None = None) -> str | None:
    """None if it is no date, or if it needs `day_first` and that is None. A time of day is left off."""
    text = _TIME.sub("", plain_form(written))
    if year := _YEAR.fullmatch(text):
        return year[1].zfill(4)
    is_decimal = re.fullmatch(r"[-+]?[\d.,' ]+", text) and not _DOTTED.fullmatch(text)
    if len(text) > 40 or is_decimal or not _HAS_YEAR.search(text):
        return None
    if _YEAR_LAST.fullmatch(text):
        if day_first is None and is_ambiguous(text):
            return None
    else:
        day_first = not text[:4].isdecimal()  # as in 3.5.1901; no one writes the year and then the day
    text = _FILLER.sub(" ", re.sub("[年月]", "-", text)).strip(" -")
    text = _WORD.sub(_in_english, re.sub(r"(?<![\d:])\d{3}(?!\d)", r"0\g<0>", text))
    try:
        one, other = (parser.parse(text, default=each, dayfirst=bool(day_first)) for each in _DEFAULTS)
    except ValueError, OverflowError:
        return None
    if one.year != other.year or one.month != other.month or one.time() != _DEFAULTS[0].time():
        return None
    return one.isoformat()[: 10 if one.day == other.day else 7] if f"{one.year:04}" in text else None


def plain_form(written: str) -> str:
    """With single spaces, and ASCII for the full-width digits and marks of East Asian text."""
    return " ".join(written.translate(_FULL_WIDTH).split())


def is_ambiguous(written: str) -> bool:
    """As 03/04/1901 is, and 13/04/1901 and 04/04/1901 are not."""
    found = _YEAR_LAST.match(written)
    return found is not None and int(found[1]) != int(found[2]) and max(map(int, found.groups())) <= 12


def is_day_first(dates: Iterable[str]) -> bool | None:
    """What the dates that can be read in only one way show. None if there are none, or they disagree."""
    found = [tuple(map(int, each.groups())) for each in map(_YEAR_LAST.match, dates) if each]
    orders = {first > 12 for first, second in found if (first > 12) != (second > 12)}
    return orders.pop() if len(orders) == 1 else None


@cache
def months(locale: str) -> dict[str, int]:
    """Each name and abbreviation, in lower case and with no stop. English ones are known everywhere."""
    own = {
        name.lower().rstrip("."): number
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, locale).items()
    }
    return own | ({"sept": 9} if locale == "en" else months("en"))


def _in_english(word: re.Match[str]) -> str:
    name = word[0].lower()
    number = next((months(locale)[name] for locale in LOCALES if name in months(locale)), 0)
    return get_month_names(locale="en")[number] if number else word[0]
