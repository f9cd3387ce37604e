"""What the readers share: the items of a list or data frame, JSON lines, and saying where an item is."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import polars as pl

from factsift.core.errors import InputError

TOO_DEEP = "nested too deeply, or a number is too long"

_ROOM = 1 << 40
_decode = json.JSONDecoder(strict=False).decode  # `json.loads` would make a decoder for each line
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Origin:
    """Where items come from: a file, or a list or data frame known by its role, such as "the facts"."""

    source: Path | str
    sheet: str = ""  # in a workbook that has several

    def place(self, number: int) -> str:
        """Lines of a file and items of a list both count from 1."""
        if isinstance(self.source, str):
            return f"item {number}"
        return f"{self._with_sheet(self.source.name)}, line {number}"

    def error(
        self, problem: str, fix: str, number: int | None = None, *, kind: type[InputError] = InputError
    ) -> InputError:
        if not isinstance(self.source, str) or number is None:
            return kind(problem, fix, source=self._with_sheet(self.source), line=number)
        return kind(problem, fix, source=f"{self.source}, {self.place(number)}")

    def _with_sheet(self, file: Path | str) -> Path | str:
        return f"{file}, sheet {self.sheet}" if self.sheet else file


@dataclass(frozen=True)
class JoinedOrigin(Origin):
    """That of several tables in one. The numbers of each part's items count from `start_of` it."""

    parts: tuple[Origin, ...] = ()

    def start_of(self, part: int) -> int:
        return part * _ROOM

    def place(self, number: int) -> str:
        return self.parts[number // _ROOM].place(number % _ROOM)

    def error(
        self, problem: str, fix: str, number: int | None = None, *, kind: type[InputError] = InputError
    ) -> InputError:
        part, own = divmod(number or 0, _ROOM)
        return self.parts[part].error(problem, fix, own or None, kind=kind)


def items_of(source: Any, origin: Origin) -> Iterable[Any]:
    """The items of a list, or the rows of a polars, pandas or Arrow table as dicts."""
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        return source.iter_rows(named=True)
    if hasattr(source, "itertuples"):
        return list(source.astype(object).where(source.notna(), None).to_dict("records"))
    if hasattr(source, "to_pylist"):
        return list(source.to_pylist())
    if isinstance(source, Mapping) and hasattr(source, "column_names"):
        raise origin.error("this dataset has splits", f"Pass one of them: {', '.join(map(str, source))}")
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable):
        raise origin.error(f"cannot read a {type(source).__name__}", "Pass a path, a list or a data frame")
    return source


def as_text(value: Any) -> str:
    """A cell, id or text as a string of the same length that can be written as UTF-8. Missing is ""."""
    if isinstance(value, str):
        try:
            value.encode()  # several times as fast as the search
        except UnicodeEncodeError:
            return _SURROGATE.sub("\ufffd", value)
        return value
    if isinstance(value, bytes):  # how older Parquet writers store text
        return value.decode(errors="backslashreplace")
    if value is None or (isinstance(value, float) and value != value):
        return ""
    # A data frame turns whole numbers into floats as soon as their column has a gap.
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def as_offset(value: Any) -> int | None:
    """A whole number of a size that an offset can have, or None."""
    if type(value) is int:  # most are, and the abstract classes below are slow
        return value if abs(value) < 2**31 else None
    if isinstance(value, str) and value.isdecimal() and len(value) < 10:
        return int(value)
    whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    return int(value) if whole and abs(int(value)) < 2**31 else None


def as_list(value: Any) -> list[Any] | None:
    """A list, tuple or array as a list. None for anything else."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(value) if isinstance(value, list | tuple) else None


def parse_json_line(line: str, origin: Origin, number: int) -> Any:
    try:
        return _decode(line)
    except (ValueError, RecursionError) as error:
        reason = TOO_DEEP
        if isinstance(error, json.JSONDecodeError):
            reason = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        problem = f"this is not valid JSON ({reason}): {line.strip()[:40]!r}"
        raise origin.error(problem, "Put one whole JSON object on each line", number) from error
