"""Which files factsift may replace.

Beside each file that it writes, factsift leaves the file's digest in a hidden folder. A file with no digest
there, or with other content since, belongs to the user.
"""

import hashlib
from pathlib import Path

from factsift.errors import OutputError
from factsift.paths import is_remote

HIDDEN = ".factsift"


def spare_name(target: Path) -> str:
    """A name for a file that the user is meant to change: `target`'s, or else that with -2, -3 and so on.

    One that they have left as it was is used again.
    """
    siblings = target.parent.glob(f"{target.stem}*{target.suffix}")
    taken = {file.name: file for file in siblings}
    names = [target.name, *(f"{target.stem}-{n}{target.suffix}" for n in range(2, len(taken) + 2))]
    unchanged = (name for name in names if name in taken and taken[name].is_file() and is_own(taken[name]))
    return next(unchanged, None) or next(name for name in names if name not in taken)


def is_own(path: Path) -> bool:
    """Whether the file is as factsift wrote it."""
    return _receipt(path).is_file() and digest_of(path) in _receipt(path).read_text().split()


def add_receipt(target: Path, digest: str) -> None:
    """Earlier digests stay valid, so that a kill before the move does not disown the earlier file."""
    receipt = _receipt(target)
    receipt.parent.mkdir(parents=True, exist_ok=True)
    if is_remote(receipt):  # few stores can append
        receipt.write_text(f"{receipt.read_text() if receipt.is_file() else ''}{digest}\n")
    else:
        with receipt.open("a") as lines:
            print(digest, file=lines)


def refuse_foreign(target: Path) -> None:
    if target.is_dir():
        raise OutputError(f"{target} is a folder, and a file is to be written there. Choose another name.")
    if not target.exists() or (target.is_file() and not target.stat().st_size):
        return
    if not _receipt(target).is_file():
        raise OutputError(f"{target} exists and factsift did not write it. Move it, or choose another place.")
    if not is_own(target):
        raise OutputError(f"{target} was changed after factsift wrote it. Move it, or choose another place.")


def _receipt(target: Path) -> Path:
    return target.parent / HIDDEN / f"{target.name}.sha256"


def digest_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
