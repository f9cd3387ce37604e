"""Where sentence records come from: lines, JSON lines, a JSON array, Parquet, a list or a data frame."""

import ast
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from factsift.errors import InputError
from factsift.formats.files import is_path, read_lines
from factsift.formats.items import Origin, as_text, items_of, parse_json_line
from factsift.records import Tally

_OPENING = 20


class Source:
    """A layout reads either `lines` or `objects`. Both can be read again, and number what they give."""

    def __init__(self, given: Any, encoding: str) -> None:
        self.encoding, self.tally = encoding, Tally()
        self.path = Path(given) if is_path(given) else None
        self.origin = Origin(self.path or "the records")
        self.opening: list[str] = []  # the first lines that are not blank
        self.items: Sequence[Any] | None = None  # the objects, unless each has a line of its own
        if self.path is None:
            self.items = list(items_of(given, self.origin))
        else:
            with closing(self.lines()) as lines:
                self.opening = [line for _, line in islice(lines, _OPENING)]
            if self.opening and self.opening[0].lstrip().startswith("["):
                self.items = parse_json_line("".join(read_lines(self.path, encoding)), self.origin, 1)
                self.origin = Origin(str(self.path))
        if not (self.opening if self.items is None else self.items):
            raise self.origin.error("there are no records: it is empty", "Give labelled sentences")

    @cached_property
    def keys(self) -> set[str]:
        """Those of the first object, if there are objects."""
        if self.items is None and not self.opening[0].lstrip().startswith("{"):
            return set()
        first = next(iter(self._parsed()))[1]
        return set(first) if isinstance(first, Mapping) else set()

    def lines(self) -> Any:
        if self.path is None or self.items is not None:
            raise self.origin.error("this layout is lines of text, and these are objects", "Check --format")
        return (item for item in enumerate(read_lines(self.path, self.encoding), 1) if not item[1].isspace())

    def objects(self, example: str, *keys: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
        for number, value in self._parsed():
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

    def _parsed(self) -> Iterable[tuple[int, Any]]:
        if self.items is not None:
            return enumerate(self.items, 1)
        return ((number, self._parse(line, number)) for number, line in self.lines())

    def _parse(self, line: str, number: int) -> Any:
        try:
            return parse_json_line(line, self.origin, number)
        except InputError as not_json:
            try:
                with warnings.catch_warnings(action="ignore"):
                    return ast.literal_eval(line.strip())
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                raise not_json from None


def text_of(value: Any) -> str:
    return as_text(value).strip()
