"""A source of tables as its sheets of cells. Only a workbook has several."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from factsift.formats.items import Origin
from factsift.formats.json_values import looks_like_json, read_json_values
from factsift.formats.lines import decode_lines, opening_of
from factsift.formats.parquet import is_parquet, read_parquet
from factsift.formats.tables.cells import cells_of_frame, cells_of_items, cells_of_rows, first_rows
from factsift.formats.tables.delimited import TOP, Row, read_rows
from factsift.formats.tables.header import Header
from factsift.formats.tables.workbook import WORKBOOKS, read_workbook

_NAME_THE_ENCODING = (
    'Save it as "CSV UTF-8", or name its encoding with --table-encoding, such as cp1252 or utf-16. '
    "--encoding would hold for the corpus too"
)


@dataclass(frozen=True)
class Sheet:
    origin: Origin
    cells: pl.DataFrame  # `line`, `column` and `cell`
    name: str = ""  # in a workbook

    @cached_property
    def top(self) -> list[Row]:
        return first_rows(self.cells, TOP)

    def row_of(self, header: Header) -> Row | None:
        """Where the sheet has this header. A data frame's can only be the names of its columns."""
        return header.find_among(self.top[:1] if self.top and self.top[0][0] == 0 else self.top)


def sheet_of_items(items: Any, role: str) -> Sheet:
    """A list of tuples or dicts, or a data frame."""
    return Sheet(Origin(role), cells_of_items(items, Origin(role)))


def read_sheets(
    stream: io.BufferedReader, path: Path, headers: Sequence[Header], encoding: str
) -> list[Sheet]:
    """At least one. The `headers` that it may have tell the delimiter of a CSV file."""
    origin = Origin(path)
    if is_parquet(stream):
        cells = cells_of_frame(pl.concat([*read_parquet(stream, origin)] or [pl.DataFrame()]))
    elif stream.peek().startswith(WORKBOOKS):
        frames = read_workbook(stream, path) or {"": pl.DataFrame()}
        return [
            Sheet(Origin(path, name if len(frames) > 1 else ""), cells_of_frame(frame, named=False), name)
            for name, frame in frames.items()
        ]
    elif looks_like_json(opening_of(stream, encoding)):
        cells = cells_of_items((value for _, value in read_json_values(stream, path, encoding)), origin)
    else:
        lines = decode_lines(stream, path, encoding, _NAME_THE_ENCODING)
        rows = read_rows(lines, origin, lambda top: max(header.fit(top) for header in headers), prose=False)
        cells = cells_of_rows(rows)
    return [Sheet(origin, cells)]


def sheets_with(header: Header, sheets: list[Sheet]) -> list[Sheet]:
    """Those that have the header, or else the only one."""
    fitting = [sheet for sheet in sheets if sheet.row_of(header)]
    if not fitting and len(sheets) > 1:
        raise Origin(sheets[0].origin.source).error(
            f"it is unclear which sheet holds {header.role}: {', '.join(each.name for each in sheets[:5])}",
            f"Give it the header {','.join(header.titles or header.columns)}",
        )
    return fitting or sheets
