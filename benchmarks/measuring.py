"""What the benchmarks share: the layout of the data folder, hidden facts, and timing a whole process."""

import os
import random
import subprocess
import sys
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import mannwhitneyu

from factsift.evaluation.ranking import rank_metrics
from factsift.records import Array

GLOVE = "glove/glove.6B.50d.top100k.txt.gz"

Fact = tuple[str, str, str]


def read_facts(path: Path) -> list[Fact]:
    return pl.read_csv(path, infer_schema=False).rows()


def hide_half(facts: list[Fact], seed: int) -> tuple[list[Fact], list[Fact]]:
    """The known and the hidden facts. Those of one pair, in either order, stay together."""
    pairs = sorted({tuple(sorted(fact[::2])) for fact in facts})
    hidden = set(random.Random(seed).sample(pairs, len(pairs) // 2))
    halves: tuple[list[Fact], list[Fact]] = [], []
    for fact in facts:
        halves[tuple(sorted(fact[::2])) in hidden].append(fact)
    return halves


def triples(facts: pl.DataFrame) -> list[Fact]:
    return facts.select("head", "relation", "tail").rows()


def among(facts: pl.DataFrame, others: Collection[Fact]) -> Array:
    wanted = set(others)
    return np.array([fact in wanted for fact in triples(facts)])


def hidden_figures(facts: pl.DataFrame, hidden: Collection[Fact]) -> dict[str, float]:
    found = rank_metrics(facts["score"].to_numpy(), among(facts, hidden), len(hidden))
    return {"AUC": found.auc, "P@100": found.precision_at[100], "P@1000": found.precision_at[1000]}


def auroc(scores: Array, is_high: Array) -> float:
    return mannwhitneyu(scores[is_high], scores[~is_high]).statistic / is_high.sum() / (~is_high).sum()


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
