"""Thread pools that give each core its own work.

Torch's own threads gain almost nothing on operations as small as ours. So torch gets one thread, and each
core is given separate work through `parallel_map`, in kernels that release the GIL.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from threading import Event
from typing import Any, cast

lazy import torch

from factsift.core.errors import SettingsError

MAX_DEFAULT_THREADS = 8  # a batch is too small to keep more busy

# A new thread does not inherit this, so `parallel_map` within a task runs in that task's thread.
_team: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("team", default=None)
_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def choose_threads(threads: int | None) -> int:
    if threads is None:
        cores = os.process_cpu_count() or 1
        cores //= int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        return min(max(cores, 1), MAX_DEFAULT_THREADS)
    if threads < 1:
        raise SettingsError(f"threads must be 1 or more, not {threads}.")
    return threads


@contextmanager
def thread_pool(threads: int | None) -> Iterator[None]:
    """Let `parallel_map` use this many threads inside the block."""
    if threads is not None and _team.get() and threads == n_threads():
        yield
        return
    # Once glibc has seen a block this large freed, it keeps freed memory for reuse. Until then it hands
    # each batch's buffers back to the system, and the next batch pays for every page again.
    torch.empty(31 << 20, dtype=torch.uint8)
    threads, torch_threads = choose_threads(threads), torch.get_num_threads()
    torch.set_num_threads(1)
    with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        token = _team.set((pool, threads))
        try:
            yield
        finally:
            _team.reset(token)
            torch.set_num_threads(torch_threads)


def n_threads() -> int:
    team = _team.get()
    return team[1] if team else 1


def thread_ranges(n_items: int) -> list[tuple[int, int]]:
    """`range(n_items)` cut into a start and an end for each thread."""
    n_shares = max(1, min(n_threads(), n_items))
    return [(n_items * i // n_shares, n_items * (i + 1) // n_shares) for i in range(n_shares)]


def parallel_map[Item, Result](
    work: Callable[[Item], Result], items: Sequence[Item], on_failure: Callable[[], None] = lambda: None
) -> list[Result]:
    """`[work(item) for item in items]`, on all threads. `on_failure` is called before any wait."""
    team = _team.get()
    if team is None or min(team[1], len(items)) < 2:
        return [work(item) for item in items]
    # With an item for each thread the caller takes one, which saves waking a second thread and itself.
    own = items[:1] if len(items) <= team[1] else []
    futures = [team[0].submit(work, item) for item in items[len(own) :]]
    token = _team.set(None)
    try:
        return [work(item) for item in own] + [future.result() for future in futures]
    except BaseException:
        on_failure()
        raise
    finally:
        _team.reset(token)
        wait([future for future in futures if not future.cancel()])


def parallel_pair[Item, Result](
    first: Callable[[], Item], second: Callable[[], Result]
) -> tuple[Item, Result]:
    """The results of two calls, made at the same time."""
    calls: list[Callable[[], Any]] = [first, second]
    one, other = parallel_map(lambda call: call(), calls)
    return one, other


def parallel_tasks[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`parallel_map` for long tasks, which may `parallel_map` in turn: each gets its share of the threads.

    A task should call `stop_if_cancelled` often, since nothing else stops a thread after Ctrl-C.
    """
    abandoned, results = Event(), []

    def with_threads(threads: int, item: Item) -> Result | None:
        token = _abandoned.set(abandoned)
        try:
            with thread_pool(threads):
                return work(item)
        except _AbandonedError:
            return None  # the task that failed has the error to raise
        except BaseException:
            abandoned.set()
            raise
        finally:
            _abandoned.reset(token)

    for start in range(0, len(items), n_threads()):
        wave = items[start : start + n_threads()]
        results += parallel_map(
            partial(with_threads, n_threads() // len(wave)), wave, on_failure=abandoned.set
        )
    return cast(list[Result], results)


def stop_if_cancelled() -> None:
    if (abandoned := _abandoned.get()) and abandoned.is_set():
        raise _AbandonedError


class _AbandonedError(Exception):
    pass
