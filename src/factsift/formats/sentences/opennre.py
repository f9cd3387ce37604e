"""OpenNRE lines, in the `text` or the `token` form: NYT10, NYT10m, Wiki20m and many conversions."""

import codecs
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from factsift.formats.files import open_bytes
from factsift.formats.items import as_list, as_offset, as_text
from factsift.formats.lines import MAX_LINE
from factsift.formats.sentences.source import Source
from factsift.formats.sentences.table import Record, Side, labels_of, table_of, texts_of

KEYS = {"h", "t", "text", "token", "relation", "anno_relation_list"}

_EXAMPLE = (
    '{"text": "Ada left Lowmere", "h": {"id": "e1", "pos": [0, 3]}, "t": {"id": "e2", "pos": [9, 16]}, '
    '"relation": "NA"}, or has a list "token" in place of "text"'
)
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
_BLOCK = 1 << 21
_MOST_NAMES_FOR_AN_ID = 20  # on average


def read(source: Source) -> pl.DataFrame:
    table = None
    if source.path and source.opening and source.encoding.lower() in ("utf-8", "utf8"):
        table = _read_plain_json(source.path)
    if table is None:
        # Ten times slower, but it reads Python literals and can name a bad line.
        table = table_of(_records(source))
    _require_fields(table, source)
    if _has_placeholder_ids(table):
        source.tally.count("records grouped by name, as their ids are placeholders", len(table))
        table = table.with_columns(h_id=pl.lit(""), t_id=pl.lit(""))
    return table


def _read_plain_json(path: Path) -> pl.DataFrame | None:
    """The file's bytes go to polars in blocks, and Python sees no line. None if anything is amiss."""
    parts, first = [], 1
    with open_bytes(path) as stream:
        while block := stream.read(_BLOCK):
            block += (rest := stream.readline(MAX_LINE - _BLOCK))
            if len(rest) == MAX_LINE - _BLOCK:
                return None
            try:
                part = pl.read_ndjson(block.removeprefix(codecs.BOM_UTF8), schema=_FIELDS)
            except pl.exceptions.PolarsError, pl.exceptions.PanicException:
                return None
            n_lines = int(np.count_nonzero(np.frombuffer(block, np.uint8)[:-1] == ord("\n"))) + 1
            lines = np.arange(first, first + n_lines)
            if len(part) != n_lines:
                lines = lines[[place for place, line in enumerate(block.split(b"\n")) if line.strip()]]
            if len(part) != len(lines):
                return None
            parts.append(part.select(_columns()).insert_column(0, pl.Series("line", lines, pl.Int64)))
            first += n_lines
    return pl.concat(parts).with_row_index("record")


def _columns() -> list[pl.Expr]:
    """`COLUMNS` but for the line, from `_FIELDS`."""
    columns = [pl.col("text"), pl.col("token")]
    for side in "ht":
        entity = pl.col(side).struct
        span = pl.when(entity["pos"].list.len() == 2).then(entity["pos"])
        columns += [entity[field].alias(f"{side}_{field}") for field in ("id", "name", "type")]
        columns += [span.list.first().alias(f"{side}_start"), span.list.last().alias(f"{side}_end")]
    relation = pl.when(pl.col("relation").str.strip_chars() != "").then(pl.concat_list("relation"))
    return [*columns, pl.coalesce("anno_relation_list", relation).alias("labels")]


def _records(source: Source) -> Iterator[Record]:
    for number, fields in source.objects(_EXAMPLE):
        labels = texts_of(fields.get("anno_relation_list"))
        yield Record(
            number,
            as_text(fields.get("text")) or None,
            texts_of(fields.get("token")),
            _side(fields.get("h")),
            _side(fields.get("t")),
            labels_of(fields.get("relation")) if labels is None else labels,
        )


def _side(value: Any) -> Side:
    field = (value if isinstance(value, Mapping) else {}).get
    span = as_list(field("pos")) or []
    start, end = map(as_offset, span) if len(span) == 2 else (None, None)
    return Side(as_text(field("id")), as_text(field("name")), as_text(field("type")), start, end)


def _require_fields(table: pl.DataFrame, source: Source) -> None:
    form = "text" if table["token"][0] is None or not table["text"].null_count() else "token"
    needed = {
        f'"{form}"': [form],
        **{f'"{side}" with a "pos" of two whole numbers': [f"{side}_start", f"{side}_end"] for side in "ht"},
        '"relation"': ["labels"],
    }
    for field, columns in needed.items():
        if any(table[column].null_count() for column in columns):
            lacking = table.filter(pl.any_horizontal(pl.col(columns).is_null()))
            raise source.malformed(f"the record has no {field}", _EXAMPLE, lacking["line"][0])


def _has_placeholder_ids(table: pl.DataFrame) -> bool:
    """Ids such as `1-a` and `1-b` throughout, or a few ids for all the names."""
    ids, names = (
        pl.concat([table[f"h_{field}"], table[f"t_{field}"]]).fill_null("") for field in ("id", "name")
    )
    if (ids == "").any():
        return False
    ids = ids.unique()
    return ids.str.contains(r"^\d+-[a-z]$").all() or names.n_unique() > _MOST_NAMES_FOR_AN_ID * len(ids)
