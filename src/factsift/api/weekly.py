"""What a later run into a folder takes over: which facts were listed before, and maybe the model."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import polars as pl

from factsift.api.model import Model
from factsift.api.run_folder import EarlierRuns
from factsift.core.errors import InputError, SettingsError, warn
from factsift.core.paths import as_path, local_folder
from factsift.core.records import Dataset
from factsift.reviewing.keys import keys_of
from factsift.systems.storage import MODEL_FILES, read_model

FIRST_RUNS = "first_runs.csv"

_SCHEMA = {"key": pl.String, "first_run": pl.Int64}
_FOR_TRAINING = "system", "config", "vectors", "epochs"


def first_runs(facts: pl.DataFrame, earlier: EarlierRuns, folder: Path) -> tuple[int, pl.DataFrame]:
    """The number of this run, and the first run of every fact that has been listed, these `facts` first."""
    number, before = 1, pl.DataFrame(schema=_SCHEMA)
    if (folder / FIRST_RUNS).is_file() and (folder / "metrics.json").is_file():
        number = json.loads((folder / "metrics.json").read_bytes()).get("run_number", 1) + 1
        before = pl.read_csv((folder / FIRST_RUNS).read_bytes(), schema=_SCHEMA)
    elif last := earlier.results():  # from before there were numbers, or a copy without the file
        number = last.metrics.get("run_number", 1) + 1
        own = last.facts.get_column("first_run", default=pl.repeat(1, len(last.facts), eager=True))
        before = pl.DataFrame([last.fact_keys, own.alias("first_run")]).cast(pl.Schema(_SCHEMA))
    before, keys = before.unique("key", keep="first", maintain_order=True), keys_of(facts).to_frame()
    listed = keys.join(before, "key", "left", maintain_order="left").fill_null(number)
    return number, pl.concat([listed, before.join(keys, "key", "anti", maintain_order="left")])


def kept_model(out: str | Path | None, options: Mapping[str, object], device: str) -> Model:
    """The model that `--no-training` keeps."""
    if out is None:
        raise SettingsError(
            "--no-training keeps the model in the folder of an earlier run. Name it with --out."
        )
    if unused := [f"--{name}" for name in _FOR_TRAINING if options.get(name) is not None]:
        raise SettingsError(f"--no-training keeps the folder's model, so leave out {' and '.join(unused)}.")
    if not ((folder := as_path(out) / "model") / MODEL_FILES[0]).is_file():
        raise InputError("there is no model to keep", "Run once without --no-training", source=out)
    with local_folder(folder) as here:
        return Model(**read_model(here), device=device)


def within_model(dataset: Dataset, model: Model) -> Dataset:
    """The dataset with the model's relations, and no facts of any other."""
    dataset, n_relations = dataset.with_relations(model.relations), len(model.relations)
    if others := dataset.relations[n_relations:]:
        warn(f"Run without --no-training to learn these new relations: {', '.join(others[:30])}")
    facts = dataset.facts[dataset.facts[:, 1] < n_relations]
    dataset.tally.drop("facts of relations that the model lacks", len(dataset.facts) - len(facts))
    return replace(dataset, relations=model.relations, facts=facts)
