"""Opening a user's file, plain or gzipped, so that whatever goes wrong becomes one `InputError`."""

import codecs
import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeGuard

from factsift.errors import InputError

MAX_LINE = 50_000_000
"""The most characters that a line, and so a document, may have."""

_NAME_THE_ENCODING = "Save it as UTF-8, or name its encoding with --encoding, such as cp1252 or utf-16"
_GZIP = b"\x1f\x8b"
_UNREADABLE = {
    b"version https://git-lfs": ("this is a Git LFS pointer, not the data", "Run `git lfs pull` to fetch it"),
    b"%PDF-": ("this is a PDF", "Convert it to text first, for example with pdftotext"),
    b"PK\x03\x04": (
        "this is a zip archive or an Office file such as .xlsx or .docx",
        "Unpack it, or save it as CSV or plain text",
    ),
}


def is_path(source: Any) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike)


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """The file's content, unpacked if it is gzipped. Failures of reads within the block are explained too."""
    try:
        with path.open("rb") as raw:
            packed = raw.peek().startswith(_GZIP)
            stream: Any = io.BufferedReader(gzip.GzipFile(fileobj=raw), 1 << 18) if packed else raw
            start = stream.peek()
            for signature, (problem, fix) in _UNREADABLE.items():
                if start.startswith(signature):
                    raise InputError(problem, fix, source=path)
            yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            "the gzip file is cut off or damaged", "Download or compress it again", source=path
        ) from error
    except FileNotFoundError as error:
        raise InputError("there is no such file or folder", "Check the path", source=path) from error
    except IsADirectoryError as error:
        raise InputError(
            "this is a folder, and a file is needed", "Name a file in it", source=path
        ) from error
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", "Check the path", source=path) from error


def open_output(path: Path) -> Any:
    """A binary file to write, gzipped if its name ends in `.gz`. The same content gives the same bytes."""
    return (
        gzip.GzipFile(path, "wb", compresslevel=6, mtime=0)
        if path.suffix.lower() == ".gz"
        else path.open("wb")
    )


def decode_lines(stream: io.BufferedReader, path: Path, encoding: str) -> Iterator[str]:
    """The lines of an open file, each with its own line ending."""
    try:
        codec = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
        text = io.TextIOWrapper(stream, codec, newline="")
    except LookupError as error:
        raise InputError(
            f"there is no text encoding {encoding!r}",
            "Give --encoding a name such as utf-8, cp1252 or utf-16",
        ) from error
    try:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE + 1), ""), 1):
            if "\0" in line:
                problem = f"found a NUL character, so the encoding is not {encoding} or this is not text"
                raise InputError(problem, _NAME_THE_ENCODING, source=path, line=number)
            if len(line) > MAX_LINE:
                problem = f"the line has more than {MAX_LINE:,} characters"
                raise InputError(problem, "Split it into shorter lines", source=path, line=number)
            yield line
    except UnicodeError as error:
        problem = f"the encoding is not {encoding}, or this is not a text file"
        raise InputError(problem, _NAME_THE_ENCODING, source=path) from error


def read_lines(path: Path, encoding: str, on_read: Callable[[int], None] | None = None) -> Iterator[str]:
    """The lines of a file. Now and then `on_read` is told how many more of its bytes on disk were read."""
    with open_bytes(path) as stream:
        lines = decode_lines(stream, path, encoding)
        if on_read is None or not path.is_file():
            yield from lines
            return
        done = 0
        for number, line in enumerate(lines):
            if number % 64 == 0:
                position = os.lseek(stream.fileno(), 0, os.SEEK_CUR)
                on_read(position - done)
                done = position
            yield line
        on_read(path.stat().st_size - done)
