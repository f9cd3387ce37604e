"""Tables of text cells under a known header: CSV, spreadsheets, Parquet, JSON, lists and data frames."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from factsift.core.paths import as_path, is_path
from factsift.formats.files import open_bytes
from factsift.formats.items import Origin
from factsift.formats.json_values import looks_like_json, read_json_values
from factsift.formats.lines import decode_lines, opening_of
from factsift.formats.parquet import is_parquet, read_parquet
from factsift.formats.tables.cells import cells_of_frame, cells_of_items, cells_of_rows, first_rows
from factsift.formats.tables.delimited import TOP, Row, read_rows
from factsift.formats.tables.header import Header
from factsift.formats.tables.workbook import WORKBOOKS, read_sheets

_NAME_THE_ENCODING = (
    'Save it as "CSV UTF-8", or name its encoding with --table-encoding, such as cp1252 or utf-16. '
    "--encoding would hold for the corpus too"
)
_ROW_NUMBERS = r"^(Unnamed: \d+|__index_level_\d+__)$"  # the titles that pandas gives to its index
_GAPS = ["NA", "N/A", "n/a", "#N/A", "NULL", "NaN", "nan", "-"]  # as R, databases and people write them


@dataclass(frozen=True)
class Table:
    """`frame` has `line`, the header's columns, then any extras. With no header, in the source's order."""

    origin: Origin
    frame: pl.DataFrame
    has_header: bool

    @cached_property
    def rows(self) -> list[Row]:
        return [(number, cells) for number, *cells in self.frame.iter_rows()]


def read_table(source: Any, header: Header, encoding: str) -> Table:
    """Every cell stays text, without the spaces round it. Empty rows and a title are left out."""
    if not is_path(source):
        origin = Origin(header.role)
        return _table_of(cells_of_items(source, origin), header, origin)
    with open_bytes(as_path(source), accept=WORKBOOKS) as stream:
        return parse_table(stream, as_path(source), header, encoding)


def parse_table(stream: io.BufferedReader, path: Path, header: Header, encoding: str) -> Table:
    """`read_table`, for an open file."""
    origin = Origin(path)
    if is_parquet(stream):
        cells = cells_of_frame(pl.concat([*read_parquet(stream, origin)] or [pl.DataFrame()]))
    elif stream.peek().startswith(WORKBOOKS):
        cells = _right_sheet(read_sheets(stream, path), header, origin)
    elif looks_like_json(opening_of(stream, encoding)):
        cells = cells_of_items((value for _, value in read_json_values(stream, path, encoding)), origin)
    else:
        lines = decode_lines(stream, path, encoding, _NAME_THE_ENCODING)
        cells = cells_of_rows(read_rows(lines, origin, header.fit, prose=False))
    return _table_of(cells, header, origin)


def too_many_cells(n_expected: int, n_found: int, origin: Origin, number: int) -> Exception:
    fix = "Name every column, and quote a cell that holds the delimiter"
    return origin.error(f"expected {n_expected} cells, found {n_found}", fix, number)


def _right_sheet(sheets: dict[str, pl.DataFrame], header: Header, origin: Origin) -> pl.DataFrame:
    cells = {name: cells_of_frame(sheet, named=False) for name, sheet in sheets.items()}
    fitting = [name for name in cells if header.find_among(first_rows(cells[name], TOP))] or list(cells)
    if len(fitting) > 1:
        raise origin.error(
            f"it is unclear which sheet holds {header.role}: {', '.join(fitting[:5])}",
            f"Give just one of them the header {','.join(header.titles or header.columns)}",
        )
    return cells[fitting[0]] if fitting else cells_of_rows([])


def _table_of(cells: pl.DataFrame, header: Header, origin: Origin) -> Table:
    fix = header.fix or f"Give a table with the header {','.join(header.columns)}"
    top = first_rows(cells, TOP)
    titled = header.find_among(top[:1] if top and top[0][0] == 0 else top)
    places: Sequence[int | None]
    if titled:
        start, titles = titled[0] + 1, titled[1]
        width, places = len(titles), header.places_in(titles)
    else:
        start, width, places = 0, len(header.columns), range(len(header.columns))
        first = next((row for row in top if sum(map(bool, row[1])) > 1), None)
        if top and (first is None or not header.may_be_data(first)):
            number, found = first or top[0]
            problem = f"found no known header, and the columns {str(found)[:120]}"
            raise origin.error(problem, fix, number or None)
        if first and not isinstance(origin.source, str):
            start = first[0]
    cells = cells.filter(pl.col("line") >= start)
    if len(beyond := cells.filter(pl.col("column") >= width)):
        number, found = first_rows(beyond, 1)[0]
        raise too_many_cells(width, len(found), origin, number)
    if titled and header.is_wide:
        frame = _lengthened(cells, titles, places[0], list(header.columns))
    else:
        frame = cells.select(pl.col("line").unique(maintain_order=True))
        extras = header.extras_in(titles) if titled else {}
        for name, place in [*zip(header.columns, places, strict=True), *extras.items()]:
            own = _column(cells, place, name)
            frame = frame.join(own, "line", "left", maintain_order="left").fill_null("")
        if titled:  # files that were joined repeat it
            named = zip(header.columns, places, strict=True)
            frame = frame.remove(pl.col(name) == titles[at] for name, at in named if at is not None)
    if frame.is_empty():
        raise origin.error("the table is empty", fix)
    return Table(origin, frame, titled is not None)


def _column(cells: pl.DataFrame, place: int | None, name: str) -> pl.DataFrame:
    return cells.filter(pl.col("column").eq_missing(place)).select("line", pl.col("cell").alias(name))


def _lengthened(cells: pl.DataFrame, titles: list[str], place: int | None, names: list[str]) -> pl.DataFrame:
    """A row for each value in the other columns, and one for a line that has none. `;` parts values."""
    key, title, value = names
    column, cell = pl.col("column"), pl.col("cell")
    values = (
        cells.filter(column != place)
        .select(
            "line",
            column.replace_strict(dict(enumerate(titles))).alias(title),
            cell.str.extract_all(r"[^;\r\n]+").alias(value),
        )
        .explode(value)
        .with_columns(pl.col(value).str.strip_chars())
        .filter(pl.col(value) != "", ~pl.col(title).str.contains(_ROW_NUMBERS))
        .with_columns(pl.col(value).replace(_GAPS, ""))
    )
    rows = _column(cells, place, key).join(values, "line", "full", coalesce=True, maintain_order="left_right")
    return rows.fill_null("").remove(pl.col(key) == titles[place or 0])
