"""The time and memory of a command together with its worker processes. It needs Linux."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import psutil
from measuring import Cost

_PRIVATE = re.compile(r"RssAnon:\s*(\d+)")


def command_for(arguments: Iterable[object]) -> list[str]:
    return [sys.executable, "-m", "factsift", *map(str, arguments)]


def measure(arguments: Iterable[object], meanwhile: Callable[[], None] = lambda: None) -> Cost:
    """The memory is the peak of the sum over all processes, without mapped files, sampled every 50 ms."""
    command, start, peak = command_for(arguments), time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        root = psutil.Process(process.pid)
        while process.poll() is None:
            with suppress(psutil.Error, OSError):  # one has just ended
                statuses = (
                    Path(f"/proc/{each.pid}/status") for each in (root, *root.children(recursive=True))
                )
                peak = max(peak, sum(map(int, _PRIVATE.findall("".join(map(Path.read_text, statuses))))))
            meanwhile()
            time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, peak / 1e3)
