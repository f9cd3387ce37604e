"""The files of one invented input, and what follows from them. Each is made when it is first asked for."""

import gzip
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from ceilings import Work, work_of_system
from costs import cost_of_command
from shapes import write_inputs

from factsift.dataset.opening import open_data

TOP = 50_000


class Inputs:
    def __init__(self, root: Path, shape: str, size: str) -> None:
        self.folder, self.is_small = root / shape / size, size == "small"
        self.epochs = 5 if self.is_small else 1  # the fewest in which every system learns something
        self.n_lines = 4_000 if self.is_small else 200_000  # of a table of facts or vectors
        if not self.folder.exists():
            write_inputs(shape, size, self.folder)
        self.corpus, self.facts, self.names = (
            self.folder / name for name in ("corpus.jsonl.gz", "known.csv", "entities.csv")
        )
        self.text = [self.corpus, "--kb", self.facts, "--entities", self.names]

    def training(self, out: Path) -> list[object]:
        return ["--epochs", self.epochs, "--out", out]

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (path := self.folder / name).exists():
            make(path)
        return path

    def dataset(self) -> Path:
        lines = "--jsonl", self.folder / "records.jsonl.gz"
        return self.made("dataset", lambda out: cost_of_command(["align", *self.text, *lines, "--out", out]))

    def records(self) -> Path:
        return self.dataset().with_name("records.jsonl.gz")

    def run(self) -> Path:
        return self.made(
            "run", lambda out: cost_of_command(["run", *self.text, "--top", TOP, *self.training(out)])
        )

    def verdicts(self) -> Path:
        sheet = pl.read_csv(self.run() / "review.csv")
        return self.made("verdicts.csv", sheet.with_columns(verdict=pl.lit("yes")).write_csv)

    def grid(self) -> Path:
        return self.made("grid.toml", lambda path: path.write_text("hidden_width = [100, 230]"))

    def fact(self) -> dict[str, str]:
        return pl.read_csv(self.run() / "doubts.csv", n_rows=1).select("head", "tail").row(0, named=True)

    def unpacking(self, path: Path) -> Work:
        return Work(gzip=len(gzip.decompress(path.read_bytes())))

    def passes(self, system: str, *, train: float = 0, score: float = 0) -> Work:
        dataset = open_data(self.dataset())
        lengths = np.diff(dataset.sentences.offsets)[dataset.rows.sentence]
        one = partial(work_of_system, system, lengths, len(dataset.relations))
        return one(training=True) * train + one(training=False) * score
