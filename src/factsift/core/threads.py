"""Thread pools that give each core its own work.

Torch's own threads gain almost nothing on operations as small as ours. So torch gets one thread, and each
core is given separate work through `parallel_map`, in kernels that release the GIL.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Condition
from typing import Any, cast

lazy import torch

from factsift.core.errors import SettingsError

MAX_DEFAULT_THREADS = 8  # a batch is too small to keep more busy
_TURN_SECONDS = 0.5

# A new thread does not inherit this, so `parallel_map` within a task runs in that task's thread.
_team: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("team", default=None)
_turns: ContextVar[_Turns | None] = ContextVar("turns", default=None)
_end_of_turn: ContextVar[float] = ContextVar("end of turn")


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


def parallel_map[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`[work(item) for item in items]`, on all threads."""
    team = _team.get()
    if team is None or min(team[1], len(items)) < 2:
        return [work(item) for item in items]
    # With an item for each thread the caller takes one, which saves waking a second thread and itself.
    own = items[:1] if len(items) <= team[1] else []
    futures = [team[0].submit(work, item) for item in items[len(own) :]]
    token = _team.set(None)
    try:
        return [work(item) for item in own] + [future.result() for future in futures]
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
    """`parallel_map` for a few long tasks, which may `parallel_map` in turn with their share of the threads.

    A task should call `pause_point` often. There it stops after Ctrl-C, and takes turns with the others if
    the threads are too few, so that three tasks keep two cores busy to the end.
    """
    if n_threads() == 1:
        return list(map(work, items))
    turns, share = _Turns(n_threads()), max(1, n_threads() // len(items))

    def in_turn(item: Item) -> Result | None:
        _turns.set(turns)
        turns.take()
        try:
            with thread_pool(share):
                pause_point()
                return work(item)
        except _AbandonedError:
            return None  # the task that failed has the error to raise
        except BaseException:
            turns.is_abandoned = True
            raise
        finally:
            turns.give()

    with ThreadPoolExecutor(len(items)) as pool:
        try:
            return cast(list[Result], list(pool.map(in_turn, items)))
        finally:
            turns.is_abandoned = True


def pause_point() -> None:
    if (turns := _turns.get()) is None:
        return
    if turns.is_abandoned:
        raise _AbandonedError
    if time.monotonic() > _end_of_turn.get():
        turns.give()
        turns.take()


class _Turns:
    """A semaphore that serves the longest waiting first, as that of `threading` does not."""

    def __init__(self, n_at_once: int) -> None:
        self.is_abandoned, self._changed = False, Condition()
        self._n_asked, self._n_served = 0, n_at_once

    def take(self) -> None:
        with self._changed:
            ticket, self._n_asked = self._n_asked, self._n_asked + 1
            self._changed.wait_for(lambda: ticket < self._n_served)
        _end_of_turn.set(time.monotonic() + _TURN_SECONDS)

    def give(self) -> None:
        with self._changed:
            self._n_served += 1
            self._changed.notify_all()


class _AbandonedError(Exception):
    pass
