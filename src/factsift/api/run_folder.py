"""The files of a run that hold its results. `run` writes them, and `calibrate` reads them back."""

import json
from collections.abc import Mapping
from pathlib import Path

import polars as pl

from factsift.core.errors import InputError
from factsift.core.output.ownership import CHECKSUMS, reading, written_by_factsift
from factsift.core.output.staging import recover
from factsift.core.paths import as_path
from factsift.formats.writing import write_facts
from factsift.reviewing.metrics import RunMetrics
from factsift.reviewing.report.page import write_report
from factsift.reviewing.sampling import name_of_run
from factsift.reviewing.verdicts import Verdict, read_verdicts

RESULT_FILES = ("facts.csv", "facts.jsonl", "report.html", "metrics.json", CHECKSUMS)
SHEET, LEARNED = "review.csv", "learned.csv"


def write_results(
    folder: Path,
    facts: pl.DataFrame,
    doubts: pl.DataFrame,
    metrics: RunMetrics,
    verdicts: Mapping[str, str] | None = None,
) -> None:
    write_facts(facts, folder / "facts.csv")
    write_facts(facts, folder / "facts.jsonl")
    write_report(folder / "report.html", facts, doubts, metrics, verdicts)
    (folder / "metrics.json").write_text(json.dumps(metrics, ensure_ascii=False, indent=2) + "\n", "utf-8")


def read_results(folder: Path) -> tuple[pl.DataFrame, pl.DataFrame, RunMetrics]:
    """The facts, the doubts and the metrics. The draw refers to their order, so they must be as written."""
    facts, doubts, metrics = files = [
        folder / name for name in ("facts.jsonl", "doubts.jsonl", "metrics.json")
    ]
    recover(folder)
    for file in files:
        _require_as_written(file)
    with reading(metrics):
        figures = json.loads(metrics.read_bytes())
    known = _read_facts(doubts)
    place = known.get_column_index("document") + 1
    no_facts = known.clear().insert_column(place, pl.Series("new_entity", dtype=pl.String))
    no_facts = no_facts.with_columns(conflict=pl.lit(None, pl.String))
    new, review = _read_facts(facts) if facts.stat().st_size else no_facts, figures["review"]
    # factsift's own files need not belong together: `extract` may have written one, or an earlier run.
    if name_of_run(new, known, review["facts"] + review["doubts"]) != review["run"]:
        problem = "facts.jsonl, doubts.jsonl and metrics.json do not come from one run"
        raise InputError(problem, "Restore the one that was replaced, or run again", source=folder)
    return new, known, figures


def read_learned(folder: str | Path | None) -> list[Verdict]:
    """The verdicts that the runs in this folder have learned from so far."""
    return read_verdicts(file) if folder is not None and (file := as_path(folder) / LEARNED).is_file() else []


def _require_as_written(file: Path) -> None:
    with reading(file):
        try:
            file.stat()  # `is_file` would hide that the folder is unreadable
        except FileNotFoundError, NotADirectoryError:
            problem = f"this is not the folder of a run: it has no {file.name}"
            raise InputError(problem, "Name the --out folder of `factsift run`", source=file.parent) from None
    if not written_by_factsift(file):
        fix = f"Restore it, with the run's {CHECKSUMS} beside it, or run again"
        raise InputError("this is not the file that the run wrote", fix, source=file)


def _read_facts(path: Path) -> pl.DataFrame:
    with reading(path):
        content = path.read_bytes()
    # As bytes, since polars would take a path with brackets in it for a pattern.
    facts = pl.read_ndjson(content, infer_schema_length=None)
    # A run from before the check has no such column, and an unchecked one no value to show its type.
    stated = pl.col("stated") if "stated" in facts.columns else pl.lit(None)
    return facts.with_columns(pl.col("score").cast(pl.Float32), stated=stated.cast(pl.Float32))
