"""The sheets of a spreadsheet: .xlsx, .xls or .ods."""

import io
import zipfile
from pathlib import Path

import polars as pl

from factsift.errors import InputError
from factsift.formats.files import OLD_OFFICE, ZIP, refuse_bomb

WORKBOOKS = (ZIP, OLD_OFFICE)


def read_sheets(stream: io.BufferedReader, path: Path) -> dict[str, pl.DataFrame]:
    """Each sheet that has cells, as text, from its first row."""
    import fastexcel

    content = stream.read()
    try:
        if content.startswith(ZIP):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                refuse_bomb(len(content), sum(member.file_size for member in archive.infolist()), path)
        book = fastexcel.read_excel(content)
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
        }
    except (fastexcel.FastExcelError, zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(
            "this is a damaged spreadsheet, or an archive or Office file that is no .xlsx, .xls or .ods",
            "Save the table as .xlsx or CSV",
            source=path,
        ) from error
    return {name: sheet for name, sheet in sheets.items() if not sheet.is_empty()}
