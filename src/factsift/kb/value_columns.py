"""Which relations of a table of facts have dates or numbers as tails, and what each such tail means."""

import re
from collections.abc import Callable, Mapping
from itertools import islice
from typing import NamedTuple

import polars as pl

from factsift.core.errors import warn
from factsift.core.records import ValueType, plain_spelling
from factsift.core.tally import Tally
from factsift.formats.items import Origin
from factsift.kb.dates import is_ambiguous, is_day_first, parse_date
from factsift.kb.numbers import parse_number

NEARLY_ALL = 0.8

_CODE = re.compile(r"0\d+|\d+[eE]\d+")
_NO_CENTURY = re.compile(r"\d\d?/\d\d?/\d\d|\d\d?-[A-Za-z]{3}-\d\d")
_YEAR = re.compile(r"1\d{3}|20\d\d")
_ABOUT_TIME = re.compile(r"year|date|time|born|birth|died|death|found|open|start|end\b|releas|publi|since")
_ABOUT_A_DAY, _SERIAL = re.compile(r"\b(date|born|birth|died|founded)\b"), re.compile(r"\d{1,5}")


class Value(NamedTuple):
    canonical: str  # ISO 8601, or a plain decimal and then any unit
    type: ValueType


Column = dict[str, int]
"""The distinct tails of a relation, each with its first line."""


def read_value_columns(
    facts: pl.DataFrame,
    declared: Mapping[str, str],
    is_named: Callable[[str], bool],
    origin: Origin,
    tally: Tally,
) -> tuple[dict[str, ValueType], dict[tuple[str, str], Value]]:
    """The type of each relation that has values, and the value for each of its tails that is one.

    `facts` has line, head, relation and tail. `declared` are the tail types of a schema or of the file.
    """
    # Our own lists name each value in canonical form, which says nothing of how the user's table writes them.
    has_name = pl.col("tail_name") != "" if "tail_name" in facts.columns else pl.col("tail") == ""
    is_ours = has_name & ~has_name.all().over("relation")
    distinct = facts.remove(is_ours).unique(["relation", "tail"], keep="first", maintain_order=True)
    share_with_digit = pl.col("tail").str.contains(r"\d").mean().over("relation")
    is_declared = pl.col("relation").is_in([name for name in declared if value_type(declared[name])])
    likely = distinct.filter(is_declared | (share_with_digit >= NEARLY_ALL))
    columns: dict[str, Column] = {}
    for line, relation, tail in likely["line", "relation", "tail"].iter_rows():
        columns.setdefault(relation, {})[tail] = line
    heads = set(facts["head"]) if columns else set()
    types: dict[str, ValueType] = {}
    for relation, column in columns.items():
        if given := declared.get(relation):
            type_ = value_type(given)
        else:
            type_ = _inferred(relation, column, lambda tail: tail in heads or is_named(tail))
        if type_:
            types[relation] = type_
    values: dict[tuple[str, str], Value] = {}
    for relation, type_ in list(types.items()):
        column, in_file = columns[relation], [t for own in types if types[own] == type_ for t in columns[own]]
        read = (_dates if type_ == "date" else _numbers)(relation, column, in_file, origin)
        missed = [tail for tail in column if not read[tail]]
        if 2 * len(missed) > len(column):
            warn(f"Most tails of {relation} are no {type_}, such as {missed[0]!r}, so they are read as ids.")
            del types[relation]
            continue
        if missed:
            tally.count(f"tails of {relation} that are no {type_} and stay ids", len(missed))
        values |= {(relation, tail): Value(value, type_) for tail, value in read.items() if value}
    for row in facts.filter(is_ours, pl.col("relation").is_in(list(types))).iter_rows(named=True):
        type_, name = types[row["relation"]], row["tail_name"]
        if value := parse_date(name) if type_ == "date" else " ".join(parse_number(name) or ()).strip():
            values.setdefault((row["relation"], row["tail"]), Value(value, type_))
    return types, values


def value_type(tail_type: str) -> ValueType | None:
    known: dict[str, ValueType] = {"date": "date", "number": "number"}
    return known.get(plain_spelling(tail_type))


def _inferred(relation: str, column: Column, is_entity: Callable[[str], bool]) -> ValueType | None:
    needed = NEARLY_ALL * len(column)
    tails = [tail for tail in column if not is_entity(tail)]
    if len(tails) < needed or any(map(_CODE.fullmatch, tails)):  # 90210 beside 02134 is a code too
        return None
    if _fit(tails, needed, lambda tail: parse_number(tail) or parse_number(tail, True)):
        others = [tail for tail in tails if not _YEAR.fullmatch(tail)]
        is_round = all(tail.endswith(("00", "50")) for tail in tails)
        about_time = _ABOUT_TIME.search(plain_spelling(relation))
        if len(tails) - len(others) < needed or (is_round and not about_time):
            if _ABOUT_A_DAY.search(plain_spelling(relation)) and all(map(_SERIAL.fullmatch, tails)):
                warn(
                    f"The tails of {relation}, such as {tails[0]}, are read as numbers. If they are a "
                    "spreadsheet's dates, give their column a date format and save it again."
                )
            return "number"
    is_date = _fit(tails, needed, lambda tail: _NO_CENTURY.fullmatch(tail) or parse_date(tail, True))
    return "date" if is_date else None


def _fit(tails: list[str], needed: float, parse: Callable[[str], object]) -> bool:
    """It gives up early, since a column of a million ids such as Q42 must cost next to nothing."""
    misses = (tail for tail in tails if not parse(tail))
    return next(islice(misses, int(len(tails) - needed), None), None) is None


def _dates(relation: str, column: Column, in_file: list[str], origin: Origin) -> dict[str, str | None]:
    own = is_day_first(column)
    day_first = is_day_first(in_file) if own is None else own
    for tail, line in column.items():
        if _NO_CENTURY.fullmatch(tail):
            problem = f"the date {tail} of {relation} is ambiguous: it has no century"
        elif day_first is None and is_ambiguous(tail):
            problem = f"the date {tail} of {relation} is ambiguous: the day or the month may come first"
        else:
            continue
        raise origin.error(problem, "Write the dates as YYYY-MM-DD", line)
    return {tail: parse_date(tail, day_first) for tail in column}


def _numbers(relation: str, column: Column, in_file: list[str], origin: Origin) -> dict[str, str | None]:
    own = _has_decimal_comma(list(column))
    comma = _has_decimal_comma(in_file) if own is None else own
    read = {tail: parse_number(tail, bool(comma)) for tail in column}
    if comma is None:
        for tail, quantity in read.items():
            if quantity and parse_number(tail, True) not in (None, quantity):
                warn(
                    f"{origin.place(column[tail])}: the number {tail} of {relation} is ambiguous, and is "
                    f"read as {quantity.number}. If that is wrong, leave out the marks of thousands."
                )
                break
    return {tail: quantity and " ".join(quantity).strip() for tail, quantity in read.items()}


def _has_decimal_comma(numbers: list[str]) -> bool | None:
    """What most of the numbers that can be read in only one way show."""
    lead = sum(bool(parse_number(each, True)) - bool(parse_number(each)) for each in numbers)
    return lead > 0 if lead else None
