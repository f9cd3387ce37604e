"""Numbers as people write them, to a plain decimal and a unit."""

import re
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

lazy from babel.numbers import parse_decimal
lazy from babel.units import format_unit

from factsift.kb.dates import LOCALES, plain_form

CURRENCY = r"(?:(?:US|A|C|NZ|HK|R)?\$|[£€¥₹₽₩]|(?:USD|EUR|GBP|CHF|JPY|CNY|INR)\b)"
PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")

_SCALES = {
    word: 10**power
    for power, words in {
        3: "thousand tausend mille mila duizend tys тыс тысяч",
        6: "million millions mn millionen mio millones millón milhões milhão milioni milione miljoen mln "
        "milionów млн миллиона миллионов",
        9: "billion bn milliarde milliarden mrd milliard milliards miliardi miliardo bilhões miljard mld "
        "млрд миллиарда миллиардов",
        12: "trillion",
    }.items()
    for word in words.split()
}
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}  # "$5m" is money, and "5m" a length
_SMALL = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
NUMBER_WORDS = dict(zip(f"{_SMALL} seventeen eighteen nineteen twenty".split(), range(2, 21), strict=True))
_UNITS = """
    millimeter centimeter meter kilometer inch foot yard mile square-meter square-kilometer square-foot
    square-mile hectare acre milligram gram kilogram tonne milliliter liter kilometer-per-hour mile-per-hour
    watt kilowatt megawatt gigawatt horsepower celsius fahrenheit percent minute hour
"""
_OTHER_UNITS = {"per cent": "%", "km2": "km²", "m2": "m²", "sq km": "km²", "lb": "lb", "lbs": "lb"}
_OTHER_UNITS |= {"dollars": "$", "euros": "€", "euro": "€", "pounds": "pounds", "tons": "tons"}
_NUMBER = re.compile(
    rf"(?P<sign>[-+−]?)(?:(?P<currency>{CURRENCY}) ?)?(?P<digits>\d(?:[\d.,'’ ]*\d)?(?:[eE][-+]?\d\d?)?)"
    r"[ -]?(?P<rest>.*)"
)
# By whether the comma is the decimal mark. Groups of two are Indian.
_WELL_GROUPED = {
    False: re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}([,'’ ]\d{2,3})*[,'’ ]\d{3})(\.\d+)?([eE].+)?"),
    True: re.compile(r"(0|[1-9]\d*|[1-9]\d{0,2}([.'’ ]\d{3})+)(,\d+)?([eE].+)?"),
}


class Quantity(NamedTuple):
    number: str  # a plain decimal, with no needless zero
    unit: str = ""


@lru_cache(1 << 16)
def parse_number(written: str, decimal_comma: bool = False) -> Quantity | None:
    """None if it is no number in that convention. A leading zero, as in 007, shows a code."""
    first, space, rest = plain_form(written).partition(" ")
    text = f"{NUMBER_WORDS.get(first.lower(), first)}{space}{rest}"
    found = _NUMBER.fullmatch(text) if len(text) <= 60 else None
    if not found or not _WELL_GROUPED[decimal_comma].fullmatch(found["digits"]):
        return None
    number = parse_decimal(re.sub("['’ ]", "", found["digits"]), "de" if decimal_comma else "en")
    word, _, unit = found["rest"].partition(" ")
    scales = _SCALES | _MONEY_SCALES if found["currency"] else _SCALES
    if scale := scales.get(word.lower().rstrip(".")):
        number *= scale
    else:
        unit = found["rest"]
    if unit and not re.fullmatch(CURRENCY, unit) and (unit := _symbol(unit)) == "":
        return None
    plain = f"{-number if found['sign'] in ('-', '−') else number + Decimal():f}"
    return Quantity(plain.rstrip("0").rstrip(".") if "." in plain else plain, found["currency"] or unit)


def unit_of(written: str) -> str:
    """That of a mention of a number, in whichever convention it is written."""
    quantity = parse_number(written) or parse_number(written, True)
    return quantity.unit if quantity else ""


def _symbol(unit: str) -> str:
    units = _units()
    return units.get(unit) or (units.get(unit.lower(), "") if len(unit) > 3 else "")


@cache
def _units() -> dict[str, str]:
    """The symbol for each spelling."""

    def spelt(unit: str, length: str, locale: str, n: int = 5) -> str:
        formatted = format_unit(n, unit, length, locale=locale)  # type: ignore[arg-type]
        return " ".join(formatted.replace(str(n), "").split())

    symbols = dict(_OTHER_UNITS)
    for unit in _UNITS.split():
        symbol = spelt(unit, "short", "en")
        names = {spelt(unit, "long", locale, n) for locale in (*LOCALES, "en_GB") for n in (1, 2, 5)}
        for name in sorted({symbol, spelt(unit, "short", "ru"), *names} - {"in", "г"}):  # those are words
            symbols.setdefault(name.lower() if len(name) > 3 else name, symbol)
    return symbols
