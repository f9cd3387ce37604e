"""The sheets of a spreadsheet: .xlsx, .xls or .ods."""

import io
import zipfile
import zlib
from pathlib import Path

import polars as pl
lazy import fastexcel

from factsift.core.errors import InputError
from factsift.formats.confinement import confined
from factsift.formats.files import OLD_OFFICE, ZIP, limit_unpacking
from factsift.formats.tables.appearance import Appearance
from factsift.formats.tables.sheet_sizes import SheetSize, sheet_sizes

WORKBOOKS = (ZIP, OLD_OFFICE)
MAX_CELLS, FREE_CELLS, MAX_CELLS_PER_FILLED = 100_000_000, 4_000_000, 50
"""The reader takes about 50 bytes for every cell up to the last filled row and column, even an empty one.
So beyond `FREE_CELLS`, a workbook must have filled cells to show for them.
"""

_XLSB_INDEX = "xl/workbook.bin"
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"  # how the reader writes a date cell


def read_workbook(stream: io.BufferedReader, path: Path) -> dict[str, pl.DataFrame]:
    """Each sheet that has cells, as text, from its first row."""
    content = stream.read()
    try:
        if content.startswith(ZIP):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                limit_unpacking(len(content), sum(member.file_size for member in archive.infolist()), path)
                _refuse_vast(list(sheet_sizes(archive)), path)
                if _XLSB_INDEX not in archive.namelist():
                    appearance = Appearance(archive)
                    return {name: appearance.shown(name, *sheet) for name, sheet in _values(content).items()}
        # How far the cells of a binary workbook reach is not known until there is room for them.
        return {name: values for name, (values, _) in confined(_values, content, path).items()}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, SyntaxError, ValueError) as error:
        raise InputError(
            "this is a damaged spreadsheet, one with a password, or a file that is no .xlsx, .xls or .ods",
            "Save the table as .xlsx or CSV",
            source=path,
        ) from error


def _values(content: bytes) -> dict[str, tuple[pl.DataFrame, int]]:
    """Those of each sheet, with the number of its first column."""
    try:
        book, found = fastexcel.read_excel(content), {}
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if not (values := sheet.to_polars()).is_empty():
                days = values.with_columns(pl.all().str.replace(_MIDNIGHT, "$1"))
                found[name] = days, sheet.selected_columns[0].absolute_index + 1
    except fastexcel.FastExcelError as error:
        raise ValueError(str(error)) from error
    return found


def _refuse_vast(sizes: list[SheetSize], path: Path) -> None:
    n_cells, n_filled = sum(size.n_cells for size in sizes), sum(size.n_filled for size in sizes)
    if n_cells > min(MAX_CELLS, max(FREE_CELLS, MAX_CELLS_PER_FILLED * n_filled)):
        corner = max(sizes, key=lambda size: size.n_cells).corner
        problem = (
            f"a sheet reaches to {corner}, so the workbook spans {n_cells:,} cells, with {n_filled:,} filled"
        )
        raise InputError(problem, "Delete the stray cells, or save the table as CSV", source=path)
