"""OpenNRE lines, or the same records in a list or data frame, as one table."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import polars as pl

from factsift.errors import InputError
from factsift.formats.files import read_lines
from factsift.formats.items import Origin, as_list, as_offset, as_text, items_of, parse_json_line

_ENTITY = pl.Struct({"id": pl.String, "name": pl.String, "type": pl.String, "pos": pl.List(pl.Int64)})
_FIELDS = pl.Schema(
    {
        "text": pl.String(),
        "token": pl.List(pl.String),
        "h": _ENTITY,
        "t": _ENTITY,
        "relation": pl.String(),
        "anno_relation_list": pl.List(pl.String),
    }
)
_LAYOUT = (
    'A record looks like {"text": "Ada left Lowmere", "h": {"id": "e1", "pos": [0, 3]}, '
    '"t": {"id": "e2", "pos": [9, 16]}, "relation": "NA"}, or has a list "token" in place of "text"'
)
_BATCH = 20_000


def read_record_table(source: Any, origin: Origin, encoding: str) -> pl.DataFrame:
    """A row for each record, with the fields as they are written, `labels`, `record` and `line`.

    Either `text` or `token` is filled in every row.
    """
    if isinstance(origin.source, str):
        parts = [_table_of(enumerate(items_of(source, origin), 1), origin)]
    else:
        lines = (item for item in enumerate(read_lines(origin.source, encoding), 1) if not item[1].isspace())
        parts = [_parse_lines(batch, origin) for batch in iter(lambda: list(islice(lines, _BATCH)), [])]
    if not sum(map(len, parts)):
        raise origin.error("there are no records: it is empty", _LAYOUT)
    table = pl.concat(parts).with_row_index("record")
    table = table.with_columns(labels=pl.coalesce("anno_relation_list", pl.concat_list("relation")))
    _require_fields(table, origin)
    return table


def _parse_lines(lines: list[tuple[int, str]], origin: Origin) -> pl.DataFrame:
    with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException):
        table = pl.read_ndjson("".join(line for _, line in lines).encode(), schema=_FIELDS)
        if len(table) == len(lines):
            return table.with_columns(line=pl.Series([number for number, _ in lines], dtype=pl.Int64))
    # Ten times slower, but it reads Python literals and can name a bad line.
    return _table_of(_parse_each(lines, origin), origin)


def _parse_each(lines: list[tuple[int, str]], origin: Origin) -> Iterator[tuple[int, Any]]:
    for number, line in lines:
        try:
            yield number, parse_json_line(line, origin, number)
        except InputError as not_json:
            try:
                with warnings.catch_warnings(action="ignore"):
                    yield number, ast.literal_eval(line.strip())
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                raise not_json from None


def _table_of(records: Iterable[tuple[int, Any]], origin: Origin) -> pl.DataFrame:
    numbers, rows = [], []
    for number, record in records:
        if not isinstance(record, Mapping):
            raise origin.error(f"found a {type(record).__name__} in place of a record", _LAYOUT, number)
        numbers.append(number)
        rows.append(
            {
                "text": as_text(record.get("text")) or None,
                "token": _texts_of(record.get("token")),
                "h": _entity_of(record.get("h")),
                "t": _entity_of(record.get("t")),
                "relation": as_text(record.get("relation")) or None,
                "anno_relation_list": _texts_of(record.get("anno_relation_list")),
            }
        )
    return pl.DataFrame(rows, schema=_FIELDS).with_columns(line=pl.Series(numbers, dtype=pl.Int64))


def _texts_of(value: Any) -> list[str] | None:
    items = as_list(value)
    return None if items is None else [as_text(item) for item in items]


def _entity_of(value: Any) -> dict[str, Any]:
    fields = value if isinstance(value, Mapping) else {}
    entity: dict[str, Any] = {key: as_text(fields.get(key)) for key in ("id", "name", "type")}
    return entity | {"pos": [as_offset(offset) for offset in as_list(fields.get("pos")) or []]}


def _require_fields(table: pl.DataFrame, origin: Origin) -> None:
    form = "text" if table["token"][0] is None or not table["text"].null_count() else "token"
    relation = pl.col("relation").str.strip_chars()
    present = {f'"{form}"': pl.col(form).is_not_null()}
    for side in "ht":
        span = pl.col(side).struct["pos"]
        whole = (span.list.len() == 2) & (span.list.drop_nulls().list.len() == 2)
        present[f'"{side}" with a "pos" of two whole numbers'] = whole
    present['"relation"'] = (relation != "") | pl.col("anno_relation_list").is_not_null()
    for field, check in present.items():
        if len(lacking := table.select("line", ok=check.fill_null(False)).filter(~pl.col("ok"))):
            raise origin.error(f"the record has no {field}", _LAYOUT, lacking["line"][0])
