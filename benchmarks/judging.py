"""What the benchmarks share: the layout of the data folder, and judging a list by hidden facts."""

import random
from collections.abc import Collection
from pathlib import Path

import numpy as np
import polars as pl
from scipy.stats import mannwhitneyu

from factsift.core.arrays import Array
from factsift.evaluation.ranking import rank_metrics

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
