"""A number or date as a spreadsheet's number format shows it, in a spelling that no locale changes."""

import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from functools import partial

BUILT_IN = {"1": "0", "2": "0.00", "3": "0", "4": "0.00", "9": "0%", "10": "0.00%", "17": "mmm-yy"}
"""Those of the standard's formats that change what a cell says, by their id."""

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(.)')
_DIGITS = ("0", "#", "?")


def shown_by(code: str) -> Callable[[str], str] | None:
    """What makes a cell's value into what it shows. None for a format that is left alone."""
    # Each token is a literal or a sign. Later sections, for negative numbers and text, differ only in style.
    tokens = [("".join(parts[:3]), parts[3]) for parts in _TOKEN.findall(code.partition(";")[0])]
    signs = "".join(sign for _, sign in tokens).lower()
    if "y" in signs and "d" not in signs:
        return partial(_date, len("1901-05" if "m" in signs else "1901"))
    if not re.search("[0#?]", signs) or re.search(r"[a-z@/]|,(?![0#?])", signs):  # times, fractions, scales
        return None
    return partial(_number, tokens, signs)


def _date(size: int, value: str) -> str:
    return value[:size] if re.match(r"\d{4}-\d\d-", value) else value


def _number(tokens: list[tuple[str, str]], signs: str, value: str) -> str:
    """With no marks of thousands."""
    whole_signs, _, decimal_signs = signs.partition(".")
    n_decimals = sum(sign in _DIGITS for sign in decimal_signs)
    try:
        number = (
            Decimal(value)
            .scaleb(2 * signs.count("%"))
            .quantize(Decimal(1).scaleb(-n_decimals), ROUND_HALF_UP)
        )
    except InvalidOperation:
        return value
    whole, _, decimals = f"{abs(number):f}".partition(".")
    decimals = decimals.rstrip("0").ljust(decimal_signs.count("0"), "0")
    digits = list(whole.zfill(whole_signs.count("0")))
    n_left, shown = sum(sign in _DIGITS for sign in whole_signs), []
    for literal, sign in tokens:
        if sign in _DIGITS and n_left:
            n_left -= 1
            while len(digits) > n_left:
                shown.append(digits.pop(0))
        elif sign == ".":
            shown += [*digits, f".{decimals}" if decimals else ""]
        elif sign not in (*_DIGITS, ","):
            shown.append(literal or sign)
    return "-" * (number < 0) + "".join(shown).strip()
