"""Writing `.xlsx` files in which text stays text."""

import io
from typing import Any

import polars as pl
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

_WIDTH, _EVIDENCE_WIDTH = 18, 90


def printable(text: str) -> str:
    """A workbook is XML, which has no place for control characters."""
    return ILLEGAL_CHARACTERS_RE.sub(" ", text).replace("\ufffe", " ").replace("\uffff", " ")


def put_text(cell: Any, text: str) -> None:
    """Left to itself, openpyxl stores text that starts with `=` as a formula, and `#N/A` as an error."""
    cell.value = printable(text)
    cell.data_type = "s"
    if text.lstrip().startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True  # so that it is still text after the cell is edited


def bytes_of(book: Workbook) -> bytes:
    book.save(content := io.BytesIO())
    return content.getvalue()


def workbook_of(table: pl.DataFrame) -> bytes:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Facts")
    sheet.freeze_panes = "A2"
    for number, name in enumerate(table.columns, 1):
        width = _EVIDENCE_WIDTH if name == "evidence" else _WIDTH
        sheet.column_dimensions[get_column_letter(number)].width = width

    def cell_of(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        put_text(cell := WriteOnlyCell(sheet), value)
        return cell

    titles = list(map(cell_of, table.columns))
    for title in titles:
        title.font = Font(bold=True)
    sheet.append(titles)
    for row in table.iter_rows():
        sheet.append(list(map(cell_of, row)))
    return bytes_of(book)
