"""What the review page asks of a run's folder. Another command may change the folder at any time."""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from factsift.core.errors import FactsiftError, InputError
from factsift.core.paths import stamp_of
from factsift.formats.writing import safe_for_spreadsheets
from factsift.reviewing.accepted import accepted_in, write_accepted
from factsift.reviewing.calibration import measure
from factsift.reviewing.filling import WideTable, filled_in, wide_table_of
from factsift.reviewing.inputs import read_inputs
from factsift.reviewing.intake import changed_sheets, take_in_sheets
from factsift.reviewing.keys import key_of
from factsift.reviewing.report.labels import label_of
from factsift.reviewing.report.page import estimate_html, review_page
from factsift.reviewing.report.payload import payload_json
from factsift.reviewing.results import Results, read_results
from factsift.reviewing.store import PAGE, Entry, VerdictStore
from factsift.reviewing.surroundings import around_in_corpus, around_in_dataset
from factsift.reviewing.workbooks import workbook_of

type Cell = str | int | float | None

_MOST_KNOWN = 2000  # facts shown about one entity


@dataclass(frozen=True)
class _Run:
    stamp: object
    results: Results
    page: str
    payload: bytes


class Session:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._run, self._store = self._read_run(), VerdictStore(folder)
        self._problems: dict[str, str] = {}
        with self._store.locked():
            self._write_accepted()
            self._read_sheets()

    def page(self) -> str:
        with self._lock:
            self._catch_up()
            return self._run.page

    def payload(self) -> bytes:
        return self._run.payload

    def changes(self, seen: str) -> dict[str, object]:
        """The verdicts that differ since the action `seen`. All of them, if that is not in the store."""
        with self._lock:
            self._catch_up()
            actions, current = self._store.actions, self._store.current
            start = next((at + 1 for at in reversed(range(len(actions))) if actions[at].id == seen), 0)
            undone = {action.undoes for action in actions[start:]}
            touched = [*(action for action in actions[:start] if action.id in undone), *actions[start:]]
            keys = (
                dict.fromkeys(entry.key for action in touched for entry in action.verdicts)
                if start
                else current
            )
            return {
                "run": self._run.results.name,
                "seen": actions[-1].id if actions else "",
                "isWhole": not start,
                "verdicts": [[key, current[key].model_dump() if key in current else None] for key in keys],
                "problem": " ".join(self._problems.values()),
            }

    def judge(self, verdicts: Sequence[Entry], undoes: str) -> str:
        """The action's id, once it is on the disk. The facts may be those of an earlier run."""
        entries = [
            each.model_copy(update={"key": key_of(each.head, each.relation, each.tail)}) for each in verdicts
        ]
        with self._lock, self._store.locked():
            self._read_sheets()  # what was saved there came first
            accepted = accepted_in(self._store)
            action = self._store.add(PAGE, entries, undoes=undoes)
            if accepted != accepted_in(self._store):
                self._write_accepted()
        return action

    def estimate(self) -> dict[str, object]:
        with self._lock:
            results = self._run.results
            measured = measure(results, self._store)
        figures, probability = measured.figures, measured.probability
        return {
            "run": results.name,
            "html": estimate_html(figures, results),
            "percents": None if probability is None else np.rint(100 * probability).astype(int).tolist(),
        }

    def known_about(self, id_: str) -> dict[str, object]:
        """The knowledge base's facts about an entity, in the text or not."""
        dataset = self._run.results.dataset
        if dataset is None or id_ not in (ids := dataset.entities.ids):
            return {"facts": [], "more": 0}
        names, own = dataset.entities.names, dataset.facts[(dataset.facts[:, ::2] == ids.index(id_)).any(1)]
        facts = [
            {
                "key": key_of(ids[head], dataset.relations[relation], ids[tail]),
                **{"head": ids[head], "relation": dataset.relations[relation], "tail": ids[tail]},
                **{"head_name": label_of(names[head]), "tail_name": label_of(names[tail])},
            }
            for head, relation, tail in own[:_MOST_KNOWN].tolist()
        ]
        return {"facts": facts, "more": len(own) - len(facts)}

    def surroundings(self, document: str, start: int, text: str) -> tuple[str, str]:
        found = around_in_corpus(read_inputs(self._folder), document, start, text)
        if found is None and (dataset := self._run.results.dataset):
            return around_in_dataset(dataset.sentences, document, start, text)
        return found or ("", "")

    def download(self, kind: str, columns: dict[str, list[Cell]]) -> bytes:
        table = pl.DataFrame([pl.Series(name, cells, strict=False) for name, cells in columns.items()])
        if kind == "xlsx":
            return workbook_of(table)
        # Without the mark, Excel takes the file for one in the system's own encoding.
        safe_for_spreadsheets(table).write_csv(content := io.BytesIO(), include_bom=True)
        return content.getvalue()

    def filled_sheet(self) -> bytes:
        if (table := self._wide_table()) is None:
            raise InputError("The sheet that was given as --kb is gone", "Put it back, or run again")
        with self._lock:
            self._catch_up()
            accepted = accepted_in(self._store)
        return filled_in(table, accepted)

    def _wide_table(self) -> WideTable | None:
        return wide_table_of(read_inputs(self._folder))

    def _read_run(self) -> _Run:
        stamp = self._stamp()
        results, table = read_results(self._folder), None
        with suppress(InputError):
            table = self._wide_table()
        page = review_page(results, table.filled_name if table else None)
        return _Run(stamp, results, page, payload_json(results).encode())

    def _stamp(self) -> object:
        return stamp_of(file) if (file := self._folder / "metrics.json").is_file() else None

    def _catch_up(self) -> None:
        with suppress(FactsiftError, OSError):  # a run is moving in, and will be whole at the next request
            if self._stamp() != self._run.stamp:
                self._run = self._read_run()
        self._store.refresh()
        if self._problems or changed_sheets(self._store):
            with self._store.locked():
                self._read_sheets()
                self._write_accepted()

    def _read_sheets(self) -> None:
        with self._noting_problem("sheets"):
            n_actions = len(self._store.actions)
            take_in_sheets(self._store, lambda: self._run.results, "utf-8")
            if len(self._store.actions) > n_actions:
                self._write_accepted()

    def _write_accepted(self) -> None:
        with self._noting_problem("accepted"):
            write_accepted(self._store, self._folder)

    @contextmanager
    def _noting_problem(self, task: str) -> Iterator[None]:
        """The page shows it, and judging goes on."""
        self._problems.pop(task, None)
        try:
            yield
        except FactsiftError as error:
            self._problems[task] = str(error)
