"""Where sentence records come from: lines, JSON lines, a JSON array, Parquet, a list or a data frame."""

import ast
import shutil
import warnings
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from factsift.core.errors import InputError
from factsift.core.paths import as_path, is_path
from factsift.core.tally import Tally
from factsift.formats.files import open_bytes
from factsift.formats.items import Origin, as_text, items_of, parse_json_line
from factsift.formats.json_values import read_json_values
from factsift.formats.lines import opening_of, read_lines
from factsift.formats.parquet import is_parquet, read_parquet

_OPENING = 20


class Source:
    """A layout reads either `lines` or `objects`. Both can be read again, and number what they give."""

    def __init__(self, given: Any, encoding: str) -> None:
        self.encoding, self.tally = encoding, Tally()
        self.path: Path | None = None
        self.items: list[Any] = []  # those of a list, a data frame or a Parquet file
        self.opening: list[str] = []  # the first lines that are not blank, if a record is a line or more
        if is_path(given):
            self._open(as_path(given))
        else:
            self.origin = Origin("the records")
            self.items = list(items_of(given, self.origin))
        if not self.opening and next(self._values(), None) is None:
            raise self.origin.error("there are no records: it is empty", "Give labelled sentences")

    def _open(self, path: Path) -> None:
        self.path = self._copied(path) if path.is_fifo() else path
        with open_bytes(self.path) as stream:
            if is_parquet(stream):
                batches = read_parquet(stream, Origin(path))
                self.items = [row for batch in batches for row in batch.iter_rows(named=True)]
            first_line = (opening_of(stream, self.encoding).splitlines() or [""])[0] if not self.items else ""
        # The items of an array may all be on one line, so they go by their place.
        by_place = self.items or first_line.startswith("[") or first_line.rstrip() == "{"
        self.origin = Origin(str(path) if by_place else path)
        if not by_place:
            self.opening = [line for _, line in islice(self._lines(self.path), _OPENING)]

    def _copied(self, pipe: Path) -> Path:
        """A pipe can be read only once. The copy lasts as long as this object."""
        self._folder = TemporaryDirectory(prefix="factsift-")
        with open_bytes(pipe) as stream, Path(self._folder.name, pipe.name).open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return Path(copy.name)

    @cached_property
    def keys(self) -> set[Any]:
        """Those of the first object, if there are objects."""
        if self.opening and not self.opening[0].lstrip().startswith("{"):
            return set()
        _, first = next(self._values())
        return set(first) if isinstance(first, Mapping) else set()

    def lines(self) -> Iterator[tuple[int, str]]:
        if not (self.path and self.opening):
            raise self.origin.error("this layout is lines of text, and these are objects", "Check --format")
        return self._lines(self.path)

    def _lines(self, path: Path) -> Iterator[tuple[int, str]]:
        # Files that were joined have a byte-order mark in their midst.
        lines = (line.removeprefix("\ufeff") for line in read_lines(path, self.encoding))
        return (item for item in enumerate(lines, 1) if item[1].strip())

    def objects(self, example: str, *keys: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
        for number, value in self._values():
            yield number, self.checked(value, number, example, *keys)

    def checked(self, value: Any, number: int, example: str, *keys: str) -> Mapping[str, Any]:
        """`value`, if it is an object with something under each key."""
        if not isinstance(value, Mapping):
            raise self.malformed(f"found a {type(value).__name__} in place of an object", example, number)
        for key in keys:
            if (field := value.get(key)) is None or (isinstance(field, str | float) and not text_of(field)):
                raise self.malformed(f'the record has no "{key}"', example, number)
        return value

    def malformed(self, problem: str, example: str, number: int) -> InputError:
        return self.origin.error(problem, f"A record looks like {example}", number)

    def _values(self) -> Iterator[tuple[int, Any]]:
        if self.items or self.path is None:
            yield from enumerate(self.items, 1)
        elif self.opening:
            yield from ((number, self._parse(line, number)) for number, line in self.lines())
        else:
            with open_bytes(self.path) as stream:
                yield from enumerate(
                    (value for _, value in read_json_values(stream, self.path, self.encoding)), 1
                )

    def _parse(self, line: str, number: int) -> Any:
        try:
            return parse_json_line(line, self.origin, number)
        except InputError as not_json:
            try:
                with warnings.catch_warnings(action="ignore"):
                    return ast.literal_eval(line.strip())
            except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
                raise not_json from None


def text_of(value: Any) -> str:
    return as_text(value).strip()
