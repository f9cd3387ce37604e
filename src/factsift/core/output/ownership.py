"""Which files factsift may replace.

Beside each file that it writes, factsift leaves the file's digest in a hidden folder. A file with no digest
there, or with other content since, belongs to the user. A run also lists its digests in a visible
file, since a copy such as `cp -r results/* copy/` leaves the hidden folder behind.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from factsift.core.errors import InputError, OutputError
from factsift.core.paths import is_remote

HIDDEN = ".factsift"
CHECKSUMS = "factsift.sha256"
_CHECKSUM_LINE = re.compile(r"^([0-9a-f]{64})  (.+)$", re.MULTILINE)  # as sha256sum writes it


def unused_name(target: Path) -> str:
    """A name for a file that the user is meant to change: `target`'s, or else that with -2, -3 and so on.

    One that they have left as it was is used again.
    """
    siblings = target.parent.glob(f"{target.stem}*{target.suffix}")
    taken = {file.name: file for file in siblings}
    names = [target.name, *(f"{target.stem}-{n}{target.suffix}" for n in range(2, len(taken) + 2))]
    unchanged = (
        name for name in names if name in taken and taken[name].is_file() and written_by_factsift(taken[name])
    )
    return next(unchanged, None) or next(name for name in names if name not in taken)


def written_by_factsift(path: Path) -> bool:
    """Whether the file is as factsift wrote it."""
    digests = _known_digests(path)
    with reading(path):
        return bool(digests) and digest_of(path) in digests


@contextmanager
def reading(file: Path) -> Iterator[None]:
    """Name the file and the cause, should it prove unreadable."""
    try:
        yield
    except OSError as error:
        fix = "Check its permissions and those of its folder"
        raise InputError(f"cannot be read: {error.strerror or error}", fix, source=file) from error


def write_checksums(stage: Path, folder: Path, changes: Mapping[str, str | None]) -> None:
    """List the files that will be directly in `folder` after `changes`. Subfolders keep their receipts."""
    kept = {name: digest for name, digest in _read_checksums(folder).items() if (folder / name).is_file()}
    digests = {**kept, **changes}
    lines = [f"{digest}  {name}\n" for name, digest in sorted(digests.items()) if digest and "/" not in name]
    (stage / CHECKSUMS).write_bytes("".join(lines).encode(errors="surrogateescape"))


def add_receipt(target: Path, digest: str) -> None:
    """Earlier digests stay valid, so that a kill before the move does not disown the earlier file."""
    receipt = _receipt(target)
    if not (is_remote(receipt) and receipt.drive):  # a bucket has no folders, and this would try to make it
        receipt.parent.mkdir(parents=True, exist_ok=True)
    if is_remote(receipt):  # few stores can append
        receipt.write_text(f"{receipt.read_text() if receipt.is_file() else ''}{digest}\n")
    else:
        with receipt.open("a") as lines:
            print(digest, file=lines)


def protect_user_file(target: Path) -> None:
    if target.is_dir():
        raise OutputError(f"{target} is a folder, and a file is to be written there. Choose another name.")
    if not target.exists() or (target.is_file() and not target.stat().st_size):
        return
    if not _known_digests(target):
        raise OutputError(f"{target} exists and factsift did not write it. Move it, or choose another place.")
    if not written_by_factsift(target):
        raise OutputError(f"{target} was changed after factsift wrote it. Move it, or choose another place.")


def _known_digests(path: Path) -> list[str]:
    digests, listed = _text_of(_receipt(path)).split(), _read_checksums(path.parent)
    if path.name in listed:
        digests.append(listed[path.name])
    elif path.name == CHECKSUMS and listed and not _CHECKSUM_LINE.sub("", _text_of(path)).strip():
        digests.append(digest_of(path))  # it cannot list itself, so it is known by holding nothing else
    return digests


def _read_checksums(folder: Path) -> dict[str, str]:
    return {name: digest for digest, name in _CHECKSUM_LINE.findall(_text_of(folder / CHECKSUMS))}


def _text_of(file: Path) -> str:
    """Empty if there is no such file. `is_file` would say the same of one that is only unreadable."""
    with reading(file):
        try:
            return file.read_bytes().decode(errors="surrogateescape")
        except FileNotFoundError, NotADirectoryError:
            return ""


def _receipt(target: Path) -> Path:
    return target.parent / HIDDEN / f"{target.name}.sha256"


def digest_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
