"""An open file as text, so that a wrong encoding or an endless line becomes one `InputError`."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from factsift.core.errors import InputError
from factsift.formats.files import open_bytes

MAX_LINE = 50_000_000
"""The most characters that a line or a record may have."""

NAME_THE_ENCODING = "Save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16"


def opening_of(stream: io.BufferedReader, encoding: str) -> str:
    """The first characters that are no spaces, for telling the format. The stream stays where it is."""
    with _as_text(io.BytesIO(stream.peek()[:16_384]), encoding, errors="replace") as text:
        try:
            return text.read().lstrip()
        except UnicodeError:  # UTF-16 with no byte-order mark, which reading will explain
            return ""


@contextmanager
def open_text(
    stream: io.BufferedReader, path: Path, encoding: str, fix: str = NAME_THE_ENCODING
) -> Iterator[io.TextIOWrapper]:
    """An open file as text, with its own line endings."""
    try:
        with _as_text(stream, encoding) as text:
            yield text
    except UnicodeError as error:
        problem = f"the encoding is not {encoding}, or this is not a text file"
        raise InputError(problem, fix, source=path) from error


@contextmanager
def _as_text(stream: Any, encoding: str, errors: str = "strict") -> Iterator[io.TextIOWrapper]:
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        text = io.TextIOWrapper(stream, codec, errors, newline="")
    except LookupError as error:
        raise InputError(
            f"there is no text encoding {encoding!r}",
            "Give --encoding a name such as utf-8, cp1252 or utf-16",
        ) from error
    try:
        yield text
    finally:
        if not stream.closed:
            text.detach()  # or it would close the caller's stream


def decode_lines(
    stream: io.BufferedReader, path: Path, encoding: str, fix: str = NAME_THE_ENCODING, first_line: int = 1
) -> Iterator[str]:
    """The lines of an open file, each with its own line ending. `fix` is the advice on a wrong encoding."""
    with open_text(stream, path, encoding, fix) as text:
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
