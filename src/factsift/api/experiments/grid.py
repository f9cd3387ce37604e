"""A grid of settings, and the cross-validated figure of each point."""

import json
import math
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from factsift.core.errors import SettingsError
from factsift.core.records import Dataset
from factsift.dataset.split import folds_of
from factsift.evaluation.held_out import Gold
from factsift.formats.writing import write_table
from factsift.systems.training.folds import train_folds
from factsift.systems.training.recipe import Config, read_config
from factsift.systems.training.trainer import Trainer

TUNING_FILES = ("results.csv", "results.json", "best.json")
MAX_POINTS = 10_000


@dataclass(frozen=True)
class Tuning:
    """`table` has a row for each point of the grid, best first. `best` is a config for the winner."""

    table: pl.DataFrame
    best: dict[str, Any]

    def write(self, folder: Path) -> None:
        write_table(self.table, folder / "results.csv")
        for name, content in ("results.json", self.table.to_dicts()), ("best.json", self.best):
            (folder / name).write_text(json.dumps(content, indent=2) + "\n", "utf-8")


def grid_points(grid: Config) -> list[dict[str, Any]]:
    """Every combination of a table of lists. A single value is a list of one."""
    choices = {
        name: values if isinstance(values, list | tuple) else [values]
        for name, values in read_config(grid).items()
    }
    n_points = math.prod(map(len, choices.values()))
    if not choices or not 0 < n_points <= MAX_POINTS:
        raise SettingsError(
            f"A grid needs from 1 to {MAX_POINTS:,} combinations. Give each setting a list of values, "
            "as in: hidden_width = [100, 150, 200]"
        )
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


def cross_validate(trainer: Trainer, dataset: Dataset) -> list[float]:
    """The AUC on each fold that has a fact, from a model trained on the other folds."""
    scorers = train_folds(trainer, dataset).scorers
    folds = folds_of(dataset, len(scorers))
    parts = (dataset.select(np.flatnonzero(folds == fold)) for fold in range(len(scorers)))
    return [
        Gold.of_pairs(part, scorer.relations).auc(scorer.score(part).pairs)
        for scorer, part in zip(scorers, parts, strict=True)
        if len(part.labels)
    ]
