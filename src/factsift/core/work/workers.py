"""Who runs a task: this process, other processes here, or a Dask cluster. All call the same function."""

import os
import pickle
import signal
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing import resource_tracker
from typing import Any
lazy from concurrent.futures import CancelledError

lazy import loky
lazy from distributed import KilledWorker

from factsift.core.errors import FactsiftError, SettingsError, import_extra
from factsift.core.progress import note

Function = Callable[[Any], bytes]
"""Holds all that the tasks share, and is sent to each worker once."""

_CONNECTING = 15  # seconds
_own = threading.local()  # a Dask worker's threads each get their own function, as taggers need


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Any], Callable[[], bytes]]  # starts a task, and returns what waits for its result
    window: Callable[[], int]  # how many tasks are worth having under way


class WorkerError(FactsiftError):
    """A worker ended before its task did."""


@contextmanager
def this_process(function: Function) -> Iterator[Workers]:
    yield Workers(lambda task: partial(function, task), lambda: 1)


@contextmanager
def local_processes(function: Function, n_processes: int) -> Iterator[Workers]:
    # Unlike multiprocessing, loky does not run the caller's script again, so that needs no guard.
    single = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    pool = loky.ProcessPoolExecutor(n_processes, initializer=_serve, initargs=(os.getpid(),), env=single)
    call = partial(_call, uuid.uuid4().hex, pickle.dumps(function))

    def submit(task: Any) -> Callable[[], bytes]:
        with _ctrl_c_held_back():
            return partial(_result_of, pool.submit(call, pickle.dumps(task)))

    try:
        yield Workers(submit, lambda: 3 * n_processes)
    except loky.BrokenProcessPool as error:
        raise WorkerError(
            "A worker process was killed, perhaps for lack of memory. Try again with fewer --threads."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def connect(scheduler: str) -> Any:
    distributed = import_extra("distributed", extra="dask", purpose="--scheduler")
    try:
        return distributed.Client(scheduler, timeout=_CONNECTING, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SettingsError(
            f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`, and give the "
            "address that it prints, such as tcp://HOST:8786."
        ) from error


@contextmanager
def cluster(function: Function, client: Any) -> Iterator[Workers]:
    def submit(*arguments: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return client.submit(*arguments, pure=False)

    if not client.nthreads():
        note("Waiting for a worker. Start one with `dask worker ADDRESS`.")
    # A task, not scattered data, so that the scheduler can make it again if its worker is lost.
    name, shared = uuid.uuid4().hex, submit(bytes, pickle.dumps(function))
    try:
        yield Workers(
            lambda task: partial(_result_of, submit(_call, name, shared, pickle.dumps(task))),
            lambda: 1 + 2 * sum(client.nthreads().values()),
        )
    except (KilledWorker, CancelledError) as error:
        raise WorkerError(
            "The Dask cluster lost its scheduler, or one task ended several workers. "
            "See their logs, then repeat the command."
        ) from error


def _call(name: str, function: bytes, task: bytes) -> bytes | tuple[type[FactsiftError], Any, Any]:
    if getattr(_own, "name", None) != name:
        _own.function, _own.name = pickle.loads(function), name
    try:
        result: bytes = _own.function(pickle.loads(task))
    except FactsiftError as error:
        # In parts, since an error with arguments of its own does not survive pickling.
        return type(error), error.args, vars(error)
    return result


def _result_of(future: Any) -> bytes:
    # In short waits, since the signal handler that Polars installs keeps Ctrl-C from ending a long one.
    while not future.done():
        with suppress(TimeoutError):
            future.result(timeout=0.2)
    if isinstance(result := future.result(), bytes):
        return result
    kind, arguments, attributes = result
    error = kind.__new__(kind, *arguments)
    vars(error).update(attributes)
    raise error


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A process that is started in the block inherits this, and so prints no traceback while it starts."""
    mask = getattr(signal, "pthread_sigmask", None)
    if mask:
        resource_tracker.ensure_running()  # starting it within the block would lift the mask
    before = mask(signal.SIG_BLOCK, [signal.SIGINT]) if mask else ()
    try:
        yield
    finally:
        if mask:
            mask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
