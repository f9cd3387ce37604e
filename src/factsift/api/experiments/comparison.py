"""The table, the differences and the curves of several trained systems."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from factsift.core.arrays import Array
from factsift.evaluation.bootstrap import bootstrap_aucs, bootstrap_f1s, difference
from factsift.evaluation.labelled_data import Evaluation
from factsift.evaluation.ranking import CUTS, Curve
from factsift.formats.writing import write_table
from factsift.reviewing.report.curves import curves_svg
from factsift.systems.training.recipe import Recipe

COMPARISON_FILES = ("results.md", "results.csv", "results.json", "differences.csv", "curves.svg")

_FIGURES = {
    "pair": ("auc", *(f"p@{cut}" for cut in CUTS), "f1"),
    "sentence": ("f1", "precision", "recall", "auc"),
}
_DIFFERENCES = {
    "first": str,
    "second": str,
    "difference": float,
    "low": float,
    "high": float,
    "p_value": float,
}


@dataclass(frozen=True)
class Trial:
    """What a comparison keeps of one system trained with one seed."""

    system: str
    figures: dict[str, Any]
    curve: Curve
    draws: Array  # (n_draws,) the main figure in each bootstrap draw, the same draws for every trial

    @classmethod
    def of(cls, recipe: Recipe, seconds: float, evaluation: Evaluation, bootstrap_seed: int) -> Trial:
        gold, scores = evaluation.gold, evaluation.scores
        if evaluation.level == "pair":
            draws = bootstrap_aucs([scores[:, 1:]], gold.hits, gold.counts, seed=bootstrap_seed)
        else:
            by_row = np.stack([*gold.decide(scores), gold.counts])
            predicted, correct, n_gold = np.add.reduceat(by_row, evaluation.dataset.pairs.offsets[:-1], 1)
            draws = bootstrap_f1s(correct[None], predicted[None], n_gold, seed=bootstrap_seed)
        figures = {
            "system": recipe.system,
            "seed": recipe.seed,
            **evaluation.metrics,
            "train_seconds": seconds,
        }
        return cls(recipe.system, figures, evaluation.ranking.curve, draws[0])


@dataclass(frozen=True)
class Comparison:
    """`table` has each system's mean and standard deviation (`_std`) over its seeds, and `runs` each seed.

    `differences` has, for every two systems, the gap in the main figure (AUC for pairs, F1 for sentences)
    with its 95% interval from a paired bootstrap over test pairs. It does not cover the luck of the seeds.
    """

    table: pl.DataFrame
    differences: pl.DataFrame
    runs: list[dict[str, Any]] = field(repr=False)
    curves: dict[str, Curve] = field(repr=False)  # of each system's first seed
    failures: dict[str, str]
    protocol: dict[str, Any]

    def markdown_table(self) -> str:
        figures = [name for name in self.table.columns[2:-1] if not name.endswith("_std")]
        rows = [
            [
                row["system"],
                row["seeds"],
                *(_with_spread(row, name) for name in figures),
                f"{row['train_seconds']:.1f}",
            ]
            for row in self.table.iter_rows(named=True)
        ]
        return _markdown(["System", "Seeds", *(name.upper() for name in figures), "Training, s"], rows)

    def markdown_differences(self) -> str:
        gaps = [
            [first, second, f"{gap:+.3f}", f"{low:+.3f} to {high:+.3f}", f"{p_value:.3f}"]
            for first, second, gap, low, high, p_value in self.differences.iter_rows()
        ]
        return _markdown(["First", "Second", "First less second", "95% interval", "p"], gaps)

    def write(self, folder: Path) -> None:
        page = [
            "# Comparison",
            ", ".join(f"{name}: {value}" for name, value in self.protocol.items() if value),
            self.markdown_table(),
            *(f"Failed: {trial}. {reason}" for trial, reason in self.failures.items()),
            "![Precision-recall curves of each system's first seed](curves.svg)",
            "## Differences, by a paired bootstrap over pairs",
            self.markdown_differences(),
        ]
        (folder / "results.md").write_text("\n\n".join(page) + "\n", "utf-8")
        tables = {"systems": self.table.to_dicts(), "differences": self.differences.to_dicts()}
        content = {**self.protocol, **tables, "runs": self.runs, "failures": self.failures}
        (folder / "results.json").write_text(json.dumps(content, indent=2) + "\n", "utf-8")
        write_table(self.table, folder / "results.csv")
        write_table(self.differences, folder / "differences.csv")
        (folder / "curves.svg").write_text(curves_svg(self.curves), "utf-8")


def compare_trials(trials: list[Trial], failures: dict[str, str], sentences: str | None) -> Comparison:
    runs, level = [trial.figures for trial in trials], trials[0].figures["level"]
    figures = [name for name in _FIGURES[level] if name in runs[0]]
    table = (
        pl.DataFrame(runs)
        .group_by("system", maintain_order=True)
        .agg(
            pl.len().alias("seeds"),
            *(part for name in figures for part in (pl.mean(name), pl.std(name).name.suffix("_std"))),
            pl.mean("train_seconds"),
        )
    )
    draws, means = defaultdict(list), dict(table.select("system", figures[0]).iter_rows())
    curves: dict[str, Curve] = {}
    for trial in trials:
        draws[trial.system].append(trial.draws)
        curves.setdefault(trial.system, trial.curve)
    differences = [
        {"first": first, "second": second, "difference": means[first] - means[second]}
        | asdict(difference(np.stack(draws[first]), np.stack(draws[second])))
        for first, second in combinations(draws, 2)
    ]
    protocol = {"level": level, "sentences": sentences, "compared on": figures[0]}
    protocol |= {name: runs[0][name] for name in ("pairs", "gold", "pairs_seen_in_training")}
    return Comparison(table, pl.DataFrame(differences, _DIFFERENCES), runs, curves, failures, protocol)


def _with_spread(row: dict[str, Any], name: str) -> str:
    spread = row[f"{name}_std"]
    return f"{row[name]:.3f}" + ("" if spread is None else f" ± {spread:.3f}")


def _markdown(header: list[str], rows: list[list[Any]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))
