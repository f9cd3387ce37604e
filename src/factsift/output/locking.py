"""One command at a time for each output."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy import filelock

from factsift.errors import OutputError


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
