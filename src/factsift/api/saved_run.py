"""The result of `run`: its figures, and its folder."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import cast

import numpy as np
import polars as pl

from factsift.api.fact_lists import FactList
from factsift.api.model import Model
from factsift.api.run_folder import RESULT_FILES, EarlierRuns, write_filled_sheet, write_results
from factsift.api.weekly import FIRST_RUNS, first_runs
from factsift.core.errors import warn
from factsift.core.output.ownership import unused_name, written_by_factsift
from factsift.core.output.staging import staged_folder
from factsift.core.paths import as_path
from factsift.core.records import Dataset
from factsift.dataset.statistics import relation_table
from factsift.dataset.store import DATASET_FILES, save_dataset
from factsift.evaluation.ranking import RankMetrics
from factsift.facts.advice import has_types_of_names, what_would_help
from factsift.formats.writing import is_from_rdf, write_facts, write_table
from factsift.kb.schema import schema_table
from factsift.reviewing.inputs import RunInputs, write_inputs
from factsift.reviewing.intake import LEARNED, SHEET, TEACH
from factsift.reviewing.metrics import RelationFigures, RunMetrics
from factsift.reviewing.offers import facts_to_offer
from factsift.reviewing.results import Results
from factsift.reviewing.sampling import draw_review
from factsift.reviewing.verdicts import Verdict, write_doubts, write_sheet, write_verdicts
from factsift.systems.storage import MODEL_FILES, StoredModel, write_model

SCHEMA_FILE = "schema.csv"

# The tables that people edit are not among these: their names are chosen last, to keep what was edited.
RUN_FILES = (
    *RESULT_FILES,
    "facts.nt",
    LEARNED,
    FIRST_RUNS,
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
    metrics: RunMetrics = field(repr=False)
    model: Model
    dataset: Dataset = field(repr=False)
    learned: list[Verdict] = field(repr=False)
    inputs: RunInputs = field(repr=False)

    def save(self, out: str | Path) -> None:
        """Write what `run` writes with `out`. Verdicts that the folder remembers stay there."""
        with staged_folder(folder := as_path(out), RUN_FILES) as stage:
            write_run(self, stage, folder)


def write_run(result: Run, stage: Path, out: Path) -> Run:
    """Write to `stage` the files that will move into `out`. Gives the result with its run's number."""
    earlier = EarlierRuns(out, result.inputs.table_encoding)
    earlier.take_in(result.learned)
    number, history = first_runs(result.facts, earlier, out)
    facts = result.facts.with_columns(history["first_run"].head(len(result.facts)))
    result.metrics["run_number"], result = number, replace(result, facts=facts)
    write_table(history, stage / FIRST_RUNS)
    review = result.metrics["review"]
    review["file"] = unused_name(out / SHEET)
    write_sheet(result.facts, review["facts"], stage / review["file"])
    write_sheet(result.facts, facts_to_offer(result.facts, review["facts"]), stage / unused_name(out / TEACH))
    results = Results(result.facts, result.doubts, result.metrics, entities=result.dataset.entities)
    write_results(stage, results, earlier.store)
    if is_from_rdf(result.dataset.relations):
        write_facts(result.facts, stage / "facts.nt", result.dataset.entities.value_types)
    write_doubts(result.doubts, stage / "doubts.csv")
    write_facts(result.doubts, stage / "doubts.jsonl")
    write_table(schema_table(result.model.schema[1:]), stage / unused_name(out / SCHEMA_FILE))
    write_model(result.model, stage / "model")
    save_dataset(result.dataset, stage / "dataset")
    if result.learned:
        write_verdicts(result.learned, stage / LEARNED)
    write_inputs(result.inputs, out)
    write_filled_sheet(earlier.store, out)
    return result


def warn_of_edited_schema(out: Path) -> None:
    if (file := out / SCHEMA_FILE).is_file() and not written_by_factsift(file):
        warn(f"{file} was edited, and is not in use. Give it with --schema.")


_RELATION_CURVE_POINTS = 20


def run_metrics(
    model: StoredModel,
    dataset: Dataset,
    rankings: list[RankMetrics],
    facts: pl.DataFrame,
    doubts: pl.DataFrame,
    seconds: float,
) -> RunMetrics:
    tally, seed = dataset.tally, int(model.training["settings"]["seed"])
    return {
        "system": model.system,
        "checker": model.checker,
        "new_facts": len(facts),
        "counts": dict(tally.counts),
        "dropped": dict(tally.dropped),
        "examples": dict(tally.examples),
        **model.training,
        "relations": _relation_figures(model, dataset, rankings, facts),
        "curve": asdict(rankings[0].curve),
        "review": draw_review(facts, doubts, seed),
        "seconds": round(seconds, 1),
    }


def _relation_figures(
    model: StoredModel, dataset: Dataset, rankings: list[RankMetrics], facts: pl.DataFrame
) -> list[RelationFigures]:
    n_new = dict(facts["relation"].value_counts().iter_rows())
    figures = cast(list[RelationFigures], relation_table(dataset).to_dicts())
    n_verdicts = np.bincount(dataset.verdicts[:, 1], minlength=len(dataset.relations))[1:].tolist()
    has_types = has_types_of_names(dataset.entities)
    for relation, ranking, figure, n in zip(model.schema[1:], rankings[1:], figures, n_verdicts, strict=True):
        figure["taught"], figure["verdicts"] = relation.n_taught, n
        figure["would_help"] = (
            what_would_help(relation, figure["matched"], has_types) if model.checker else ""
        )
        figure["label"] = relation.label
        figure["wordings"] = list(relation.wordings) if model.checker else []
        n_points = len(ranking.curve.recall)
        points = np.linspace(0, n_points - 1, min(n_points, _RELATION_CURVE_POINTS), dtype=int)
        figure["auc"] = ranking.auc if figure["matched"] else None
        figure["new"] = n_new.get(figure["relation"], 0)
        figure["curve"] = {
            name: np.round(values, 4)[points].tolist() for name, values in vars(ranking.curve).items()
        }
    return figures
