"""An open file as text, so that a wrong encoding or an endless line becomes one `InputError`."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from factsift.core.errors import InputError
from factsift.formats.files import open_bytes

MAX_LINE = 50_000_000
"""The most characters that a line or a record may have."""

NAME_THE_ENCODING = "Save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16"

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16's, with which it starts
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def opening_of(stream: io.BufferedReader, encoding: str) -> str:
    """The first characters that are no spaces, for telling the format. The stream stays where it is."""
    start = stream.peek()[:16_384]
    with _as_text(io.BytesIO(start), codec_of(start, encoding), errors="replace") as text:
        try:
            return text.read().lstrip()
        except UnicodeError:  # UTF-16 with no byte-order mark, which reading will explain
            return ""


def codec_of(start: bytes, encoding: str) -> str:
    """A byte-order mark at the `start` of a file overrules the encoding that was named."""
    try:
        named = codecs.lookup(encoding).name
        "".encode(named)  # which base64, for one, cannot
    except LookupError as error:
        raise InputError(
            f"there is no text encoding {encoding!r}",
            "Give --encoding a name such as utf-8, cp1252 or utf-16",
        ) from error
    return next((codec for mark, codec in _MARKS.items() if start.startswith(mark)), named)


@contextmanager
def open_text(
    stream: io.BufferedReader,
    path: Path,
    encoding: str,
    fix: str = NAME_THE_ENCODING,
    line_at_hand: Callable[[], int] | None = None,
) -> Iterator[io.TextIOWrapper]:
    """An open file as text, with its own line endings. One who reads it by lines tells the `line_at_hand`."""
    codec = codec_of(stream.peek(), encoding)
    try:
        with _as_text(stream, codec) as text:
            yield text
    except UnicodeError as error:
        line = None
        if line_at_hand and isinstance(error, UnicodeDecodeError):
            # The bytes are decoded a block at a time, ahead of the lines.
            line = line_at_hand() + len((error.object[: error.start] + b".").splitlines()) - 1
        problem = f"the encoding is not {codec.removesuffix('-sig')}, or this is not a text file"
        raise InputError(problem, fix, source=path, line=line) from error


@contextmanager
def _as_text(stream: Any, codec: str, errors: str = "strict") -> Iterator[io.TextIOWrapper]:
    text = io.TextIOWrapper(stream, codec, errors, newline="")
    try:
        yield text
    finally:
        if not stream.closed:
            text.detach()  # or it would close the caller's stream


def decode_lines(
    stream: io.BufferedReader, path: Path, encoding: str, fix: str = NAME_THE_ENCODING, first_line: int = 1
) -> Iterator[str]:
    """The lines of an open file, each with its own line ending. `fix` is the advice on a wrong encoding."""
    number = first_line - 1
    with open_text(stream, path, encoding, fix, lambda: number + 1) as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), first_line):
            if "\0" in line:
                problem = f"found a NUL character, so the encoding is not {encoding} or this is not text"
                raise InputError(problem, fix, source=path, line=number)
            if len(line) > MAX_LINE:
                problem = f"the line has more than {MAX_LINE:,} characters"
                raise InputError(problem, "Split it into shorter lines", source=path, line=number)
            yield line


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    with open_bytes(path) as stream:
        yield from decode_lines(stream, path, encoding)
