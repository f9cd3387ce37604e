"""The headline rates, side by side with OpenNRE and with plain recurrent code. Run it on an idle machine.

python benchmarks/speed.py DATA [--peer COMMAND] [--plain COMMAND] [--parts pcnn evaluate gru lstm wiki]

Each COMMAND prints a line of JSON with `train_sentences_per_second`. The peer's also has
`score_sentences_per_second`, and the plain one is given `--cell gru` or `--cell lstm`.
FACTSIFT_CHECKER=none leaves the check out of `wiki`.
"""

import argparse
import gzip
import json
import os
import shlex
import subprocess
import timeit
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from costs import cost_of_command
from judging import GLOVE

import factsift as fs
from factsift.dataset.opening import open_data

SHORT_DOCUMENT = (
    "Marie Curie was born in Warsaw, the capital of Poland. She moved to Paris, and taught at the "
    "University of Paris. Her notebooks lie in France, {} hours by train from Berlin."
)
PARTS = "pcnn", "evaluate", "gru", "lstm", "wiki"
TRAINS, SCORES = "train_sentences_per_second", "score_sentences_per_second"


def rates_of(command: str | None) -> dict[str, float]:
    """Each at the better of one thread and all."""
    runs = [
        json.loads(
            subprocess.check_output(shlex.split(command), env=os.environ | {"OMP_NUM_THREADS": str(n)})
        )
        for n in ({1, os.cpu_count()} if command else ())
    ]
    return {name: max(run[name] for run in runs) for name in (TRAINS, SCORES) if runs and name in runs[0]}


def report(what: str, rate: float, theirs: float | None) -> None:
    ratio = f", {rate / theirs:.1f} times their {theirs:,.0f}" if theirs else ""
    print(f"{what}: {rate:,.0f} rows a second{ratio}", flush=True)


def median_seconds(call: Callable[[], object], times: int) -> float:
    return median(timeit.repeat(call, number=1, repeat=times))


@dataclass
class Bench:
    data: Path
    scratch: Path
    peer: str | None
    plain: str | None

    def wikifb(self, part: str) -> Path:
        return self.data / f"wikifb/{part}.jsonl.gz"

    @cached_property
    def n_rows(self) -> int:
        with gzip.open(self.wikifb("train")) as lines:
            return sum(1 for _ in lines)

    @cached_property
    def peer_rates(self) -> dict[str, float]:
        return rates_of(self.peer)

    def train(self, system: str, epochs: int, theirs: float | None) -> fs.Model:
        """The rate is that of all epochs, with the scoring of dev after each."""
        options = {"system": system, "vectors": self.data / GLOVE, "dev": self.wikifb("dev")}
        few = open_data(self.wikifb("dev")).select(np.arange(50))
        with suppress(fs.TrainingError):  # it only has to compile the kernels
            fs.train(few, system=system, vectors="none", epochs=1)
        model = fs.train(self.wikifb("train"), epochs=epochs, **options)
        seconds = sum(epoch["seconds"] for epoch in model.training["epochs"])
        report(f"{system}, training", epochs * self.n_rows / seconds, theirs)
        return model

    def pcnn(self) -> None:
        peer, test = self.peer_rates, open_data(self.wikifb("test"))
        for system in "pcnn+c2sa", "pcnn+att":
            model = self.train(system, 6, peer.get(TRAINS))
            print(f"{system}, test AUC: {model.evaluate(test).metrics['auc']:.3f}")
        seconds = median_seconds(partial(model.evaluate, test), 9)
        report(
            "pcnn+att, scoring rows that are already tokenized", len(test.rows) / seconds, peer.get(SCORES)
        )

    def evaluate(self) -> None:
        """The whole process, from a compressed file, which is the like of the peer's scoring."""
        model = self.scratch / "model"
        fs.train(self.wikifb("dev"), system="pcnn+att", vectors=self.data / GLOVE, out=model)
        seconds = median(cost_of_command(["evaluate", model, self.wikifb("train")]).seconds for _ in range(5))
        report(f"evaluate as a process, {seconds:.1f} s", self.n_rows / seconds, self.peer_rates.get(SCORES))

    def gru(self) -> None:
        self.train("bigru+2att", 1, rates_of(self.plain and f"{self.plain} --cell gru").get(TRAINS))

    def lstm(self) -> None:
        self.train("blstm+c2sa", 1, rates_of(self.plain and f"{self.plain} --cell lstm").get(TRAINS))

    def wiki(self) -> None:
        wiki, run = self.data / "wiki", self.scratch / "run"
        inputs = wiki / "corpus", "--kb", wiki / "facts.csv", "--entities", wiki / "entities.csv"
        commands = {
            "--help": (),
            "demo": (),
            "align": (*inputs, "--out", self.scratch / "dataset"),
            "run": (*inputs, "--out", run),
            "extract": (run, *inputs, "--out", self.scratch / "facts.csv"),
        }
        cost_of_command(["demo"])  # compiles the kernels
        for command, options in commands.items():
            cost = cost_of_command([command, *options])
            print(f"{command}: {cost.seconds:.3g} s, {cost.megabytes:,.0f} MB", flush=True)
        model, documents = fs.load(run), map(SHORT_DOCUMENT.format, range(1_000))
        n_pairs = model.extract([next(documents)]).tally.counts["pairs"]
        seconds = median_seconds(lambda: model.extract([next(documents)]), 500)
        print(f"model.extract on a document with {n_pairs} pairs: {1e3 * seconds:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer")
    parser.add_argument("--plain")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        bench = Bench(arguments.data, Path(folder), arguments.peer, arguments.plain)
        for part in arguments.parts:
            getattr(bench, part)()
