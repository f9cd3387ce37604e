"""Every command, verb, system, reader and writer, on a small and a large invented input.

python benchmarks/survey.py FOLDER [commands verbs systems readers writers] [--only PATTERN]

FOLDER keeps the inputs for the next time. Each line of the result has the time and the peak memory on both
inputs, and the least time in which this machine could do the products, copies and unpacking of the large one.
Training takes five epochs on the small input, and one on the large. Run it on an idle machine.
"""

import argparse
import os
import re
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from cases import PARTS, Case
from ceilings import measure_ceilings
from costs import Cost, cost_of_call, cost_of_command
from prepared import Inputs

SIZES = "small", "large"


def measure(part: str, number: int, folder: Path) -> list[Cost]:
    """A call first runs once off the clock, so that it compiles no kernel and imports no module on it."""
    case, costs = list(PARTS[part]())[number], []
    for size in SIZES if part == "commands" else ("small", *SIZES):
        with TemporaryDirectory() as out:
            job = case.prepare(Inputs(folder, case.shape, size), Path(out))
            costs.append(cost_of_call(job) if callable(job) else cost_of_command(job))
    return costs[-2:]


def make_files(case: Case, folder: Path) -> None:
    for size in SIZES:
        case.prepare(Inputs(folder, case.shape, size), folder)


def main(folder: Path, parts: list[str], only: str) -> None:
    os.environ["FACTSIFT_CHECKER"] = "none"  # invented words state nothing
    cost_of_command(["demo"])  # compiles the kernels
    ceilings = measure_ceilings(Inputs(folder, "prose", "large").corpus.read_bytes())
    print("A second, in billions:", ", ".join(f"{kind} {n / 1e9:.3g}" for kind, n in vars(ceilings).items()))
    # A process for each, so that none has another's memory or caches.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for part in parts or PARTS:
            print(f"\n| {part.title()} | Input | Small, s | MB | Large, s | MB | Least, s |\n{'| --- ' * 7}|")
            for number, case in enumerate(PARTS[part]()):
                if re.search(only, f"{case.name}, {case.shape}"):
                    make_files(case, folder)
                    costs = pool.submit(measure, part, number, folder).result()
                    least = case.work(Inputs(folder, case.shape, "large")).seconds_at(ceilings)
                    cells = [f"{cost.seconds:.3g} | {cost.megabytes:,.0f}" for cost in costs]
                    print("|", " | ".join([case.name, case.shape, *cells, f"{least:.2g}"]), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", choices=[*PARTS, []])
    parser.add_argument("--only", default="")
    main(**vars(parser.parse_args()))
