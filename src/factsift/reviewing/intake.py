"""Verdicts from tables, into the store.

A row counts when it is new or has changed since its table was last read. So reading a table again never
undoes what was decided afterwards, and an empty cell takes nothing back.
"""

import hashlib
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from factsift.core.errors import warn
from factsift.core.output.ownership import digest_of, reading, written_by_factsift
from factsift.core.paths import is_remote
from factsift.formats.writing import with_best_sentence
from factsift.reviewing.results import Results
from factsift.reviewing.store import STORE, Entry, VerdictStore
from factsift.reviewing.verdicts import KeyIndex, Verdict, read_verdicts

SHEET, TEACH, LEARNED = "review.csv", "teach.csv", "learned.csv"

_SHEET_NAME = re.compile(r"(review|teach)(-\d+)?\.csv")
_DETAILS = "head_name", "tail_name", "unit", "evidence", "document"


def changed_sheets(store: VerdictStore) -> dict[Path, str]:
    """The folder's own tables that have something unread, the oldest first, each with its digest."""
    if (folder := store.folder) is None:
        return {}
    sheets = [file for file in folder.glob("*.csv") if _SHEET_NAME.fullmatch(file.name)]
    sheets.sort(key=lambda file: (not _is_teaching(file.name), len(file.name), file.name))
    filled = [sheet for sheet in sheets if not written_by_factsift(sheet) and sheet.stat().st_size]
    if not store.actions and (folder / LEARNED).is_file():
        # A folder from before the store. What it learned overrules all sheets but that of its last run.
        filled.insert(sum(sheet != sheets[-1] for sheet in filled), folder / LEARNED)
    read = {action.source: action.digest for action in store.actions}
    with reading(folder):
        digests = {sheet: digest_of(sheet) for sheet in filled}
    return {sheet: digest for sheet, digest in digests.items() if read.get(sheet.name) != digest}


def take_in_sheets(store: VerdictStore, results: Callable[[], Results | None], encoding: str) -> None:
    """`results` is called only if a sheet has changed. The caller holds the store's lock."""
    for sheet, digest in changed_sheets(store).items():
        verdicts, own = read_verdicts(sheet, encoding, may_be_empty=True), results()
        found, unknown = resolved(verdicts, own) if own else (verdicts, [])
        # With its key, a row is about a fact of an earlier run. Without, it may have a slip of the pen.
        strays = [verdict for verdict in unknown if not verdict.has_key]
        if strays:
            warn(str(strays[0].error("has a name that this run lacks, and is left out", "Correct the row")))
        kept = found + [verdict for verdict in unknown if verdict.has_key]
        take_in(store, kept, own, "" if strays else digest)


def take_in(
    store: VerdictStore, verdicts: Sequence[Verdict], results: Results | None, digest: str = ""
) -> None:
    """Add the news among these verdicts, which come from one table. The caller holds the store's lock."""
    if not verdicts:
        return
    source, entries = _source_of(verdicts[0], store), _entries(news_in(verdicts, store), store, results)
    if not source:  # a list has no name by which to know it again
        asked = store.asked_in(results.name) if results else set()
        entries = [each for each in entries if not _repeats(each, store.current.get(each.key), asked)]
    if entries or digest:
        store.add(source, entries, digest=digest)


def news_in(verdicts: Sequence[Verdict], store: VerdictStore) -> list[Verdict]:
    """Those that their table has not given before."""
    if not verdicts or not (source := _source_of(verdicts[0], store)):
        return list(verdicts)
    if source == STORE:
        return []
    own = (action for action in store.actions if action.source == source)
    said = {entry.key: entry.verdict for action in own for entry in action.verdicts}
    return [verdict for verdict in verdicts if said.get(verdict.key) != verdict.verdict]


def resolved(verdicts: Sequence[Verdict], results: Results) -> tuple[list[Verdict], list[Verdict]]:
    """The verdicts as the run spells their facts, and those with an entity or a relation that it lacks."""
    listed = pl.concat(
        [table.select("head", "relation", "tail") for table in (results.facts, results.doubts)]
    )
    relations = [figures["relation"] for figures in results.metrics["relations"]]
    of_listed = KeyIndex({*listed["head"], *listed["tail"]}, {*listed["relation"], *relations})

    @cache
    def of_all() -> KeyIndex:
        return KeyIndex(results.dataset.entities.ids, relations) if results.dataset else of_listed

    found = [of_listed.find(verdict) or of_all().find(verdict) for verdict in verdicts]
    unknown = [verdict for verdict, own in zip(verdicts, found, strict=True) if own is None]
    return list(filter(None, found)), unknown


def _entries(verdicts: Sequence[Verdict], store: VerdictStore, results: Results | None) -> list[Entry]:
    keys, details = [verdict.key for verdict in verdicts], dict[str, dict[str, Any]]()
    for key in store.current.keys() & keys:
        details[key] = store.current[key].model_dump(include=set(_DETAILS))
    drawn = set[str]()
    if results and verdicts:
        for table, own in (results.doubts, results.doubt_keys), (results.facts, results.fact_keys):
            rows = with_best_sentence(table.with_columns(own).filter(own.is_in(keys)))
            for row in rows.iter_rows(named=True):
                details[row["key"]] = {name: row[name] for name in _DETAILS if row.get(name)}
        if not _is_teaching(_source_of(verdicts[0], store)):
            review = results.metrics["review"]
            drawn = {*results.fact_keys.gather(review["facts"]), *results.doubt_keys.gather(review["doubts"])}
    return [
        Entry.model_validate(
            dict(zip(("head", "relation", "tail"), each.fact, strict=True))
            | {"key": each.key, "verdict": each.verdict, **details.get(each.key, {})}
            | {"drawn_in": results.name if results and each.key in drawn else ""}
        )
        for each in verdicts
    ]


def _repeats(entry: Entry, earlier: Entry | None, asked: set[str]) -> bool:
    return bool(earlier and earlier.verdict == entry.verdict and (not entry.drawn_in or entry.key in asked))


def _source_of(verdict: Verdict, store: VerdictStore) -> str:
    """A file's name. One outside the folder has a code for its place too, which gives no path away."""
    if isinstance(file := verdict.origin.source, str):
        return ""
    if store.folder is not None and _place_of(file.parent) == _place_of(store.folder):
        return file.name
    return f"{file.name} ({hashlib.sha256(_place_of(file).encode(errors='replace')).hexdigest()[:8]})"


def _place_of(path: Path) -> str:
    return str(path if is_remote(path) else path.resolve())


def _is_teaching(source: str) -> bool:
    """These facts were chosen for what they would teach, so they measure nothing."""
    return source.startswith(TEACH.removesuffix(".csv"))
