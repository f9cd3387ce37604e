"""The values of a JSON file one at a time: JSON lines, indented objects, or the items of one big array."""

import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from factsift.formats.items import TOO_DEEP, Origin, parse_json_line
from factsift.formats.lines import MAX_LINE, NAME_THE_ENCODING, decode_lines, open_text, opening_of

_JSON = re.compile(r'(\[\s*)?\{\s*"(\\.|[^"\\])*"\s*:')
_SPREAD = re.compile(r"\[|[^\r\n]*[{\[,][ \t]*[\r\n]")
_GAP = re.compile(r"[\s,]*")
_CHUNK = 1 << 18
_LONGEST_CUT = 12  # a number, a word such as `false` or an escape that the end of a chunk can spoil


def looks_like_json(opening: str) -> bool:
    return bool(_JSON.match(opening))


def is_indented(opening: str) -> bool:
    """Whether the values are not one to a line."""
    return bool(_SPREAD.match(opening))


def read_json_values(stream: io.BufferedReader, path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    """Each value, with the line on which it starts."""
    if is_indented(opening_of(stream, encoding)):
        with open_text(stream, path, encoding) as text:
            yield from _Scanner(text, Origin(path)).values()
    else:
        yield from read_json_lines(stream, path, encoding)


def read_json_lines(
    stream: io.BufferedReader, path: Path, encoding: str, first_line: int = 1
) -> Iterator[tuple[int, Any]]:
    origin = Origin(path)
    for number, line in enumerate(decode_lines(stream, path, encoding, first_line=first_line), first_line):
        if not line.isspace():
            # Files that were joined have a byte-order mark in their midst.
            yield number, parse_json_line(line.removeprefix("\ufeff"), origin, number)


class _Scanner:
    """Hands `json` one value at a time, since an array can be gigabytes on a single line."""

    def __init__(self, text: io.TextIOWrapper, origin: Origin) -> None:
        self._text, self._origin = text, origin
        self._decode = json.JSONDecoder(strict=False).raw_decode
        self._buffer, self._at, self._line = "", 0, 1

    def values(self) -> Iterator[tuple[int, Any]]:
        in_array = False
        while first := self._peek():
            if first == "[]"[in_array]:
                in_array = not in_array
                self._move_to(self._at + 1)
            else:
                yield self._line, self._value()
        if in_array:
            raise self._origin.error("the JSON array is cut off", "Copy the whole file again", self._line)

    def _peek(self) -> str:
        while True:
            self._move_to(_GAP.match(self._buffer, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def _value(self) -> Any:
        while True:
            line = self._line
            try:
                value, end = self._decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                line += self._buffer.count("\n", self._at, error.pos)
                is_cut = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < _LONGEST_CUT
                if is_cut and self._read_more():
                    continue
                reason = error.msg.removesuffix(" at").removesuffix(" starting")
            except ValueError, RecursionError:
                reason = TOO_DEEP
            else:
                self._move_to(end)
                return value
            raise self._origin.error(f"this is not valid JSON ({reason})", "Write it again", line)

    def _move_to(self, at: int) -> None:
        self._line += self._buffer.count("\n", self._at, at)
        self._at = at

    def _read_more(self) -> bool:
        size = len(self._buffer) - self._at
        if size > MAX_LINE:
            raise self._origin.error(
                f"the record has more than {MAX_LINE:,} characters", "Split it", self._line
            )
        more = self._text.read(min(max(_CHUNK, size), MAX_LINE + 1 - size))  # doubling keeps this linear
        if "\0" in more:
            raise self._origin.error("found a NUL character, so the encoding is wrong", NAME_THE_ENCODING)
        self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
