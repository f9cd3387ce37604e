"""Any table as one frame of its filled cells, with `line`, `column` and the text of the `cell`."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, time
from typing import Any

import numpy as np
import polars as pl

from factsift.core.arrays import places_in
from factsift.formats.items import Origin, as_list, as_text, items_of
from factsift.formats.tables.delimited import Row

_STRING = "'[^']*'|\"[^\"]*\""
_INVISIBLE = {"\xa0": " ", "\u202f": " ", "\ufeff": "", "\u200b": ""}


def cells_of_rows(rows: Iterable[Row]) -> pl.DataFrame:
    lines, sizes, texts = [], [], []
    for number, cells in rows:
        lines.append(number)
        sizes.append(len(cells))
        texts += cells
    row, column = places_in(np.array(sizes, np.int64))
    return _filled(np.array(lines, np.int64)[row], column, pl.Series(texts, dtype=pl.String))


def cells_of_frame(frame: pl.DataFrame, *, named: bool = True) -> pl.DataFrame:
    """If the columns are `named`, their names are line 0."""
    parts = [cells_of_rows(_header(frame.columns if named else []))]
    for place, column in enumerate(frame):
        exact = column.dtype == pl.String or column.dtype.is_integer()
        texts = (
            column.cast(pl.String) if exact else pl.Series(map(_cell_text, column.to_list()), dtype=pl.String)
        )
        parts.append(_filled(np.arange(1, len(texts) + 1), np.full(len(texts), place), texts))
    return pl.concat(parts).sort("line", "column")


def cells_of_items(source: Any, origin: Origin) -> pl.DataFrame:
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return cells_of_frame(source.lazy().collect())
    return cells_of_rows(_rows_of_items(list(items_of(source, origin)), origin))


def first_rows(cells: pl.DataFrame, n_rows: int) -> list[Row]:
    rows: dict[int, list[str]] = {}
    for line, column, cell in cells.iter_rows():
        if line not in rows and len(rows) == n_rows:
            break
        row = rows.setdefault(line, [])
        row += [*[""] * (column - len(row)), cell]
    return list(rows.items())


def values_in(cell: pl.Expr, separators: str) -> pl.Expr:
    """The list in a cell: parted by line breaks or `separators`, or written as Python or JSON would."""
    quoted = cell.str.extract_all(_STRING).list.eval(pl.element().str.slice(1).str.head(-1))
    parted = cell.str.extract_all(rf"[^{separators}\r\n]+")
    is_list = cell.str.contains(rf"^\[(({_STRING})(, ?)?)*\]$")
    return pl.when(is_list).then(quoted).otherwise(parted).list.eval(pl.element().str.strip_chars())


def _cell_text(value: Any) -> str:
    """A list is written as a person would type it. So is a date, which pandas holds as midnight."""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    items = None if isinstance(value, str) else as_list(value)
    return as_text(value) if items is None else "; ".join(filter(None, map(as_text, items)))


def _filled(lines: Any, columns: Any, texts: pl.Series) -> pl.DataFrame:
    cleaned = texts.str.replace_many(list(_INVISIBLE), list(_INVISIBLE.values())).str.strip_chars()
    cells = pl.DataFrame({"line": lines, "column": columns, "cell": cleaned})
    return cells.filter(pl.col("cell") != "")


def _header(keys: list[Any]) -> Iterator[Row]:
    """None for the names that a data frame gives to columns with no name."""
    if not all(str(key).removeprefix("column_").isdecimal() for key in keys):
        yield 0, [as_text(key) for key in keys]


def _rows_of_items(items: list[Any], origin: Origin) -> Iterator[Row]:
    """Tuples as they are. Dicts under a header of all their keys."""
    keys = list({key: None for item in items if isinstance(item, Mapping) for key in item})
    yield from _header(keys)
    for number, item in enumerate(items, 1):
        cells = [item.get(key) for key in keys] if isinstance(item, Mapping) else as_list(item)
        if cells is None:
            raise origin.error(
                f"found a {type(item).__name__} in place of a row", "Pass tuples or dicts", number
            )
        yield number, list(map(_cell_text, cells))
