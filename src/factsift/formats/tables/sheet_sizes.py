"""How far the sheets of a zipped spreadsheet reach, found without making room for their cells."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_uppercase

_XLSX_SHEET = re.compile(rb"<(?:\w+:)?sheetData\b")
_XLSX_TAG = re.compile(rb"<(?:\w+:)?(row|c)(?=[\s/>])([^<>]*)>(\s*</)?")
_XLSX_PLACE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)>")
_ODS_REPEATS = re.compile(rb"""number-(?:rows|columns)-repeated\s*=\s*["'](\d+)""")
_ODS_VALUE = re.compile(rb"office:[\w-]*value|table:formula")


@dataclass
class SheetSize:
    """Up to the last filled row and column."""

    n_rows: int = 0
    n_columns: int = 0
    n_filled: int = 0

    @property
    def n_cells(self) -> int:
        return self.n_rows * self.n_columns

    @property
    def corner(self) -> str:
        """The last cell, as a spreadsheet names it."""
        letters, rest = "", self.n_columns
        while rest:
            rest, letter = divmod(rest - 1, 26)
            letters = ascii_uppercase[letter] + letters
        return f"{letters}{self.n_rows}"

    def add_cell(self, row: int, column: int) -> None:
        self.n_rows, self.n_columns = max(self.n_rows, row), max(self.n_columns, column)
        self.n_filled += 1


def sheet_sizes(archive: zipfile.ZipFile) -> Iterator[SheetSize]:
    """Those of an .xlsx or .ods file."""
    for name in archive.namelist():
        if name == "content.xml":
            yield from _ods_sizes(archive.read(name))
        elif _XLSX_SHEET.search(part := archive.read(name)):
            yield _xlsx_size(part)


def _xlsx_size(sheet: bytes) -> SheetSize:
    size = SheetSize()
    for row, column, _ in xlsx_cells(sheet):
        size.add_cell(row, column)
    return size


def xlsx_cells(sheet: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each filled cell's row, column and attributes. One that states no place follows the one before it."""
    row, column = 0, 0
    for tag in _XLSX_TAG.finditer(sheet):
        name, attributes, closed = tag.groups()
        place = _XLSX_PLACE.search(attributes)
        if name == b"row":
            row, column = int(place[2]) if place else row + 1, 0
            continue
        column = column_number(place[1]) if place else column + 1
        if not closed and not attributes.endswith(b"/"):
            yield int(place[2]) if place else row, column, attributes


def column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + letter - ord("A") + 1
    return number


def _ods_sizes(content: bytes) -> list[SheetSize]:
    """A repeated cell is filled once, since it takes no more room in the file."""
    sizes, row, column = [SheetSize()], 0, 0
    for tag in _ODS_TAG.finditer(content):
        name, attributes = tag.groups()
        n_repeats = int(found[1]) if (found := _ODS_REPEATS.search(attributes)) else 1
        if name == b"table":
            sizes.append(SheetSize())
            row = 0
        elif name == b"table-row":
            row, column = row + n_repeats, 0
        else:
            column += n_repeats
            if _ODS_VALUE.search(attributes):
                sizes[-1].add_cell(row, column)
    return sizes
