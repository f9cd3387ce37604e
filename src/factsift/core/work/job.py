"""One command's work: its scratch space, its finished tasks and its workers."""

import errno
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from factsift.core.devices import place_among_processes
from factsift.core.errors import InputError, OutputError, SettingsError, TrainingError
from factsift.core.output.staging import work_folder
from factsift.core.work.fingerprints import fingerprint
from factsift.core.work.result_cache import ResultCache
from factsift.core.work.scratch import Scratch
from factsift.core.work.workers import Function, Workers, cluster, connect, local_processes, this_process

_WORTH_KEEPING = 10  # seconds. A command that fails sooner on bad input leaves nothing behind


class Task(NamedTuple):
    make: Callable[[], Any]  # gives the function's argument. Not called for a task that is done
    stamp: Any  # whatever, beside the function, decides the result
    size: float = 0  # for the progress bar
    is_portable: bool = True  # whether another process can do it


@dataclass(frozen=True)
class Job:
    """The default works in this process and keeps nothing."""

    threads: int = 1
    scratch: Scratch = field(default_factory=Scratch)
    cache: ResultCache = field(default_factory=lambda: ResultCache(None))
    client: Any = None  # of a Dask cluster

    def results(
        self,
        function: Function,
        tasks: Iterable[Task],
        name: Callable[[], str],
        advance: Callable[[float], None],
        *,
        lasting: bool = False,
        n_processes: Callable[[], int] = lambda: 1,
    ) -> Iterator[bytes]:
        """Each task's result, in order: from the cache, or else computed and put there.

        `name` gives the function's fingerprint. `n_processes` is asked at each task that is not yet done,
        until it has said that more than one are worth starting.
        """
        prefix = name() if self.cache.keeps else ""
        waiting: deque[tuple[str | None, float, Callable[[], bytes]]] = deque()

        def collect() -> bytes:
            key, size, wait = waiting.popleft()
            result = wait()
            if key:
                self.cache.put(key, result, lasting=lasting)
            advance(size)
            return result

        with ExitStack() as stack:
            here = workers = stack.enter_context(this_process(function))
            for task in tasks:
                key = fingerprint(prefix, task.stamp) if self.cache.keeps else None
                if key and (done := self.cache.get(key, lasting=lasting)):
                    waiting.append((None, task.size, lambda done=done: done))  # type: ignore[misc]
                else:
                    if workers is here and task.is_portable:
                        workers = stack.enter_context(self._workers(function, n_processes(), here))
                    wait = (workers if task.is_portable else here).submit(task.make())
                    waiting.append((key, task.size, wait))
                while len(waiting) >= workers.window():
                    yield collect()
            while waiting:
                yield collect()

    def on(self, device: object) -> Job:
        """For work on this device. What a GPU does stays in this process, since a worker may have none."""
        return self if str(device) == "cpu" else replace(self, client=None)

    def checkpoints(self, *decisive: Any) -> Path | None:
        """A folder for the epochs of a training that these things decide."""
        team = self.threads, place_among_processes()[1]
        folder = self.cache.place(fingerprint(team, *decisive)) if self.cache.keeps else None
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _workers(self, function: Function, n_processes: int, here: Workers) -> Any:
        if self.client is not None:
            return cluster(function, self.client)
        n_processes = min(n_processes, self.threads)
        return local_processes(function, n_processes) if n_processes > 1 else nullcontext(here)


@contextmanager
def start_job(staged: Path | None, threads: int, scheduler: str | None = None) -> Iterator[Job]:
    """The job whose output is being `staged`. What it finishes outlasts a kill, a full disk and Ctrl-C."""
    folder, start = work_folder(staged) if staged else None, time.monotonic()
    cache = ResultCache(folder / "shelf" if folder else None)
    with nullcontext() if scheduler is None else connect(scheduler) as client:
        try:
            yield Job(threads, Scratch(folder), cache, client)
        except InputError, SettingsError, TrainingError:
            if time.monotonic() - start < _WORTH_KEEPING:
                cache.undo()
            raise
        except OSError as error:
            if folder or error.errno != errno.ENOSPC:
                raise
            raise OutputError(
                "The disk for temporary files is full. Free some space, or set TMPDIR."
            ) from error
    cache.finish()
