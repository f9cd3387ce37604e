"""What the cells of an .xlsx file show, where that is not their value: number formats and merged cells."""

import re
import zipfile
from collections.abc import Callable, Container
from typing import Any

import numpy as np
import polars as pl
lazy from lxml import etree  # type: ignore[import-untyped]

from factsift.core.arrays import Array
from factsift.formats.tables.number_formats import BUILT_IN, shown_by
from factsift.formats.tables.sheet_sizes import column_number, xlsx_cells

_STYLE = re.compile(rb"""\ss\s*=\s*["'](\d+)""")
_NO_NUMBER = re.compile(rb"""\st\s*=\s*["'][^nd]""")
_MERGED = re.compile(rb"""<(?:\w+:)?mergeCell\s+ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")


class Appearance:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        links = {link.get("Id"): link.get("Target") for link in self._all("xl/_rels/workbook.xml.rels", "*")}
        self._parts = {
            sheet.get("name"): links.get(value) or ""
            for sheet in self._all("xl/workbook.xml", "{*}sheets/*")
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        own = self._all("xl/styles.xml", "{*}numFmts/*")
        codes = BUILT_IN | {each.get("numFmtId"): each.get("formatCode", "") for each in own}
        styles = enumerate(self._all("xl/styles.xml", "{*}cellXfs/*"))
        self._formats: dict[int, Callable[[str], str]] = {
            number: show
            for number, style in styles
            if (show := shown_by(codes.get(style.get("numFmtId"), "")))
        }

    def shown(self, name: str, values: pl.DataFrame, first_column: int) -> pl.DataFrame:
        """`values` are those of a sheet from its first row, and from `first_column`, which counts from 1."""
        target = self._parts.get(name, "")
        sheet = self._read(target[1:] if target.startswith("/") else f"xl/{target}")
        columns = dict(enumerate(values.get_columns(), first_column))
        formatted: dict[int, list[tuple[int, Callable[[str], str]]]] = {}
        for row, column, attributes in xlsx_cells(sheet) if self._formats else ():
            show = (style := _STYLE.search(attributes)) and self._formats.get(int(style[1]))
            if show and column in columns and 0 < row <= len(values) and not _NO_NUMBER.search(attributes):
                formatted.setdefault(column, []).append((row - 1, show))
        for column, cells in formatted.items():
            texts = columns[column].to_list()
            for row, show in cells:
                texts[row] = texts[row] and show(texts[row])
            columns[column] = pl.Series(columns[column].name, texts, pl.String)
        sources = _merged_rows(sheet, columns, len(values))
        return pl.DataFrame(
            [own.gather(sources[at]) if at in sources else own for at, own in columns.items()]
        )

    def _read(self, part: str) -> bytes:
        return self._archive.read(part) if part in self._archive.namelist() else b""

    def _all(self, part: str, path: str) -> list[Any]:
        content = self._read(part)
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False)) if content else None
        return [] if root is None else root.findall(path)


def _merged_rows(sheet: bytes, columns: Container[int], n_rows: int) -> dict[int, Array]:
    """A cell that spans several rows is in each. For the columns that have such, the row that each shows."""
    sources: dict[int, Array] = {}
    spans = (
        (column_number(letters), int(first), int(last)) for letters, first, last in _MERGED.findall(sheet)
    )
    reached = (0, 0)
    for column, first, last in sorted(spans):
        if column in columns and 0 < first < last and (column, first) > reached:  # overlaps are invalid
            if column not in sources:
                sources[column] = np.arange(n_rows)
            sources[column][first:last], reached = first - 1, (column, last)
    return sources
