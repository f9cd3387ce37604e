"""Write aside, then move into place, and never overwrite a file that factsift did not write.

Beside each file that it writes, factsift leaves the file's digest in a hidden `.factsift` folder. A file
with no digest there, or with other content since, belongs to the user.
"""

import hashlib
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from factsift.errors import OutputError

_RECEIPTS = ".factsift"


@contextmanager
def staged_file(target: Path) -> Iterator[Path]:
    """A path to write to, which becomes `target` when the block ends without an error."""
    _refuse_foreign(target)
    with _stage(target.parent) as stage:
        yield stage / target.name
        _publish(stage, target.parent, stale=[])


@contextmanager
def staged_folder(target: Path, entries: Iterable[str]) -> Iterator[Path]:
    """A folder to write to, whose files move into `target` when the block ends without an error.

    `entries` are the paths within it that will be written. They are checked on entering, so that a
    clash is known before the work is done. Other files in `target` stay as they are.
    """
    files = [target / entry for entry in entries]
    for file in files:
        _refuse_foreign(file)
    with _stage(target) as stage:
        yield stage
        _publish(
            stage, target, stale=[file for file in files if not (stage / file.relative_to(target)).exists()]
        )


def optional_file(target: str | Path | None, *inputs: object) -> AbstractContextManager[Path | None]:
    """`staged_file`, or None without a target. The target may not be one of the job's `inputs`."""
    if target is None:
        return nullcontext()
    _refuse_inputs([Path(target)], inputs)
    return staged_file(Path(target))


def optional_folder(
    target: str | Path | None, entries: Sequence[str], *inputs: object
) -> AbstractContextManager[Path | None]:
    """The same for `staged_folder`."""
    if target is None:
        return nullcontext()
    _refuse_inputs([Path(target, entry) for entry in entries], inputs)
    return staged_folder(Path(target), entries)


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
    return _receipt(path).is_file() and _digest(path) in _receipt(path).read_text().split()


def _refuse_inputs(targets: list[Path], inputs: Iterable[object]) -> None:
    targets = [target for target in targets if target.is_file()]
    for source in inputs if targets else ():
        for path in source if isinstance(source, list | tuple) else [source]:
            # Not Path.is_file, which raises on a long text.
            is_file = isinstance(path, str | os.PathLike) and os.path.isfile(path)  # noqa: PTH113
            if is_file and any(target.samefile(str(path)) for target in targets):
                raise OutputError(
                    f"{path} is an input, and the output would replace it. Choose another place."
                )


@contextmanager
def _stage(folder: Path) -> Iterator[Path]:
    # On the target's own file system, since only there is a move atomic.
    home = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        with tempfile.TemporaryDirectory(prefix=".factsift-stage-", dir=home) as stage:
            yield Path(stage)
    except OSError as error:
        raise OutputError(f"{folder}: cannot write here: {error.strerror}. Choose another place.") from error


def _publish(stage: Path, folder: Path, stale: list[Path]) -> None:
    moves = {file: folder / file.relative_to(stage) for file in sorted(stage.rglob("*")) if file.is_file()}
    digests = {file: _digest(file) for file in moves}
    for target in [*moves.values(), *stale]:
        _refuse_foreign(target)
    with _uninterrupted():
        for file, target in moves.items():
            _receipt(target).parent.mkdir(parents=True, exist_ok=True)
            # Earlier digests stay valid, so that a kill before the move does not disown the earlier file.
            with _receipt(target).open("a") as receipt:
                print(digests[file], file=receipt)
        for file, target in moves.items():
            shutil.move(file, target)
        for target in stale:
            target.unlink(missing_ok=True)


def _refuse_foreign(target: Path) -> None:
    if target.is_dir():
        raise OutputError(f"{target} is a folder, and a file is to be written there. Choose another name.")
    if not target.exists() or (target.is_file() and not target.stat().st_size):
        return
    if not _receipt(target).is_file():
        raise OutputError(f"{target} exists and factsift did not write it. Move it, or choose another place.")
    if not is_own(target):
        raise OutputError(f"{target} was changed after factsift wrote it. Move it, or choose another place.")


def _receipt(target: Path) -> Path:
    return target.parent / _RECEIPTS / f"{target.name}.sha256"


def _digest(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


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
