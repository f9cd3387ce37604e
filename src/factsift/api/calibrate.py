"""`calibrate`: from a person's verdicts to the true precision of a run's list."""

from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, cast

import polars as pl

from factsift.api.fact_lists import FactList
from factsift.api.run_folder import RESULT_FILES, write_filled_sheet, write_results
from factsift.core.errors import InputError, OutputError, SettingsError, warn
from factsift.core.output.staging import output_folder
from factsift.core.paths import Source, as_path, is_path, stamp_of
from factsift.dataset.store import load_dataset
from factsift.formats.folders import suffix_of
from factsift.formats.rdf import RDF_SUFFIXES
from factsift.formats.writing import output_table, write_facts
from factsift.reviewing.calibration import Measurement, measure
from factsift.reviewing.estimation import longest_list, precision_of_top
from factsift.reviewing.intake import news_in, resolved, take_in
from factsift.reviewing.keeping import changing
from factsift.reviewing.metrics import Export, ReviewFigures, RunMetrics
from factsift.reviewing.results import Results, read_results
from factsift.reviewing.store import VerdictStore
from factsift.reviewing.verdicts import HOW_TO_JUDGE, Verdict, read_verdicts

_FIGURES = *ReviewFigures.__annotations__, "export"


@dataclass(frozen=True)
class Calibration(FactList):
    """`facts` has the run's facts with their `probability`. `metrics` is as in `metrics.json`.

    `export` has the longest list that meets the precision, if one was asked for. `filled_sheet` is the copy
    of a wide sheet with the accepted facts in it, if the run had one.
    """

    metrics: RunMetrics = field(repr=False)
    export: pl.DataFrame | None = field(default=None, repr=False)
    filled_sheet: Path | None = None


def calibrate(
    run: str | Path,
    verdicts: Source | None = None,
    *,
    precision: float | None = None,
    out: str | Path | None = None,
    encoding: str = "utf-8",
) -> Calibration:
    """Estimate the precision of the run in the folder `run`, and update its files. Nothing is trained.

    It uses the verdicts of the review page and of the folder's review files. `verdicts`, a path, a list or a
    data frame, adds to them. The longest list that meets `precision` goes to `out`, or else to a file such
    as `facts-0.9.csv` in the run's folder.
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
    results, store = read_results(folder), VerdictStore(folder)
    stamp, given = stamp_of(folder / "metrics.json"), _given(verdicts, results, store, folder, encoding)
    own_files = [
        file for file in folder.glob("*") if file.name in (*RESULT_FILES, "doubts.csv", "doubts.jsonl")
    ]
    table, entries = output_table(target, verdicts, own_files), list(RESULT_FILES)
    # A list in the run's folder is replaced together with the run's files, and is copied as one of them.
    inside = target.name if target is not None and target.parent == folder else None
    if inside:
        table, entries = nullcontext(), [*entries, inside]
    with output_folder(folder, entries, verdicts) as stage, table as outside:
        if stamp_of(folder / "metrics.json") != stamp:
            raise OutputError(f"{folder}: another command has just changed this run. Repeat this one.")
        with changing(store, lambda: results, encoding):
            take_in(store, given, results)
        measured, export = measure(results, store), None
        _require_a_review(measured, store, results, needs_one=precision is not None)
        results = _with_figures(results, measured)
        if precision is not None and target is not None:
            export, results.metrics["export"] = _export(results, measured, store, precision, target.name)
            if file := stage / inside if stage and inside else outside:
                is_rdf = suffix_of(file) in RDF_SUFFIXES  # where dates and numbers are literals
                write_facts(
                    export, file, load_dataset(folder / "dataset").entities.value_types if is_rdf else None
                )
        if stage:
            write_results(stage, results, store)
    return Calibration(results.facts, results.metrics, export, write_filled_sheet(store, folder))


def _given(
    verdicts: Any, results: Results, store: VerdictStore, folder: Path, encoding: str
) -> list[Verdict]:
    """Those that are news to the store, as the run spells them."""
    if verdicts is None:
        return []
    if is_path(verdicts) and not (path := as_path(verdicts)).exists() and (folder / path.name).is_file():
        raise InputError(
            "there is no such file", f"The run has one of that name: {folder / path.name}", source=path
        )
    found, unknown = resolved(news_in(read_verdicts(verdicts, encoding), store), results)
    if stray := next((verdict for verdict in unknown if verdict.key not in store.current), None):
        fix = "Correct or remove the row, or give the file to the run that it comes from"
        raise stray.error("is not among this run's facts or doubts", fix)
    return found + unknown


def _require_a_review(
    measured: Measurement, store: VerdictStore, results: Results, *, needs_one: bool
) -> None:
    sheet = results.metrics["review"]["file"]
    if not store.current:
        raise InputError("no row has a verdict", HOW_TO_JUDGE, source=f"{results.folder}/{sheet}")
    if measured.probability is None and (needs_one or "unstated" not in measured.figures):
        problem = "no yes or no comes from the random draw of this run's new facts, and others would bias it"
        fix = f"Answer from the top of {sheet}, or in the Review tab of `factsift review`"
        if needs_one:
            raise InputError(f"the verdicts are kept, but {problem}", fix, source=results.folder)
        warn(f"The verdicts are kept, but there is no estimate: {problem}. {fix}.")


def _with_figures(results: Results, measured: Measurement) -> Results:
    facts = results.facts.drop("probability", strict=False)
    if measured.probability is not None:
        facts = facts.with_columns(probability=measured.probability)
    metrics = {name: figure for name, figure in results.metrics.items() if name not in _FIGURES}
    return replace(results, facts=facts, metrics=cast(RunMetrics, metrics | measured.figures))


def _export(
    results: Results, measured: Measurement, store: VerdictStore, precision: float, file: str
) -> tuple[pl.DataFrame, Export]:
    """The figures are those of the top so many. Leaving out the rejected ones can only improve on them."""
    n_top = longest_list(measured.answers, results.facts["probability"].to_numpy(), precision)
    share = precision_of_top(measured.answers, n_top) if n_top else None
    rejected = [key for key, entry in store.current.items() if entry.verdict == "no"]
    export = results.facts.head(n_top).filter(~results.fact_keys.head(n_top).is_in(rejected))
    figures = Export(file=file, precision=precision, top=n_top, facts=len(export))
    return export, cast(Export, figures | asdict(share)) if share else figures
