"""Write aside, then move into place.

Each output has a work folder in the hidden folder beside it, which one command at a time holds a lock on.
"""

import errno
import hashlib
import os
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

lazy import filelock

from factsift.core.devices import is_leader
from factsift.core.errors import OutputError
from factsift.core.output.journal import JOURNAL, replace_files, undo
from factsift.core.output.ownership import (
    CHECKSUMS,
    HIDDEN,
    add_receipt,
    digest_of,
    protect_user_file,
    write_checksums,
)
from factsift.core.paths import as_path, is_path, is_remote

_STAGE = ".factsift-stage"


@contextmanager
def staged_file(target: Path) -> Iterator[Path]:
    """A path to write to, which becomes `target` when the block ends without an error."""
    recover(target.parent)
    protect_user_file(target)
    with _stage(target, target.parent / HIDDEN / f"{target.name}.work") as stage:
        yield stage / target.name
        _publish(stage, target.parent, entries=[])


@contextmanager
def staged_folder(target: Path, entries: Iterable[str]) -> Iterator[Path]:
    """A folder to write to, whose files move into `target` when the block ends without an error.

    `entries` are the paths within it that will be written. They are checked on entering, so that a
    clash is known before the work is done. Other files in `target` stay as they are. If `CHECKSUMS`
    is among the entries, it is written here.
    """
    entries = list(entries)
    recover(target)
    for entry in entries:
        protect_user_file(target / entry)
    with _stage(target, target / HIDDEN / "work") as stage:
        undo(target, stage.parent)  # a kill may also leave files set aside before there is a journal
        yield stage
        _publish(stage, target, entries)


def recover(folder: Path) -> None:
    """Put the earlier files back if a command was killed while replacing them. Call it before reading.

    The folder above counts too, since a run's `model` and `dataset` are replaced with the run.
    """
    folder = folder if is_remote(folder) else folder.absolute()
    for output in folder, folder.parent:
        home = on_this_machine(output / HIDDEN / "work")
        if (home / JOURNAL).exists():
            with writing_to(output), locked(home, output):
                undo(output, home)


def output_file(target: str | Path | None, *inputs: object) -> AbstractContextManager[Path | None]:
    """`staged_file`, or None without a target. The target may not be one of the job's `inputs`.

    Under `torchrun` only the leader writes, and the others get None too.
    """
    if target is None or not is_leader():
        return nullcontext()
    _refuse_inputs([as_path(target)], inputs)
    return staged_file(as_path(target))


def output_folder(
    target: str | Path | None, entries: Sequence[str], *inputs: object
) -> AbstractContextManager[Path | None]:
    """The same for `staged_folder`."""
    if target is None or not is_leader():
        return nullcontext()
    _refuse_inputs([as_path(target) / entry for entry in entries], inputs)
    return staged_folder(as_path(target), entries)


def work_folder(staged: Path) -> Path:
    """Where the command that is writing `staged` may keep work for its next run."""
    return next(path for path in (staged, *staged.parents) if path.name == _STAGE).parent


def _refuse_inputs(targets: list[Path], inputs: Iterable[object]) -> None:
    targets = [target for target in targets if target.is_file()]
    for source in inputs if targets else ():
        for path in source if isinstance(source, list | tuple) else [source]:
            if is_path(path) and any(_is_same(target, path) for target in targets):
                raise OutputError(
                    f"{path} is an input, and the output would replace it. Choose another place."
                )


def _is_same(target: Path, source: str | Path) -> bool:
    if is_remote(target):
        return str(target) == str(source)
    return Path(str(source)).is_file() and target.samefile(str(source))


@contextmanager
def _stage(target: Path, home: Path) -> Iterator[Path]:
    """`home` is on the target's own file system, since only there is a move atomic."""
    home = on_this_machine(home)
    with writing_to(target), locked(home, target):
        stage = home / _STAGE
        shutil.rmtree(stage, ignore_errors=True)  # what a kill left
        stage.mkdir()
        try:
            yield stage
        finally:
            shutil.rmtree(stage, ignore_errors=True)


def on_this_machine(home: Path) -> Path:
    if is_remote(home):  # a store has no locks, and no files to map
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        home = cache / "factsift" / hashlib.sha256(str(home).encode()).hexdigest()[:32]
    return home.absolute()


@contextmanager
def writing_to(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        fix = (
            "Free some space and repeat the command, which then goes on"
            if is_full
            else "Choose another place"
        )
        raise OutputError(f"{target}: cannot write here: {error.strerror or error}. {fix}.") from error


def _publish(stage: Path, folder: Path, entries: list[str]) -> None:
    """Those of `entries` that were not written are removed, since they belong to the earlier output."""
    files = [file for file in sorted(stage.rglob("*")) if file.is_file()]
    changes: dict[str, str | None] = {file.relative_to(stage).as_posix(): digest_of(file) for file in files}
    changes |= {entry: None for entry in entries if entry not in changes and entry != CHECKSUMS}
    if CHECKSUMS in entries:
        write_checksums(stage, folder, changes)
        changes[CHECKSUMS] = digest_of(stage / CHECKSUMS)
    for name in changes:
        protect_user_file(folder / name)
    with _uninterrupted():
        for name, digest in changes.items():
            if digest:
                add_receipt(folder / name, digest)
        replace_files(folder, stage, changes, stage.parent)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ignore Ctrl-C and its kin for the instant in which old and new files are mixed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handlers = {kind: signal.signal(kind, signal.SIG_IGN) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for kind, handler in handlers.items():
            signal.signal(kind, handler)


@contextmanager
def locked(home: Path, target: Path) -> Iterator[None]:
    """The system lifts the lock when its process ends, however that happens."""
    made = [path for path in (home, *home.parents) if path == home or not path.exists()]
    lock = filelock.FileLock(home / "lock", timeout=0)
    try:
        home.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout as error:
        raise OutputError(
            f"{target}: another factsift command is writing this. Wait for it, or choose another place."
        ) from error
    try:
        yield
    finally:
        with suppress(OSError):
            (home / "lock").unlink()  # while it is held: whoever has opened it meanwhile tries again
        lock.release()
        with suppress(OSError):
            for folder in made:
                folder.rmdir()
