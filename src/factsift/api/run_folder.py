"""The files of a run's folder that follow from its results and its verdicts."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from factsift.core.errors import FactsiftError, InputError, warn
from factsift.core.output.ownership import CHECKSUMS
from factsift.core.output.staging import output_file
from factsift.core.paths import as_path
from factsift.core.records import Dataset
from factsift.formats.writing import write_facts
from factsift.reviewing.accepted import accepted_in
from factsift.reviewing.inputs import read_inputs
from factsift.reviewing.intake import changed_sheets, news_in, take_in
from factsift.reviewing.keeping import changing
from factsift.reviewing.learning import apply_verdicts, found_in
from factsift.reviewing.report.page import write_report
from factsift.reviewing.results import Results, read_results
from factsift.reviewing.store import VerdictStore
from factsift.reviewing.verdicts import Verdict
lazy from factsift.reviewing.filling import filled_in, wide_table_of

RESULT_FILES = ("facts.csv", "facts.jsonl", "report.html", "metrics.json", CHECKSUMS)


def write_results(stage: Path, results: Results, store: VerdictStore) -> None:
    write_facts(results.facts, stage / "facts.csv")
    write_facts(results.facts, stage / "facts.jsonl")
    write_report(stage / "report.html", results, store)
    text = json.dumps(results.metrics, ensure_ascii=False, indent=2)
    (stage / "metrics.json").write_text(text + "\n", "utf-8")


def write_filled_sheet(store: VerdictStore, folder: Path) -> Path | None:
    """The copy of a wide sheet with the accepted facts, if the run had such a sheet."""
    accepted = accepted_in(store)
    try:
        if not store.actions or not (table := wide_table_of(read_inputs(folder))):
            return None
        with output_file(target := folder / table.filled_name, table.path) as file:
            if file:
                file.write_bytes(filled_in(table, accepted))
    except FactsiftError as error:
        warn(f"Your sheet was not filled in. {error}")
        return None
    return target


class EarlierRuns:
    """What the folder `out` brings to its next run. Without a folder, nothing."""

    def __init__(self, out: str | Path | None, encoding: str = "utf-8") -> None:
        self.store, self._encoding = VerdictStore(None if out is None else as_path(out)), encoding
        self.results: Callable[[], Results | None] = cache(self._read_results)
        if self.store.actions or changed_sheets(self.store):
            self.take_in([])  # now, since accepted.csv may be an input of the run

    def take_in(self, verdicts: Sequence[Verdict]) -> None:
        with changing(self.store, self.results, self._encoding):
            if news := news_in(verdicts, self.store):
                take_in(self.store, news, self.results())

    def teach(self, dataset: Dataset, given: Sequence[Verdict]) -> tuple[Dataset, list[Verdict]]:
        """Keep the `given` verdicts, and apply them to the dataset with all earlier ones."""
        if found := found_in(dataset, news_in(given, self.store)):
            self.take_in(found)
        return apply_verdicts(dataset, self.store.verdicts())

    def _read_results(self) -> Results | None:
        try:
            return read_results(self.store.folder) if self.store.folder else None
        except InputError:  # the next run replaces whatever is amiss
            return None
