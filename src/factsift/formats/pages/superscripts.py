"""Raised text: a footnote's mark, which would spoil the name before it, or a part of its word."""

import re

_SIGNS = re.compile(r"\[.*\]|\(\w{1,3}\)|[*∗†‡§¶#,\s]+|TM|SM|[®™©]")
_NUMBERS = re.compile(r"[*∗†‡]*\d{1,3}([,;–-] ?\d{1,3})*[,*∗†‡)]*")
_UNIT_OR_VARIABLE = re.compile(r"(?<![^\W\d])([a-zA-Zµм]|[kcmnd]m|[кс]м|ft|mi|yd)$")
_BASE = re.compile(r"(?<!\d)(10|2)$")
_WORD = re.compile(r"([A-Za-z][a-z]{2}|[.,;:])$")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def in_line(raised: str, before: str) -> str:
    """What stays of it: all of 3ʳᵈ, km², 10⁶, Ca²⁺ and ¹⁴C, and nothing of Lowmere² or Lowmere⁽ᵃ⁾."""
    mark, before = raised.strip(), before[-8:]
    if _SIGNS.fullmatch(mark):
        is_mark = True
    elif not _NUMBERS.fullmatch(mark):
        is_mark = len(mark) == 1 and "a" <= mark <= "z" and bool(_WORD.search(before))
    elif mark.isdecimal() and _BASE.search(before):
        return mark.translate(_RAISED)  # or 10⁶ would be 106
    else:
        is_mark = bool(before[-1:].strip()) and not (len(mark) == 1 and _UNIT_OR_VARIABLE.search(before))
    return raised[len(raised.rstrip()) :] if is_mark else raised
