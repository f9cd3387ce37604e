"""Tables of text cells under a known header: CSV, spreadsheets, Parquet, JSON, lists and data frames."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import polars as pl

from factsift.core.paths import as_path, is_path
from factsift.formats.files import open_bytes
from factsift.formats.items import JoinedOrigin, Origin
from factsift.formats.tables.cells import first_rows, values_in
from factsift.formats.tables.delimited import Row
from factsift.formats.tables.header import Header
from factsift.formats.tables.sheets import Sheet, read_sheets, sheet_of_items, sheets_with
from factsift.formats.tables.workbook import WORKBOOKS

ROW_NUMBERS = r"^(Unnamed: \d+|__index_level_\d+__)$"  # the titles that pandas gives to its index
GAPS = ["NA", "N/A", "n/a", "#N/A", "NULL", "NaN", "nan", "-"]  # as R, databases and people write them


@dataclass(frozen=True)
class Table:
    """`frame` has `line`, the header's columns, then any extras. With no header, in the source's order."""

    origin: Origin
    frame: pl.DataFrame
    has_header: bool

    @cached_property
    def rows(self) -> list[Row]:
        return [(number, cells) for number, *cells in self.frame.iter_rows()]

    def unless_empty(self, header: Header) -> Self:
        if self.frame.is_empty():
            raise self.origin.error("the table is empty", header.advice)
        return self


def read_table(source: Any, header: Header, encoding: str, *, may_be_empty: bool = False) -> Table:
    """Every cell stays text, without the spaces round it. Empty rows and a title are left out."""
    if is_path(source):
        with open_bytes(path := as_path(source), accept=WORKBOOKS) as stream:
            sheets = read_sheets(stream, path, [header], encoding)
    else:
        sheets = [sheet_of_items(source, header.role)]
    table = joined([table_of(sheet, header) for sheet in sheets_with(header, sheets)])
    return table if may_be_empty else table.unless_empty(header)


def joined(tables: Sequence[Table]) -> Table:
    """One table, whose lines still tell where each row is from."""
    if len(tables) == 1:
        return tables[0]
    origin = JoinedOrigin(tables[0].origin.source, parts=tuple(table.origin for table in tables))
    frames = (
        table.frame.with_columns(pl.col("line") + origin.start_of(part)) for part, table in enumerate(tables)
    )
    return Table(origin, pl.concat(frames, how="diagonal").fill_null(""), has_header=True)


def too_many_cells(n_expected: int, n_found: int, origin: Origin, number: int) -> Exception:
    fix = "Name every column, and quote a cell that holds the delimiter"
    return origin.error(f"expected {n_expected} cells, found {n_found}", fix, number)


def table_of(sheet: Sheet, header: Header) -> Table:
    """It may be empty only if it has the header."""
    origin, top, titled = sheet.origin, sheet.top, sheet.row_of(header)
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
            raise origin.error(problem, header.advice, number or None)
        if first and not isinstance(origin.source, str):
            start = first[0]
    cells = sheet.cells.filter(pl.col("line") >= start)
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
    table = Table(origin, frame, titled is not None)
    return table if titled else table.unless_empty(header)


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
            values_in(cell, ";").alias(value),
        )
        .explode(value)
        .filter(pl.col(value) != "", ~pl.col(title).str.contains(ROW_NUMBERS))
        .with_columns(pl.col(value).replace(GAPS, ""))
    )
    rows = _column(cells, place, key).join(values, "line", "full", coalesce=True, maintain_order="left_right")
    return rows.fill_null("").remove(pl.col(key) == titles[place or 0])
