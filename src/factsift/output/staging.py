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
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from factsift.errors import OutputError
from factsift.output.locking import locked
from factsift.output.receipts import HIDDEN, add_receipt, digest_of, refuse_foreign
from factsift.paths import as_path, is_path, is_remote, store_of
from factsift.runtime import is_leader

_STAGE = ".factsift-stage"


@contextmanager
def staged_file(target: Path) -> Iterator[Path]:
    """A path to write to, which becomes `target` when the block ends without an error."""
    refuse_foreign(target)
    with _stage(target, target.parent / HIDDEN / f"{target.name}.work") as stage:
        yield stage / target.name
        _publish(stage, target.parent, stale=[])


@contextmanager
def staged_folder(target: Path, entries: Iterable[str]) -> Iterator[Path]:
    """A folder to write to, whose files move into `target` when the block ends without an error.

    `entries` are the paths within it that will be written. They are checked on entering, so that a
    clash is known before the work is done. Other files in `target` stay as they are.
    """
    files = {entry: target / entry for entry in entries}
    for file in files.values():
        refuse_foreign(file)
    with _stage(target, target / HIDDEN / "work") as stage:
        yield stage
        _publish(stage, target, stale=[file for entry, file in files.items() if not (stage / entry).exists()])


def optional_file(target: str | Path | None, *inputs: object) -> AbstractContextManager[Path | None]:
    """`staged_file`, or None without a target. The target may not be one of the job's `inputs`.

    Under `torchrun` only the leader writes, and the others get None too.
    """
    if target is None or not is_leader():
        return nullcontext()
    _refuse_inputs([as_path(target)], inputs)
    return staged_file(as_path(target))


def optional_folder(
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
    if is_remote(home):  # a store has no locks, and no files to map
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        home = cache / "factsift" / hashlib.sha256(str(home).encode()).hexdigest()[:32]
    try:
        with locked(home.absolute(), target):
            stage = home.absolute() / _STAGE
            shutil.rmtree(stage, ignore_errors=True)  # what a kill left
            stage.mkdir()
            try:
                yield stage
            finally:
                shutil.rmtree(stage, ignore_errors=True)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        fix = (
            "Free some space and repeat the command, which then goes on"
            if is_full
            else "Choose another place"
        )
        raise OutputError(f"{target}: cannot write here: {error.strerror or error}. {fix}.") from error


def _publish(stage: Path, folder: Path, stale: list[Path]) -> None:
    files = [file for file in sorted(stage.rglob("*")) if file.is_file()]
    moves = {file: folder / file.relative_to(stage).as_posix() for file in files}
    digests = {file: digest_of(file) for file in moves}
    for target in [*moves.values(), *stale]:
        refuse_foreign(target)
    with _uninterrupted():
        for file, target in moves.items():
            add_receipt(target, digests[file])
        for file, target in moves.items():
            if is_remote(target):
                store, name = store_of(target)
                store.put_file(str(file), name)
            else:
                shutil.move(file, target)
        for target in stale:
            target.unlink(missing_ok=True)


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
