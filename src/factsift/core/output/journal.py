"""Replace several files, all or none.

The earlier files are set aside and a journal lists the changes before any is made. Removing the journal
completes them. Until then they can be undone: at once after an error, or by the next command after a kill.
"""

import errno
import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from factsift.core.errors import OutputError
from factsift.core.output.ownership import HIDDEN, digest_of
from factsift.core.paths import is_remote, store_errors, store_of

JOURNAL = "journal.json"
_EARLIER = "earlier"


def replace_files(folder: Path, stage: Path, changes: Mapping[str, str | None], home: Path) -> None:
    """`changes` has the digest of each file that moves in from `stage`, and None for each one to remove."""
    try:
        if len(changes) > 1:  # a single change needs no undoing
            _begin(folder, changes, home)
        for name, digest in changes.items():
            if digest:
                _move(stage / name, folder / name)
            else:
                (folder / name).unlink(missing_ok=True)
        (home / JOURNAL).unlink(missing_ok=True)
    finally:
        undo(folder, home, at_once=True)


def undo(folder: Path, home: Path, *, at_once: bool = False) -> None:
    """Take back the changes of the journal in `home`, if it has one. The caller holds the lock.

    Unless this follows the failure `at_once`, the user may have edited a file meanwhile, and that one stays.
    """
    if (home / JOURNAL).exists():
        try:
            for name, digest in _read_journal(home).items():
                _restore(folder / name, home / _EARLIER / name, digest, at_once)
            (home / JOURNAL).unlink()
        except (OSError, ValueError) as error:
            raise OutputError(
                f"{folder} was left half written, and its earlier files cannot be put back: {error}. "
                f"They are in {home / _EARLIER}. Remove the cause and repeat the command."
            ) from error
    shutil.rmtree(home / _EARLIER, ignore_errors=True)


def _begin(folder: Path, changes: Mapping[str, str | None], home: Path) -> None:
    for name in changes:
        if (folder / name).is_file():
            _keep(folder / name, home / _EARLIER / name)
    draft = home / f"{JOURNAL}.part"
    draft.write_text(json.dumps(changes), "utf-8")
    draft.replace(home / JOURNAL)


def _read_journal(home: Path) -> dict[str, str | None]:
    changes = dict(json.loads((home / JOURNAL).read_bytes()))
    # A folder may come from someone else. Windows paths know both kinds of slash.
    if any(path.anchor or ".." in path.parts for path in map(PureWindowsPath, changes)):
        raise ValueError(f"{JOURNAL} names a file outside the folder")
    return changes


def _restore(target: Path, earlier: Path, written: str | None, at_once: bool) -> None:
    """An earlier file stays where it was set aside, so that a second kill loses nothing."""
    found = digest_of(target) if target.is_file() else None
    if found == (digest_of(earlier) if earlier.is_file() else None):
        return
    if not at_once and found not in (written, None):
        return
    if earlier.is_file():
        _keep(earlier, copy := earlier.with_name(f"{earlier.name}.part"))
        _move(copy, target)
    else:
        target.unlink()


def _keep(file: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.unlink(missing_ok=True)
    if is_remote(file):
        store, name = store_of(file)
        store.get_file(name, str(copy))
        return
    try:
        os.link(file, copy)  # takes no time or space, but not every file system has links
    except OSError:
        shutil.copy2(file, copy)


def _move(file: Path, target: Path) -> None:
    if is_remote(target):
        store, name = store_of(target)
        with store_errors():
            store.put_file(str(file), name)
        return
    try:
        file.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # A subfolder on another disk. Copying straight onto the target would also change its kept link.
        shutil.copy2(file, copy := target.parent / HIDDEN / f"{target.name}.part")
        copy.replace(target)
