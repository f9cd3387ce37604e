"""The time and memory of a command together with its worker processes. It needs Linux."""

import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count, takewhile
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
        root, family = psutil.Process(process.pid), []
        for sample in takewhile(lambda _: process.poll() is None, count()):
            with suppress(psutil.Error, OSError):  # one has just ended
                if sample % 10 == 0:  # listing them is slow enough to show in the time
                    family = root.children(recursive=True)
                statuses = [Path(f"/proc/{each.pid}/status") for each in (root, *family) if each.is_running()]
                peak = max(peak, sum(map(int, _PRIVATE.findall("".join(map(Path.read_text, statuses))))))
            meanwhile()
            time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, peak / 1e3)
