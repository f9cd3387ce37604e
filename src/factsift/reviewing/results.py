"""What a run found, as its folder has it."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from factsift.core.errors import InputError
from factsift.core.output.ownership import CHECKSUMS, reading, written_by_factsift
from factsift.core.output.staging import recover
from factsift.core.records import Dataset, Entities
from factsift.dataset.store import is_dataset, load_dataset
from factsift.reviewing.keys import keys_of
from factsift.reviewing.metrics import RunMetrics
from factsift.reviewing.sampling import name_of_run

_USUAL_COLUMNS = "head", "relation", "tail", "score", "head_name", "tail_name", "evidence", "document"
_SPANS = dict.fromkeys(("start", "head_start", "head_end", "tail_start", "tail_end"), pl.Int64)
_EVIDENCE = pl.List(pl.Struct({"text": pl.String, "score": pl.Float32, "document": pl.String, **_SPANS}))
_TYPES: dict[str, Any] = {"score": pl.Float32, "stated": pl.Float32, "evidence": _EVIDENCE}


@dataclass(frozen=True)
class Results:
    facts: pl.DataFrame = field(repr=False)
    doubts: pl.DataFrame = field(repr=False)
    metrics: RunMetrics = field(repr=False)
    folder: Path | None = None
    entities: Entities | None = field(default=None, repr=False)  # of a run that is not in a folder yet

    @property
    def name(self) -> str:
        return self.metrics["review"]["run"]

    @cached_property
    def fact_keys(self) -> pl.Series:
        return keys_of(self.facts)

    @cached_property
    def doubt_keys(self) -> pl.Series:
        return keys_of(self.doubts)

    @cached_property
    def dataset(self) -> Dataset | None:
        """None in a copy of the run that lacks it."""
        has_one = self.folder is not None and is_dataset(self.folder / "dataset")
        return load_dataset(self.folder / "dataset") if self.folder and has_one else None

    def names_of(self, ids: pl.Series) -> pl.Series:
        """Of any entities, listed or not. Without the dataset, each goes by its id."""
        ids = ids.cast(pl.String)
        entities = (self.entities or (self.dataset and self.dataset.entities)) if ids.count() else None
        return ids.replace(entities.ids, entities.names) if entities else ids


def read_results(folder: Path) -> Results:
    """The draw refers to the order of the facts and the doubts, so the files must be as written."""
    facts, doubts, metrics = files = [
        folder / name for name in ("facts.jsonl", "doubts.jsonl", "metrics.json")
    ]
    recover(folder)
    for file in files:
        _require_as_written(file)
    with reading(metrics):
        figures = json.loads(metrics.read_bytes())
    new, known, review = _read_facts(facts), _read_facts(doubts), figures["review"]
    # factsift's own files need not belong together: `extract` may have written one, or an earlier run.
    if name_of_run(new, known, review["facts"] + review["doubts"]) != review["run"]:
        problem = "facts.jsonl, doubts.jsonl and metrics.json do not come from one run"
        raise InputError(problem, "Restore the one that was replaced, or run again", source=folder)
    return Results(new, known, figures, folder)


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
    if not content:
        return _no_facts(path.with_suffix(".csv"))
    # As bytes, since polars would take a path with brackets in it for a pattern.
    facts = pl.read_ndjson(content, infer_schema_length=None)
    return facts.with_columns(pl.col("^(score|stated)$").cast(pl.Float32))


def _no_facts(table: Path) -> pl.DataFrame:
    """Empty JSON lines have no columns, but the empty CSV file beside them has."""
    with reading(table):
        names = pl.read_csv(table.read_bytes()).columns if table.is_file() else list(_USUAL_COLUMNS)
    return pl.DataFrame(schema={name: _TYPES.get(name, pl.String) for name in names})
