"""Tables of text cells: CSV with any usual delimiter, Parquet, lists and data frames."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from factsift.formats.files import decode_lines, is_path, open_bytes
from factsift.formats.items import Origin, as_list, as_text, items_of

Row = tuple[int, list[str]]
"""A line number and its cells. The column names of a data frame are line 0."""

_DELIMITERS = "\t,;|"
_PLAIN = str.maketrans("\xa0\u202f", "  ", "\ufeff\u200b")
_TOP = 30  # the rows in which a header is sought


@dataclass(frozen=True)
class Layout:
    """The columns that a kind of table has."""

    role: str  # what to call a table that is no file
    columns: Mapping[str, Sequence[str]]  # each column's other spellings
    required: Sequence[str]

    def places_in(self, cells: list[str]) -> list[int | None]:
        """Where a header has each column."""
        titles = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
        return [
            next((titles.index(title) for title in (column, *others) if title in titles), None)
            for column, others in self.columns.items()
        ]

    def is_header(self, cells: list[str]) -> bool:
        places = dict(zip(self.columns, self.places_in(cells), strict=True))
        return all(places[column] is not None for column in self.required)

    def may_be_data(self, row: Row) -> bool:
        """Whether the first row of a table is data, and not a header that lacks a column."""
        number, cells = row
        titled = number == 0 or any(cell.lower() in self.required for cell in cells)
        return not titled and len(self.required) <= len(cells) <= len(self.columns)


@dataclass(frozen=True)
class Table:
    """Rows with exactly the layout's columns. With no header, they are in the order of the source."""

    origin: Origin
    rows: list[Row]
    has_header: bool


def read_table(source: Any, layout: Layout, encoding: str) -> Table:
    """Every cell stays text, without the spaces round it. Empty rows and a title are left out."""
    origin = Origin(Path(source) if is_path(source) else layout.role)
    if isinstance(origin.source, Path):
        rows = _read_file(origin.source, layout, encoding)
    else:
        rows = list(_rows_of_items(source, origin))
    fix = f"Give a table with the header {','.join(layout.columns)}"
    header = next((at for at, (_, cells) in enumerate(rows[:_TOP]) if layout.is_header(cells)), None)
    places: Sequence[int | None]
    if header is None:
        width = len(layout.columns)
        places = range(width)
        first = next((at for at, (_, cells) in enumerate(rows) if sum(map(bool, cells)) > 1), None)
        if rows and (first is None or not layout.may_be_data(rows[first])):
            number, cells = rows[first or 0]
            raise origin.error(
                f"found no known header, and the columns {str(cells)[:80]}", fix, number or None
            )
        rows = rows[first:] if isinstance(origin.source, Path) else rows
    else:
        titles = rows[header][1]
        width, places = len(titles), layout.places_in(titles)
        rows = [row for row in rows[header + 1 :] if row[1] != titles]
    if not rows:
        raise origin.error("the table is empty", fix)
    for number, cells in rows:
        if len(cells) > width:
            problem = f"expected {width} cells, found {len(cells)}"
            raise origin.error(
                problem, "Name every column, and quote a cell that holds the delimiter", number
            )
        cells[:] = ["" if place is None or place >= len(cells) else cells[place] for place in places]
    return Table(origin, rows, header is not None)


def _clean(cells: Sequence[str]) -> list[str]:
    cleaned = [cell.strip() if cell.isascii() else cell.translate(_PLAIN).strip() for cell in cells]
    while cleaned and not cleaned[-1]:
        cleaned.pop()
    return cleaned


def _read_file(path: Path, layout: Layout, encoding: str) -> list[Row]:
    origin = Origin(path)
    with open_bytes(path) as stream:
        if stream.peek().startswith(b"PAR1\x15"):
            try:
                frame = pl.read_parquet(io.BytesIO(stream.read()))
            except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
                raise origin.error("the Parquet file is cut off or damaged", "Write it again") from error
            return list(_rows_of_items(frame, origin))
        lines = list(decode_lines(stream, path, encoding))
    delimiter = max(_DELIMITERS, key=lambda delimiter: _fit(lines, delimiter, layout))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, number = [], 1
    fix = 'Close the quote. A quote mark within a quoted cell is written ""'
    try:
        for cells in reader:
            # A cell may hold a line break, but one that holds whole rows has swallowed them.
            if reader.line_num > number and any(_holds_rows(cell, delimiter) for cell in cells):
                raise origin.error("a quote is never closed", fix, number)
            if cells := _clean(cells):
                rows.append((number, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise origin.error(f"this is not a row of a table ({error})", fix, number) from error
    return rows


def _holds_rows(cell: str, delimiter: str) -> bool:
    later = cell.splitlines()[1:]
    return bool(later) and all(delimiter in line for line in later[:-1] or later)


def _fit(lines: list[str], delimiter: str, layout: Layout) -> tuple[bool, int]:
    """Whether the delimiter reveals a header, and how many of the first rows it gives enough columns."""
    top: list[list[str]] = []
    with suppress(csv.Error):
        top.extend(islice(filter(None, csv.reader(lines, delimiter=delimiter, skipinitialspace=True)), _TOP))
    return any(map(layout.is_header, top)), sum(len(cells) >= len(layout.required) for cells in top)


def _rows_of_items(source: Any, origin: Origin) -> Iterator[Row]:
    """Tuples as they are. Dicts under a header of all their keys."""
    items = list(items_of(source, origin))
    keys = list({key: None for item in items if isinstance(item, Mapping) for key in item})
    if not all(str(key).removeprefix("column_").isdecimal() for key in keys):
        yield 0, [as_text(key) for key in keys]
    for number, item in enumerate(items, 1):
        cells = [item.get(key) for key in keys] if isinstance(item, Mapping) else as_list(item)
        if cells is None:
            raise origin.error(
                f"found a {type(item).__name__} in place of a row", "Pass tuples or dicts", number
            )
        if cleaned := _clean([as_text(cell) for cell in cells]):
            yield number, cleaned
