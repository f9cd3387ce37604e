"""The sheets of a spreadsheet: .xlsx, .xls or .ods."""

import io
import re
import zipfile
import zlib
from pathlib import Path

import polars as pl
lazy import fastexcel

from factsift.errors import InputError
from factsift.formats.files import OLD_OFFICE, ZIP, refuse_bomb

WORKBOOKS = (ZIP, OLD_OFFICE)
MAX_CELLS = 100_000_000
"""The reader makes room for every cell up to the last filled row and column."""

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def read_sheets(stream: io.BufferedReader, path: Path) -> dict[str, pl.DataFrame]:
    """Each sheet that has cells, as text, from its first row."""
    content = stream.read()
    try:
        if content.startswith(ZIP):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                refuse_bomb(len(content), sum(member.file_size for member in archive.infolist()), path)
                for name in archive.namelist():
                    if name.startswith("xl/worksheets/"):
                        _refuse_vast(archive.read(name), path)
        book = fastexcel.read_excel(content)
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
    ) as error:
        raise InputError(
            "this is a damaged spreadsheet, or an archive or Office file that is no .xlsx, .xls or .ods",
            "Save the table as .xlsx or CSV",
            source=path,
        ) from error
    return {name: sheet for name, sheet in sheets.items() if not sheet.is_empty()}


def _refuse_vast(sheet: bytes, path: Path) -> None:
    n_rows, last_column = 0, b"A"
    for cell in _FILLED_CELL.finditer(sheet):
        n_rows = max(n_rows, int(cell[2]))
        if (len(cell[1]), cell[1]) > (len(last_column), last_column):
            last_column = cell[1]
    n_columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last_column[::-1]))
    if n_rows * n_columns > MAX_CELLS:
        problem = f"a sheet reaches to {last_column.decode()}{n_rows}, which is more than {MAX_CELLS:,} cells"
        raise InputError(problem, "Delete the stray cells, or save the table as CSV", source=path)
