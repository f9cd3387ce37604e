"""Progress bars on standard error. Nothing is shown unless the caller asks with `show_progress`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock

lazy from rich import progress
lazy from rich.console import Console
lazy from rich.progress import Progress

_displays: list[Progress] = []
_changing = Lock()
_is_hushed = ContextVar("is_hushed", default=False)


@contextmanager
def show_progress() -> Iterator[None]:
    """Draw a bar for each long step inside the block. A log file gets one line for each finished step."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(compact=True),
    )
    display = progress.Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_interactive
    )
    _displays.append(display)
    try:
        yield
    finally:
        _displays.pop()


@contextmanager
def step(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """One long step. Call the yielded function with the amount of `total` that was just done."""
    if not _displays or _is_hushed.get():
        yield lambda amount: None
        return
    display, start = _displays[-1], time.perf_counter()
    with _changing:
        task = display.add_task(description, total=total)
        display.start()
    try:
        yield lambda amount: display.advance(task, amount)
    finally:
        with _changing:
            display.remove_task(task)
            if not display.tasks:
                display.stop()  # or it would draw over the results
    if (seconds := time.perf_counter() - start) >= 1:
        note(f"{description}: {seconds:.1f} s")


@contextmanager
def hidden_progress() -> Iterator[None]:
    """Hide the steps inside the block, which are small parts of one that is shown."""
    token = _is_hushed.set(True)
    try:
        yield
    finally:
        _is_hushed.reset(token)


def note(message: str) -> None:
    """A line above the bars."""
    if _displays:
        _displays[-1].console.print(message)
