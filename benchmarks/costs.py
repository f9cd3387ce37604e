"""The time and memory of a command or a call, together with its worker processes. It needs Linux."""

import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psutil

_PRIVATE = re.compile(r"RssAnon:\s*(\d+)")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the sum over all processes, without mapped files, sampled every 50 ms


def command_for(arguments: Iterable[object]) -> list[str]:
    return [sys.executable, "-m", "factsift", *map(str, arguments)]


def cost_of_command(arguments: Iterable[object], meanwhile: Callable[[], None] = lambda: None) -> Cost:
    """Run factsift as a user would. `meanwhile` is called at each sample."""
    command = command_for(arguments)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        cost = _watch(process.pid, process.wait, meanwhile)
    if process.returncode:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return cost


def cost_of_call(call: Callable[[], object]) -> Cost:
    """The memory is this whole process's."""
    return _watch(os.getpid(), call, lambda: None)


def _watch(pid: int, wait: Callable[[], object], meanwhile: Callable[[], None]) -> Cost:
    root, ended, totals = psutil.Process(pid), threading.Event(), [0]

    def sample() -> None:
        family = []
        for number in count():
            with suppress(psutil.Error, OSError):  # one has just ended
                if number % 10 == 9:  # listing them is slow enough to show in the time
                    family = root.children(recursive=True)
                statuses = [Path(f"/proc/{each.pid}/status") for each in (root, *family) if each.is_running()]
                totals.append(sum(map(int, _PRIVATE.findall("".join(map(Path.read_text, statuses))))))
            meanwhile()
            if ended.wait(0.05):
                return

    sampler, start = threading.Thread(target=sample), time.perf_counter()
    sampler.start()
    try:
        wait()
        seconds = time.perf_counter() - start
    finally:
        ended.set()
        sampler.join()
    return Cost(seconds, max(totals) / 1e3)
