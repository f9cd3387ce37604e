"""Paths on this machine, and addresses such as `s3://bucket/corpus`, which go through fsspec."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeGuard, cast

lazy from fsspec.registry import known_implementations
lazy from upath import UPath

from factsift.core.errors import InputError, unreadable


class DataFrame(Protocol):
    """Of polars, pandas or Arrow."""

    @property
    def columns(self) -> Any: ...


Source = str | os.PathLike[str] | Iterable[Any] | DataFrame
"""What a verb reads: a file or folder, or the items themselves."""

_ADDRESS = re.compile(r"[a-z][a-z0-9+]+://[^\n]*")


def is_path(source: Any) -> TypeGuard[str | Path]:
    upath = sys.modules.get("upath")
    return isinstance(source, str | os.PathLike) or (upath is not None and isinstance(source, upath.UPath))


def is_remote(path: str | os.PathLike[str]) -> bool:
    return bool(_ADDRESS.fullmatch(path)) if isinstance(path, str) else not isinstance(path, os.PathLike)


def as_path(source: str | os.PathLike[str]) -> Path:
    """An address gives a `UPath`, which has the methods of a `Path`."""
    if not is_remote(source):
        return Path(source)
    try:
        path = UPath(source)
        path.fs  # noqa: B018  imports the store's package
    except (ImportError, ValueError) as error:
        fix = "Check the address, and install fsspec's package for that store, such as s3fs or gcsfs"
        raise InputError(f"cannot be opened ({str(error).splitlines()[0]})", fix, source=source) from error
    if isinstance(path, os.PathLike):
        return Path(path)
    path.fs.invalidate_cache()  # fsspec keeps a listing for as long as the process lives
    if path.drive:
        _require_bucket(path)
    return cast(Path, path)


def _require_bucket(path: Any) -> None:
    """Ask the store once, so that it fails here and not in the midst of the work."""
    try:
        with store_errors():
            try:
                path.fs.info(path.path)
            except FileNotFoundError:
                with suppress(PermissionError):  # a user may be allowed only a part of it
                    path.fs.exists(path.drive) or path.fs.ls(path.drive)
    except FileNotFoundError as error:
        fix = "Check the address. factsift makes no buckets"
        raise InputError(f"there is no bucket {path.drive}", fix, source=path) from error
    except OSError as error:
        fix = "Check the address and the store's credentials, such as AWS_ACCESS_KEY_ID or AWS_PROFILE for S3"
        raise InputError(f"the store cannot be used ({error})", fix, source=path) from error


@contextmanager
def store_errors() -> Iterator[None]:
    """Each store's client has errors of its own. They become an `OSError`, which the callers explain."""
    try:
        yield
    except OSError, MemoryError:
        raise
    except Exception as error:
        raise OSError(str(error).partition("\n")[0]) from error


def store_of(path: Path) -> tuple[Any, str]:
    """A remote path's fsspec file system, and its name there."""
    return cast(Any, path).fs, cast(Any, path).path


def is_shared(path: Path) -> bool:
    """Whether another process can open it: not so in memory, or under a protocol that the caller set up."""
    if not is_remote(path):
        return True
    return (protocol := cast(Any, path).protocol) != "memory" and protocol in known_implementations


def stamp_of(path: Path) -> tuple[object, ...]:
    """Something that changes whenever the file does, without reading it."""
    if is_remote(path):
        store, name = store_of(path)
        return str(path), store.ukey(name)
    status = path.stat()
    # The time of the last change too, since a copy or an unpacked archive sets the modification time back.
    return str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


def require_index(folder: Path, index: str, kind: str, fix: str) -> None:
    """Stop unless the folder has the file that makes it `kind`, such as "a model"."""
    try:
        (folder / index).stat()
    except PermissionError as error:
        raise unreadable(error) from error
    except OSError as error:
        problem = f"this is not {kind}: it has no {index}" if folder.exists() else "there is no such folder"
        raise InputError(problem, fix, source=folder) from error


def stamps_in(name: str | None) -> list[tuple[object, ...]]:
    """Those of a pretrained model's files, if its name is that of a folder."""
    files = sorted(Path(name).expanduser().rglob("*")) if name else []
    return [stamp_of(file) for file in files if file.is_file()]


@contextmanager
def local_folder(folder: Path) -> Iterator[Path]:
    """The folder itself, or a passing copy of a remote one's files, for readers that map them."""
    if not is_remote(folder):
        yield folder
        return
    with TemporaryDirectory(prefix="factsift-", ignore_cleanup_errors=True) as copy:
        for file in folder.iterdir() if folder.is_dir() else ():
            if file.is_file():
                store, name = store_of(file)
                with store_errors():
                    store.get_file(name, str(Path(copy, file.name)))
        try:
            yield Path(copy)
        except InputError as error:
            error.args = (str(error).replace(copy, str(folder)),)
            raise


def without_folder(name: str) -> str:
    """A pretrained model's name as outputs record it: of a local folder, only the last part."""
    folder = Path(name).expanduser()
    return folder.resolve().name if folder.is_dir() else name
