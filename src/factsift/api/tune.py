"""`tune`: a grid search with three-fold cross-validation by pair (Yuan, Table 2)."""

import time
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from factsift.bags.data import open_data
from factsift.bags.from_records import RecordOptions
from factsift.errors import TrainingError
from factsift.experiments.grid import TUNING_FILES, Tuning, cross_validate, grid_points
from factsift.output.staging import optional_folder
from factsift.progress import note
from factsift.runtime import choose_device
from factsift.threads import computing
from factsift.training.config import Config, read_config
from factsift.training.recipe import choose_recipe
from factsift.training.trainer import Trainer
from factsift.training.vectors import VectorSource


def tune(
    data: Any,
    grid: Config,
    *,
    out: str | Path | None = None,
    system: str | None = None,
    config: Config = None,
    vectors: str | Path | None = None,
    seed: int = 0,
    epochs: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    **reading: Unpack[RecordOptions],
) -> Tuning:
    """Try every combination of `grid`, a table of settings with a list of values each, on top of the rest."""
    arguments = {"system": system, "vectors": vectors and str(vectors), "epochs": epochs}
    fixed = read_config(config) | {name: value for name, value in arguments.items() if value is not None}
    points, place = grid_points(grid), choose_device(device)
    recipes = [choose_recipe(config=fixed | point, seed=seed) for point in points]
    with optional_folder(out, TUNING_FILES, grid, config) as folder, computing(threads):
        dataset, rows = open_data(data, **reading), []
        source = VectorSource(dataset)
        for number, (point, recipe) in enumerate(zip(points, recipes, strict=True), 1):
            note(f"Point {number} of {len(points)}: {point}")
            start, figures = time.perf_counter(), dict[str, Any].fromkeys(("auc", "auc_std", "failure"))
            try:
                aucs = cross_validate(Trainer(recipe, source.vectors_for(recipe), place), dataset)
                figures |= {"auc": float(np.mean(aucs)), "auc_std": float(np.std(aucs, ddof=1))}
            except TrainingError as error:
                figures["failure"] = str(error)
            rows.append({**point, **figures, "seconds": time.perf_counter() - start})
        order = sorted(range(len(rows)), key=lambda number: -(rows[number]["auc"] or 0))
        if rows[order[0]]["failure"]:
            raise TrainingError(f"Every point of the grid failed. {rows[0]['failure']}")
        table = pl.DataFrame([rows[number] for number in order], infer_schema_length=None)
        tuning = Tuning(table, fixed | points[order[0]] | {"system": recipes[order[0]].system})
        if folder:
            tuning.write(folder)
    return tuning
