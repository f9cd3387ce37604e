"""The result of `run`, and its folder."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from factsift.api.results import LEARNED, RESULT_FILES, SHEET, read_learned, write_results
from factsift.bags.store import DATASET_FILES, save_dataset
from factsift.extraction.writing import is_from_rdf, write_facts
from factsift.extractor.fact_lists import FactList
from factsift.extractor.model import Model
from factsift.extractor.storage import MODEL_FILES, write_model
from factsift.output.receipts import spare_name
from factsift.output.staging import staged_folder
from factsift.paths import as_path
from factsift.records import Dataset
from factsift.review.sheet import write_doubts, write_sheet, write_verdicts
from factsift.review.verdicts import Verdict

# The review file is not among these: its name is chosen last, when it is known whether it was filled in.
RUN_FILES = (
    *RESULT_FILES,
    "facts.nt",
    "doubts.csv",
    "doubts.jsonl",
    *(f"model/{name}" for name in MODEL_FILES),
    *(f"dataset/{name}" for name in DATASET_FILES),
)


@dataclass(frozen=True)
class Run(FactList):
    """`advice` says where the list ends and what would improve it. `metrics` is as in `metrics.json`.

    `doubts` has the known facts, those with the least support in the text first.
    """

    advice: list[str]
    doubts: pl.DataFrame = field(repr=False)
    metrics: dict[str, Any] = field(repr=False)
    model: Model
    dataset: Dataset = field(repr=False)
    learned: list[Verdict] = field(repr=False)

    def save(self, out: str | Path) -> None:
        """Write what `run` writes with `out`. Verdicts that the folder remembers stay there."""
        with staged_folder(folder := as_path(out), (*RUN_FILES, LEARNED)) as stage:
            by_key = {verdict.key: verdict for verdict in (*read_learned(folder), *self.learned)}
            write_run(replace(self, learned=list(by_key.values())), stage, folder)


def write_run(result: Run, stage: Path, out: Path) -> None:
    """Write to `stage` the files that will move into `out`."""
    review = result.metrics["review"]
    review["file"] = spare_name(out / SHEET)
    write_sheet(result.facts, review["facts"], stage / review["file"])
    write_results(stage, result.facts, result.doubts, result.metrics)
    if is_from_rdf(result.dataset.relations):
        write_facts(result.facts, stage / "facts.nt")
    write_doubts(result.doubts, stage / "doubts.csv")
    write_facts(result.doubts, stage / "doubts.jsonl")
    write_model(result.model, stage / "model")
    save_dataset(result.dataset, stage / "dataset")
    if result.learned:
        write_verdicts(result.learned, stage / LEARNED)
