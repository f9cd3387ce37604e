"""The table that every layout gives: a row for each ordered pair in a sentence."""

import json
import zlib
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

import polars as pl

from factsift.formats.items import as_list, as_text

_SIDE = {"id": pl.String(), "name": pl.String(), "type": pl.String(), "start": pl.Int64(), "end": pl.Int64()}
COLUMNS = pl.Schema(
    {
        "line": pl.Int64(),  # or the place in a list, from 1
        "text": pl.String(),
        "token": pl.List(pl.String),
        **{f"{side}_{field}": kind for side in "ht" for field, kind in _SIDE.items()},
        "labels": pl.List(pl.String),
    }
)
"""Then `record`, which counts from 0. Either `text` or `token` is filled in every row."""

_BATCH = 20_000


class Side(NamedTuple):
    """A head or a tail. With no id it goes by its name, and with no name by what its span covers."""

    id: str = ""
    name: str = ""
    type: str = ""
    start: int | None = None
    end: int | None = None


class Record(NamedTuple):
    line: int
    text: str | None
    token: list[str] | None
    head: Side
    tail: Side
    labels: list[str] | None


def table_of(records: Iterable[Record]) -> pl.DataFrame:
    rows = ((*record[:3], *record.head, *record.tail, record.labels) for record in records)
    parts = [pl.DataFrame(schema=COLUMNS)]
    while batch := list(islice(rows, _BATCH)):
        parts.append(pl.DataFrame(list(map(_column, COLUMNS, zip(*batch, strict=True), strict=False))))
    return pl.concat(parts).with_row_index("record")


def _column(name: str, values: tuple[Any, ...]) -> pl.Series:
    if (kind := COLUMNS[name]) != pl.List or not any(value is not None for value in values):
        return pl.Series(name, values, kind)
    # By way of JSON, since polars would make a series of each list.
    return pl.Series(name, map(json.dumps, values), pl.String).str.json_decode(kind)


def lone_mention(sentence: str, name: str, type_: str, start: int | None, end: int | None) -> Side:
    """An entity that exists in one sentence only, since "he" or "box" is another one in the next.

    The id depends on nothing but the sentence, so that it is the same in every file.
    """
    return Side(f"{name}#{zlib.crc32(sentence.encode()):08x}:{start}", name, type_, start, end)


def texts_of(value: Any) -> list[str] | None:
    items = as_list(value)
    if items is None or (set(map(type, items)) <= {str} and "".join(items).isascii()):
        return items
    return list(map(as_text, items))


def labels_of(value: Any) -> list[str] | None:
    """One label or a list of them. None if there is neither."""
    labels = texts_of(value)
    return [label] if labels is None and (label := as_text(value).strip()) else labels
