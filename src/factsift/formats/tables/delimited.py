"""CSV with any usual delimiter, row by row."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from factsift.formats.items import Origin
from factsift.formats.lines import MAX_LINE

Row = tuple[int, list[str]]
"""A line number and its cells. The column names of a data frame are line 0."""

TOP = 30
"""The rows in which a header is sought."""

_DELIMITERS = "\t,;|"
_CLOSE_THE_QUOTE = 'Close the quote. A quote mark within a quoted cell is written ""'

csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))  # a cell may be a whole document


def read_rows(
    lines: Iterator[str], origin: Origin, fit: Callable[[list[list[str]]], tuple[int, ...]], *, prose: bool
) -> Iterator[Row]:
    """The delimiter is the one whose first rows `fit` best. Only `prose` has cells of many lines."""
    opening, n_filled = [], 0
    for line in lines:
        opening.append(line)
        if (n_filled := n_filled + (not line.isspace())) > TOP:
            break
    delimiter = max(_DELIMITERS, key=lambda delimiter: fit(_top(opening, delimiter)))
    source: list[str] = []  # the lines of the row at hand
    number = 1
    try:
        for cells in _reader(_noting(chain(opening, lines), source), delimiter):
            if len(source) > 1:
                if not _is_closed(source, delimiter) or (not prose and _holds_rows(cells, delimiter)):
                    raise origin.error("a quote is never closed", _CLOSE_THE_QUOTE, number)
            elif '"' in source[0] and len(plain := source[0].rstrip("\r\n").split(delimiter)) == len(cells):
                # The quotes in `"Red" Quill` are part of the name, and csv would drop them.
                cells = [
                    a if b.rstrip().endswith('"') else b.lstrip() for a, b in zip(cells, plain, strict=True)
                ]
            if not source[0].startswith("```"):  # the fence round a table that was pasted
                yield number, cells
            number += len(source)
            source.clear()
    except csv.Error as error:
        raise origin.error(f"this is not a row of a table ({error})", _CLOSE_THE_QUOTE, number) from error


def titles_in(line: str) -> list[str]:
    """The cells of a line that may be a header."""
    return re.split(f"[{_DELIMITERS}]", line, maxsplit=1_000)


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _noting(lines: Iterable[str], source: list[str]) -> Iterator[str]:
    # With one line more, a quote that the last line leaves open spans lines like any other.
    for line in chain(lines, ["\n"]):
        source.append(line)
        yield line


def _top(lines: list[str], delimiter: str) -> list[list[str]]:
    top: list[list[str]] = []
    with suppress(csv.Error):
        top.extend(islice(filter(None, _reader(lines, delimiter)), TOP))
    return top


def _is_closed(lines: list[str], delimiter: str) -> bool:
    """A stray quote is ended by the file's end, or by a quote in the midst of some later cell."""
    try:
        return bool(list(_reader([*lines[:-1], lines[-1].rstrip()], delimiter, strict=True)))
    except csv.Error:
        return False


def _holds_rows(cells: list[str], delimiter: str) -> bool:
    """A cell may hold a line break, but one that holds whole rows has swallowed them."""
    later_lines = (cell.splitlines()[1:] for cell in cells)
    return any(later and all(delimiter in line for line in later[:-1] or later) for later in later_lines)
