"""How `run` scales, resumes and spreads, on copies of wiki that each have their own names and facts.

python benchmarks/scale.py grow DATA [--copies 10]    time and memory, against one copy
python benchmarks/scale.py kill DATA [--kills 10]     the same facts after SIGKILL and a repeat
python benchmarks/scale.py dask DATA                  the same facts from two Dask workers

--parts N takes only the first N of wiki's files. Further options, such as --epochs 1, go to `run`.
"""

import argparse
import json
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from copies import write_copies
from costs import Cost, command_for, cost_of_command


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    parts: int | None
    options: list[str]

    def corpus(self, copies: int) -> Path:
        return write_copies(self.data / "wiki", self.scratch / f"wiki-{copies}", copies, self.parts)

    def run(self, wiki: Path, out: str, *more: str) -> list[object]:
        tables = "--kb", wiki / "facts.csv", "--entities", wiki / "entities.csv"
        return ["run", wiki / "corpus", *tables, "--out", self.scratch / out, *self.options, *more]

    def require_same(self, out: str, label: str) -> None:
        alone, other = ((self.scratch / name / "facts.csv").read_bytes() for name in ("alone", out))
        print(f"{label}: {'the same facts' if alone == other else 'OTHER FACTS'}", flush=True)
        if alone != other:
            raise SystemExit(1)


def grow(bench: Bench, copies: int) -> None:
    cost_of_command(["demo"])  # so that no kernel is compiled on the clock
    costs: list[Cost] = []
    for n, corpus in (1, bench.corpus(1)), (copies, bench.corpus(copies)):
        costs.append(cost := cost_of_command(bench.run(corpus, f"out-{len(costs)}")))
        counts = json.loads((bench.scratch / f"out-{len(costs) - 1}/metrics.json").read_bytes())["counts"]
        print(
            f"{n} x: {counts['characters']:,} characters, {counts['pairs']:,} pairs, "
            f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB",
            flush=True,
        )
    small, large = costs
    print(f"Time: {large.seconds / small.seconds:.2f} x. Memory: {large.megabytes / small.megabytes:.2f} x.")


def kill(bench: Bench, copies: int, kills: int) -> None:
    corpus, draw = bench.corpus(copies), random.Random(0)
    cost_of_command(["demo"])
    whole = cost_of_command(bench.run(corpus, "alone")).seconds
    print(f"Left alone: {whole:.1f} s")
    for number, share in enumerate([0.4, *(draw.random() for _ in range(kills))]):
        arguments = bench.run(corpus, f"killed-{number}")
        with started(command_for(arguments)) as process, suppress(subprocess.TimeoutExpired):
            process.wait(share * whole)
        rest = cost_of_command(arguments).seconds / whole
        bench.require_same(f"killed-{number}", f"Killed at {share:.0%}, finished in {rest:.0%}")


def dask(bench: Bench, copies: int) -> None:
    corpus = bench.corpus(copies)
    print(f"Local cores: {cost_of_command(bench.run(corpus, 'alone')).seconds:.1f} s")
    with two_workers(bench.scratch) as (address, worker):
        cost = cost_of_command(bench.run(corpus, "two", "--scheduler", address))
        bench.require_same("two", f"Two workers, {cost.seconds:.1f} s")
        cache = bench.scratch / "one/.factsift/work/shelf"

        def kill_after_the_first_shard() -> None:
            if worker.poll() is None and cache.is_dir():
                worker.kill()

        cost = cost_of_command(bench.run(corpus, "one", "--scheduler", address), kill_after_the_first_shard)
        bench.require_same("one", f"One of them killed midway, {cost.seconds:.1f} s")


@contextmanager
def started(command: list[str]) -> Iterator[subprocess.Popen]:
    """It gets SIGKILL at the end of the block."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def two_workers(scratch: Path) -> Iterator[tuple[str, subprocess.Popen]]:
    """A cluster on loopback: its address, and one of its workers."""
    from distributed import Client

    file = scratch / "scheduler.json"
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shared += ["--scheduler-file", str(file)]
    with ExitStack() as stack:

        def start(*arguments: str) -> subprocess.Popen:
            return stack.enter_context(started([sys.executable, "-m", "dask", *arguments, *shared]))

        start("scheduler", "--port", "0")
        workers = [
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", str(scratch)) for _ in "ab"
        ]
        with Client(scheduler_file=str(file)) as client:
            client.wait_for_workers(2, timeout=60)
        yield json.loads(file.read_bytes())["address"], workers[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    checks = parser.add_subparsers(required=True)
    for check in grow, kill, dask:
        own = checks.add_parser(check.__name__, allow_abbrev=False)
        own.set_defaults(check=check)
        own.add_argument("data", type=Path)
        own.add_argument("--copies", type=int, default=10 if check is grow else 1)
        own.add_argument("--parts", type=int)
        if check is kill:
            own.add_argument("--kills", type=int, default=10)
    given, options = parser.parse_known_args()
    sizes = vars(given)
    with TemporaryDirectory() as scratch:
        sizes.pop("check")(Bench(sizes.pop("data"), Path(scratch), sizes.pop("parts"), options), **sizes)
