"""Opening a user's file, plain or compressed, so that whatever goes wrong becomes one `InputError`."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from factsift.core.errors import InputError
from factsift.core.paths import is_remote, store_errors

MAX_RATIO, FREELY_UNPACKED = 500, 10_000_000
"""Beyond so many bytes a file may unpack to only so many times its size. Real text stays far below."""

PDF, ZIP, OLD_OFFICE = b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_BUFFER = 1 << 18
_UNREADABLE = {
    b"version https://git-lfs": ("this is a Git LFS pointer, not the data", "Run `git lfs pull` to fetch it"),
    PDF: ("this is a PDF, which can only be part of a corpus", "Save its content as CSV or plain text"),
    ZIP: (
        "this is a zip archive or an Office file such as .xlsx or .docx",
        "Unpack it, or save it as CSV or plain text",
    ),
    OLD_OFFICE: (
        "this is an old Office file such as .xls or .doc, or one with a password",
        "Save it with no password as .docx, CSV or plain text",
    ),
    b"{\\rtf": ("this is an RTF file", "Save it as .docx or plain text"),
}


class Compression(NamedTuple):
    name: str
    signature: re.Pattern[bytes]
    open: Callable[..., Any]


COMPRESSIONS = {
    ".gz": Compression("gzip", re.compile(rb"\x1f\x8b"), gzip.open),
    ".bz2": Compression("bzip2", re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"), bz2.open),
    ".zst": Compression("zstd", re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"), zstd.open),
    ".xz": Compression("xz", re.compile(rb"\xfd7zXZ\x00"), lzma.open),
}


def limit_unpacking(n_packed: int, n_unpacked: int, path: Path | str, fix: str = "give it unpacked") -> None:
    if n_unpacked > max(FREELY_UNPACKED, MAX_RATIO * n_packed):
        problem = f"the file unpacks to more than {MAX_RATIO} times its size"
        raise InputError(problem, f"If that is as it should be, {fix}", source=path)


class _Unpacked(io.RawIOBase):
    """What a compressed file holds, within the limit."""

    def __init__(self, packed: io.BufferedReader, compression: Compression, path: Path) -> None:
        self._packed, self._name, self._path = packed, compression.name, path
        self._content, self._n_unpacked = compression.open(packed), 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            n_bytes: int = self._content.readinto(buffer)
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            problem = f"the {self._name} file is cut off or damaged"
            raise InputError(problem, "Download or compress it again", source=self._path) from error
        self._n_unpacked += n_bytes
        if self._packed.seekable():
            limit_unpacking(self._packed.tell(), self._n_unpacked, self._path)
        return n_bytes


class _Remote(io.RawIOBase):
    """A file in a store, as a buffered reader needs it."""

    @store_errors()
    def __init__(self, path: Path) -> None:
        self._file = io.BytesIO()  # for `close`, if opening fails
        self._file = path.open("rb")  # type: ignore[assignment]

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.seekable()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    @store_errors()
    def readinto(self, buffer: Any) -> int:
        return self._file.readinto(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


def is_packed(stream: io.BufferedReader) -> bool:
    return isinstance(stream.raw, _Unpacked)


@contextmanager
def open_bytes(path: Path, *, accept: tuple[bytes, ...] = ()) -> Iterator[io.BufferedReader]:
    """The file's content, unpacked if it is compressed. Failures of reads within the block are explained too.

    `accept` has the signatures of those binary formats that the caller can read.
    """
    try:
        raw: Any = io.BufferedReader(_Remote(path), _BUFFER) if is_remote(path) else path.open("rb", _BUFFER)
        with raw:
            packing = next((kind for kind in COMPRESSIONS.values() if kind.signature.match(raw.peek())), None)
            stream: Any = io.BufferedReader(_Unpacked(raw, packing, path), _BUFFER) if packing else raw
            start = stream.peek()
            for signature, (problem, fix) in _UNREADABLE.items():
                if start.startswith(signature) and signature not in accept:
                    raise InputError(problem, fix, source=path)
            if start[257:263] in (b"ustar\0", b"ustar "):
                raise InputError("this is a tar archive", "Unpack it, and give the folder", source=path)
            yield stream
    except FileNotFoundError as error:
        raise InputError("there is no such file or folder", "Check the path", source=path) from error
    except IsADirectoryError as error:
        raise InputError(
            "this is a folder, and a file is needed", "Name a file in it", source=path
        ) from error
    except OSError as error:
        raise InputError(
            f"cannot be read: {error.strerror or error}", "Check the path", source=path
        ) from error


def read_whole(stream: io.BufferedReader, path: Path, limit: int) -> bytes:
    content = io.BytesIO()
    while block := stream.read(1 << 20):
        if content.tell() + len(block) > limit:
            raise InputError(f"the file has more than {limit:,} bytes", "Split it into several", source=path)
        content.write(block)
    return content.getvalue()


def open_output(path: Path) -> Any:
    """A binary file to write, compressed if its name says so. The same content gives the same bytes."""
    suffix = path.suffix.lower()
    if suffix == ".gz":
        return gzip.GzipFile(path, "wb", compresslevel=6, mtime=0)
    return COMPRESSIONS[suffix].open(path, "wb") if suffix in COMPRESSIONS else path.open("wb")
