"""Running a parser in a process of its own, under a cap on memory and time.

A small HTML, PDF or Office file can cost its parser any amount of both, or crash it.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from factsift.core.errors import InputError

MAX_MEMORY = 2 << 30
FREE_SECONDS = 10.0
"""Of processor time, for any file."""


class ParseError(Exception):
    """What a confined parser raises, with the problem and the fix as its arguments."""


def confined[Content: (bytes, str), Result](
    parse: Callable[[Content], Result], content: Content, path: Path, *, seconds_a_megabyte: float = 10
) -> Result:
    """`parse(content)`. What goes wrong becomes an `InputError` about `path`.

    Real files should take a fifth of the time that they are allowed, or less.
    """
    seconds = FREE_SECONDS + seconds_a_megabyte * len(content) / 1e6
    answer = _parser.ask((parse, content, seconds, MAX_MEMORY))
    if answer is None:
        problem = (
            f"reading it takes more than {MAX_MEMORY / 2**30:g} GB of memory or {seconds:.0f} seconds, "
            "or it is damaged"
        )
        raise InputError(problem, "Split it, or save it as plain text or CSV", source=path)
    if isinstance(answer, ParseError):
        raise InputError(*answer.args, source=path)
    result: Result = answer
    return result


class _Parser:
    """One process serves all files. It ends when this one does, since its input closes."""

    def __init__(self) -> None:
        self._process: Any = None
        self._lock = threading.Lock()

    def ask(self, request: tuple[Any, ...]) -> Any:
        """None if the process did not survive."""
        with self._lock:
            answer = None
            try:
                if not self._process or self._process.poll() is not None:  # so it is in a fork, too
                    self.stop()
                    self._process = self._start()
                with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
                    pickle.dump(request, self._process.stdin)
                    self._process.stdin.flush()
                    answer = pickle.load(self._process.stdout)
            finally:
                if answer is None:
                    self.stop()
        if isinstance(answer, Exception) and not isinstance(answer, ParseError):
            raise answer
        return answer

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "POLARS_MAX_THREADS": "1"},
        )


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, and with that the caller's wait
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        try:
            parse, content, seconds, n_bytes = pickle.load(sys.stdin.buffer)
            _cap(seconds, n_bytes)
            answer = parse(content)
        except MemoryError:
            return
        except Exception as error:
            answer = error
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _cap(seconds: float, n_bytes: int) -> None:
    if sys.platform != "win32":
        import resource

        signal.setitimer(signal.ITIMER_PROF, seconds)  # nothing handles its signal, which ends the process
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # the user's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (n_bytes, resource.getrlimit(resource.RLIMIT_DATA)[1]))


_parser = _Parser()
atexit.register(_parser.stop)

if __name__ == "__main__":
    _serve()
