"""`calibrate`: from a person's verdicts to the true precision of a run's list."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from factsift.api.results import RESULT_FILES, read_learned, read_results, write_results
from factsift.errors import OutputError, SettingsError
from factsift.extraction.writing import optional_table, write_facts
from factsift.output.staging import optional_folder
from factsift.paths import as_path, stamp_of
from factsift.report.notebook import facts_html
from factsift.review.calibration import answers_about, check_verdicts, reviewed_precision, unstated_share
from factsift.review.estimation import Answers, longest_list, precision_of_top, probabilities
from factsift.review.keys import keys_of
from factsift.review.verdicts import read_verdicts

_FIGURES = "reviewed", "reviewed_precision", "unstated", "export"


@dataclass(frozen=True)
class Calibration:
    """`facts` has the run's facts with their `probability`. `metrics` is as in `metrics.json`.

    `export` has the longest list that meets the precision, if one was asked for.
    """

    facts: pl.DataFrame
    metrics: dict[str, Any] = field(repr=False)
    export: pl.DataFrame | None = field(default=None, repr=False)

    def _repr_html_(self) -> str:
        return facts_html(self.facts)


def calibrate(
    run: str | Path,
    verdicts: Any,
    *,
    precision: float | None = None,
    out: str | Path | None = None,
    encoding: str = "utf-8",
) -> Calibration:
    """Estimate the precision of the run in the folder `run`, and update its files. Nothing is trained.

    `verdicts` is a path, a list or a data frame. They replace those of any earlier call. The longest list
    that meets `precision` goes to `out`, or else to a file such as `facts-0.9.csv` in the run's folder.
    """
    if precision is None and out is not None:
        raise SettingsError("out names the file for the list that meets a precision. Give precision too.")
    if precision is not None and not 0 < precision <= 1:
        raise SettingsError(f"precision must be above 0 and at most 1, such as 0.9, not {precision:g}.")
    folder = as_path(run)
    target = None if precision is None else out or folder / f"facts-{precision:g}.csv"
    facts, doubts, metrics = read_results(folder)
    stamp = stamp_of(folder / "metrics.json")
    facts = facts.drop("probability", strict=False)
    metrics = {name: figure for name, figure in metrics.items() if name not in _FIGURES}
    review, given = metrics["review"], read_verdicts(verdicts, encoding)
    advice = f"review this run's draw, in its report.html or {review['file']}"
    learned = [verdict.key for verdict in read_learned(folder)]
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
    if precision is not None:
        export, figures = _export(facts, new, by_key, precision)
        metrics["export"] = {"file": str(target), **figures}

    own_files = [
        file for file in folder.glob("*") if file.name in (*RESULT_FILES, "doubts.csv", "doubts.jsonl")
    ]
    with (
        optional_folder(folder, RESULT_FILES, verdicts) as stage,
        optional_table(target, verdicts, own_files) as file,
    ):
        if stamp_of(folder / "metrics.json") != stamp:
            raise OutputError(f"{folder}: another command has just changed this run. Repeat this one.")
        if file and export is not None:
            write_facts(export, file)
        if stage:
            write_results(stage, facts, doubts, metrics, by_key)
    return Calibration(facts, metrics, export)


def _export(
    facts: pl.DataFrame, answers: Answers, by_key: dict[str, str], precision: float
) -> tuple[pl.DataFrame, dict[str, Any]]:
    """The figures are those of the top so many. Leaving out the rejected ones can only improve on them."""
    n_top = longest_list(answers, facts["probability"].to_numpy(), precision)
    share, top = precision_of_top(answers, n_top) if n_top else None, facts.head(n_top)
    export = top.filter(pl.Series([by_key.get(key) != "no" for key in keys_of(top)], dtype=pl.Boolean))
    return export, {
        "precision": precision,
        "top": n_top,
        "facts": len(export),
        **(asdict(share) if share else {}),
    }
