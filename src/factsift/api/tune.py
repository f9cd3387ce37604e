"""`tune`: a grid search with three-fold cross-validation by pair (Yuan, Table 2)."""

import time
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from factsift.api.experiments.grid import TUNING_FILES, Tuning, cross_validate, grid_points
from factsift.api.options import RecipeOptions, TrainOptions, part_of
from factsift.core.devices import choose_device
from factsift.core.errors import TrainingError, require_known
from factsift.core.output.staging import output_folder
from factsift.core.paths import Source
from factsift.core.progress import note
from factsift.core.records import Dataset
from factsift.core.threads import thread_pool
from factsift.dataset.from_records import RecordOptions
from factsift.dataset.opening import open_data, require_a_use
from factsift.systems.training.recipe import Config, choose_recipe, read_config
from factsift.systems.training.trainer import Trainer
from factsift.systems.training.vectors import VectorSource


def tune(
    data: Source | Dataset,
    grid: Config,
    *,
    out: str | Path | None = None,
    system: str | None = None,
    **options: Unpack[TrainOptions],
) -> Tuning:
    """Try every combination of `grid`, a table of settings with a list of values each, on top of the rest."""
    require_known(options, TrainOptions)
    reading, chosen = part_of(options, RecordOptions), part_of(options, RecipeOptions)
    require_a_use(reading, data)
    config, vectors, seed = chosen.get("config"), chosen.get("vectors"), chosen.get("seed", 0)
    arguments = {"system": system, "vectors": vectors and str(vectors), "epochs": chosen.get("epochs")}
    fixed = read_config(config) | {name: value for name, value in arguments.items() if value is not None}
    points, place = grid_points(grid), choose_device(options.get("device", "cpu"))
    recipes = [choose_recipe(config=fixed | point, seed=seed) for point in points]
    with output_folder(out, TUNING_FILES, grid, config) as folder, thread_pool(options.get("threads")):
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
