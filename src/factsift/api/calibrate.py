"""`calibrate`: from a person's verdicts to the true precision of a run's list."""

from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, cast

import polars as pl

from factsift.api.fact_lists import FactList
from factsift.api.run_folder import RESULT_FILES, read_learned, read_results, write_results
from factsift.core.errors import InputError, OutputError, SettingsError
from factsift.core.output.staging import output_folder
from factsift.core.paths import Source, as_path, is_path, stamp_of
from factsift.formats.writing import output_table, write_facts
from factsift.reviewing.estimation import (
    Answers,
    answers_about,
    check_verdicts,
    longest_list,
    precision_of_top,
    probabilities,
    reviewed_precision,
    unstated_share,
)
from factsift.reviewing.keys import keys_of
from factsift.reviewing.metrics import Export, RunMetrics
from factsift.reviewing.verdicts import read_verdicts

_FIGURES = "reviewed", "reviewed_precision", "unstated", "export"


@dataclass(frozen=True)
class Calibration(FactList):
    """`facts` has the run's facts with their `probability`. `metrics` is as in `metrics.json`.

    `export` has the longest list that meets the precision, if one was asked for.
    """

    metrics: RunMetrics = field(repr=False)
    export: pl.DataFrame | None = field(default=None, repr=False)


def calibrate(
    run: str | Path,
    verdicts: Source | None = None,
    *,
    precision: float | None = None,
    out: str | Path | None = None,
    encoding: str = "utf-8",
) -> Calibration:
    """Estimate the precision of the run in the folder `run`, and update its files. Nothing is trained.

    `verdicts` is a path, a list or a data frame, by default the run's own review file. They replace those of
    any earlier call. The longest list that meets `precision` goes to `out`, or else to a file such as
    `facts-0.9.csv` in the run's folder.
    """
    if precision is None and out is not None:
        raise SettingsError("out names the file for the list that meets a precision. Give precision too.")
    if precision is not None and not 0 < precision <= 1:
        raise SettingsError(f"precision must be above 0 and at most 1, such as 0.9, not {precision:g}.")
    if not is_path(run):
        raise SettingsError(
            'calibrate needs the folder of a run. Write it first, with result.save("results").'
        )
    folder = as_path(run)
    target = None if precision is None else as_path(out) if out else folder / f"facts-{precision:g}.csv"
    facts, doubts, metrics = read_results(folder)
    stamp = stamp_of(folder / "metrics.json")
    facts = facts.drop("probability", strict=False)
    metrics = cast(RunMetrics, {name: figure for name, figure in metrics.items() if name not in _FIGURES})
    review = metrics["review"]
    verdicts = _review_file(verdicts, folder, review["file"])
    given, learned = read_verdicts(verdicts, encoding), [verdict.key for verdict in read_learned(folder)]
    advice = f"review this run's draw, in its report.html or {review['file']}"
    if learned and {verdict.key for verdict in given if verdict.verdict != "unsure"} <= set(learned):
        problem = "this run has learned from these verdicts, so they cannot measure it"
        raise given[0].origin.error(problem, f"For a new estimate, {advice}")
    check_verdicts(
        given, facts, doubts, learned, f"Correct or remove the row. If the file is another run's, {advice}"
    )

    by_key = {verdict.key: verdict.verdict for verdict in given}
    new, new_counts = answers_about(facts, review["facts"], by_key)
    known, known_counts = answers_about(doubts, review["doubts"], by_key)
    if not len(new.decided.places) and (precision or not len(known.decided.places)):
        problem = "no yes or no here comes from the review of this run's new facts, and others would bias it"
        raise given[0].origin.error(problem, f"Start at the first fact, and {advice}")
    metrics["reviewed"] = {"facts": new_counts, "doubts": known_counts}
    if len(known.decided.places):
        metrics["unstated"] = unstated_share(known, len(doubts))
    if len(new.decided.places):
        facts = facts.with_columns(probability=probabilities(new, facts["score"].to_numpy()))
        metrics["reviewed_precision"] = reviewed_precision(new, len(facts))
    export = None
    if precision is not None and target is not None:
        export, metrics["export"] = _export(facts, new, by_key, precision, target.name)

    own_files = [
        file for file in folder.glob("*") if file.name in (*RESULT_FILES, "doubts.csv", "doubts.jsonl")
    ]
    table, entries = output_table(target, verdicts, own_files), list(RESULT_FILES)
    # A list in the run's folder is replaced together with the run's files, and is copied as one of them.
    inside = target.name if target is not None and target.parent == folder else None
    if inside:
        table, entries = nullcontext(), [*entries, inside]
    with output_folder(folder, entries, verdicts) as stage, table as outside:
        file = stage / inside if stage and inside else outside
        if stamp_of(folder / "metrics.json") != stamp:
            raise OutputError(f"{folder}: another command has just changed this run. Repeat this one.")
        if file and export is not None:
            write_facts(export, file)
        if stage:
            write_results(stage, facts, doubts, metrics, by_key)
    return Calibration(facts, metrics, export)


def _review_file(verdicts: Any, folder: Path, own: str) -> Any:
    if verdicts is None:
        return folder / own
    if is_path(verdicts) and not (path := as_path(verdicts)).exists() and (folder / path.name).is_file():
        raise InputError(
            "there is no such file", f"The run has one of that name: {folder / path.name}", source=path
        )
    return verdicts


def _export(
    facts: pl.DataFrame, answers: Answers, by_key: dict[str, str], precision: float, file: str
) -> tuple[pl.DataFrame, Export]:
    """The figures are those of the top so many. Leaving out the rejected ones can only improve on them."""
    n_top = longest_list(answers, facts["probability"].to_numpy(), precision)
    share, top = precision_of_top(answers, n_top) if n_top else None, facts.head(n_top)
    export = top.filter(pl.Series([by_key.get(key) != "no" for key in keys_of(top)], dtype=pl.Boolean))
    figures = Export(file=file, precision=precision, top=n_top, facts=len(export))
    return export, cast(Export, figures | asdict(share)) if share else figures
