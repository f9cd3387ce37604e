"""Training and scoring rates on wikifb, and the whole job on wiki. Run it on an idle machine.

python benchmarks/speed.py DATA [--systems pcnn+att ...]
"""

import argparse
import gzip
import timeit
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import GLOVE, factsift

import factsift as fs
from factsift.bags.from_records import read_records


def time_commands(data: Path, scratch: Path) -> None:
    wiki = data / "wiki"
    inputs = (wiki / "corpus", "--kb", wiki / "facts.csv", "--entities", wiki / "entities.csv")
    commands = {
        "--help": (),
        "demo": (),
        "align": (*inputs, "--out", scratch / "dataset"),
        "run": (*inputs, "--out", scratch / "run"),
        "extract": (scratch / "run/model", *inputs, "--out", scratch / "facts.csv"),
    }
    factsift("demo")  # compiles the kernels
    for command, options in commands.items():
        cost = factsift(command, *options)
        print(f"{command}: {cost.seconds:.1f} s, {cost.megabytes:,.0f} MB", flush=True)


def time_systems(data: Path, systems: list[str], scratch: Path) -> None:
    train, dev, test = (data / f"wikifb/{part}.jsonl.gz" for part in ("train", "dev", "test"))
    with gzip.open(train) as lines:
        n_rows = sum(1 for _ in lines)
    prepared, model = read_records(test), scratch / "model"

    for system in systems:
        options = ("--system", system, "--vectors", data / GLOVE, "--out", model)
        factsift("train", dev, *options, "--epochs", 1)  # compiles the kernels
        # The difference leaves out starting, reading and saving. It includes scoring dev after each epoch.
        one, six = (factsift("train", train, "--dev", dev, *options, "--epochs", n) for n in (1, 6))
        scoring = min(timeit.repeat(partial(fs.load(model).evaluate, prepared), number=1, repeat=3))
        print(
            f"{system}: trains {5 * n_rows / (six.seconds - one.seconds):,.0f} rows/s "
            f"(six epochs {six.seconds:.1f} s), "
            f"scores {len(prepared.rows) / scoring:,.0f} rows/s",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--systems", nargs="*", default=["pcnn+att", "pcnn+c2sa"])
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        # Commands first, while this process is small: a child's peak memory starts at its parent's.
        time_commands(arguments.data, Path(folder))
        time_systems(arguments.data, arguments.systems, Path(folder))
