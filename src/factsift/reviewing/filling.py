"""A copy of the user's own wide sheet, with the accepted facts filled in and marked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import openpyxl
import polars as pl
from openpyxl.comments import Comment
from openpyxl.styles import PatternFill

from factsift.core.errors import InputError
from factsift.formats.files import open_bytes
from factsift.formats.rdf import is_rdf
from factsift.formats.tables.reading import GAPS
from factsift.formats.tables.sheets import Sheet, read_sheets
from factsift.formats.tables.workbook import WORKBOOKS
from factsift.kb.entities import id_key
from factsift.kb.fact_tables import has_own_header
from factsift.kb.headers import header_of_facts
from factsift.reviewing.inputs import RunInputs
from factsift.reviewing.keys import relation_code
from factsift.reviewing.store import Entry
from factsift.reviewing.workbooks import bytes_of, printable, put_text

_MARK = PatternFill("solid", fgColor="C6EFCE")


@dataclass(frozen=True)
class WideTable:
    """A file among a run's `--kb` in which each relation has a column."""

    path: Path
    sheets: list[Sheet]  # all of the file's
    head_column: str

    @property
    def filled_name(self) -> str:
        return f"{self.path.name.partition('.')[0].removesuffix('-filled')}-filled.xlsx"


def wide_table_of(inputs: RunInputs) -> WideTable | None:
    """The first one, as it is now."""
    if inputs.head_column is None:
        return None
    header = header_of_facts(None, inputs.head_column)
    for path in filter(Path.is_file, inputs.kb):
        with open_bytes(path, accept=WORKBOOKS) as stream:
            if is_rdf(stream, path, inputs.table_encoding):
                continue
            sheets = read_sheets(stream, path, [header], inputs.table_encoding)
        if any(has_own_header(sheet, header) for sheet in sheets):
            return WideTable(path, sheets, inputs.head_column)
    return None


def filled_in(table: WideTable, accepted: Sequence[Entry]) -> bytes:
    """An `.xlsx` file. A fact that the sheet has already is left alone."""
    header, book = header_of_facts(None, table.head_column), _copy_of(table)
    grids = [
        _Grid(sheet, book[sheet.name] if sheet.name else book.worksheets[0], table.head_column)
        for sheet in table.sheets
        if has_own_header(sheet, header)
    ]
    for fact in accepted:
        if not any(grid.has(fact) for grid in grids):
            max(grids, key=lambda grid: grid.fit(fact)).fill(fact)
    return bytes_of(book)


def _copy_of(table: WideTable) -> openpyxl.Workbook:
    """An `.xlsx` file keeps its formats and formulas. Any other becomes cells of text."""
    if table.path.suffix.lower() in (".xlsx", ".xlsm"):
        try:
            return openpyxl.load_workbook(table.path, rich_text=True)
        except (BadZipFile, OSError, LookupError, TypeError, ValueError) as error:
            fix = "Save it again as .xlsx, or as CSV"
            raise InputError(f"the workbook cannot be copied ({error})", fix, source=table.path) from error
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for sheet in table.sheets:
        copy = book.create_sheet(sheet.name or None)
        for line, column, text in sheet.cells.iter_rows():
            put_text(copy.cell(line + _shift_of(sheet), column + 1), text)
    return book


def _shift_of(sheet: Sheet) -> int:
    """The names of a data frame's columns are its line 0."""
    return int(sheet.top[0][0] == 0) if sheet.top else 0


class _Grid:
    """A sheet as it was read, and its copy to write in. Places count from 1, as in the copy."""

    def __init__(self, sheet: Sheet, copy: Any, head_column: str) -> None:
        header = header_of_facts(None, head_column)
        line, titles = sheet.row_of(header) or (0, [])
        cells = sheet.cells.with_columns(pl.col("line") + _shift_of(sheet), pl.col("column") + 1)
        self._copy, self._title_row = copy, line + _shift_of(sheet)
        self._head_column = (header.places_in(titles)[0] or 0) + 1
        self._texts = {(row, column): text for row, column, text in cells.iter_rows()}
        self._n_rows, self._n_columns = cells.select(pl.col("line", "column").max()).row(0)
        self._columns = {relation_code(title): at for at, title in reversed([*enumerate(titles, 1)])}
        self._rows: dict[str, list[int]] = {}
        for (row, column), text in self._texts.items():
            if column == self._head_column and row > self._title_row:
                self._rows.setdefault(id_key(text), []).append(row)

    def fit(self, fact: Entry) -> tuple[bool, bool]:
        return relation_code(fact.relation) in self._columns, id_key(fact.head) in self._rows

    def has(self, fact: Entry) -> bool:
        column = self._columns.get(relation_code(fact.relation), 0)
        cells = (self._texts.get((row, column), "") for row in self._rows.get(id_key(fact.head), []))
        return any(id_key(fact.tail) in map(id_key, re.split(r"[;\r\n]", cell)) for cell in cells)

    def fill(self, fact: Entry) -> None:
        if (column := self._columns.get(relation_code(fact.relation))) is None:
            column = self._columns[relation_code(fact.relation)] = self._n_columns = self._n_columns + 1
            self._write(self._title_row, column, fact.relation)
        rows = self._rows.setdefault(id_key(fact.head), [])
        if (row := next((row for row in rows if self._is_open(row, column)), None)) is None:
            row = self._n_rows = self._first_free_row(column)
            rows.append(row)
            self._write(row, self._head_column, fact.head)
        earlier = self._texts.get((row, column), "")
        cell = self._write(row, column, fact.tail if earlier in ("", *GAPS) else f"{earlier}; {fact.tail}")
        if fact.evidence:
            note = printable(f"{fact.tail_name}: {fact.evidence} ({fact.document})")
            cell.comment = Comment(
                f"{cell.comment.text}\n\n{note}" if cell.comment else note, "factsift", 160, 420
            )

    def _is_open(self, row: int, column: int) -> bool:
        """A formula or a merged cell is not written over. Its fact gets a row of its own."""
        cell = self._copy.cell(row, column)
        return cell.data_type != "f" and cell.coordinate not in self._copy.merged_cells

    def _first_free_row(self, column: int) -> int:
        """A formula that shows nothing is not among the cells that were read."""
        row = self._n_rows + 1
        while not (self._is_open(row, column) and self._is_open(row, self._head_column)):
            row += 1
        return row

    def _write(self, row: int, column: int, text: str) -> Any:
        self._texts[row, column] = text
        put_text(cell := self._copy.cell(row, column), text)
        cell.fill = _MARK
        return cell
