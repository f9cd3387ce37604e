"""What the benchmarks share: the layout of the data folder, and timing a whole process."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

GLOVE = "glove/glove.6B.50d.top100k.txt.gz"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak resident memory


def factsift(*arguments: object) -> Cost:
    """Run the command as a user would."""
    command = [sys.executable, "-m", "factsift", *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
