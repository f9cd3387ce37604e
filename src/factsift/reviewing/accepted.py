"""The facts that have the verdict yes, as a file that `--kb` reads."""

import io
from pathlib import Path

import polars as pl

from factsift.core.output.ownership import add_receipt, digest_of, written_by_factsift
from factsift.core.output.staging import staged_file
from factsift.formats.writing import safe_for_spreadsheets
from factsift.reviewing.store import Entry, VerdictStore

ACCEPTED = "accepted.csv"

# By the verdict column, the reader of `--kb` knows to take off the apostrophe before a formula.
_COLUMNS = "head", "relation", "tail", "verdict", "head_name", "tail_name", "unit", "evidence", "document"


def accepted_in(store: VerdictStore) -> list[Entry]:
    return [entry for entry in store.current.values() if entry.verdict == "yes"]


def write_accepted(store: VerdictStore, folder: Path) -> None:
    """The caller holds the store's lock. A file that the user has changed is an `OutputError`."""
    accepted, content = accepted_in(store), io.BytesIO()
    columns = {name: [getattr(entry, name) or None for entry in accepted] for name in _COLUMNS}
    safe_for_spreadsheets(pl.DataFrame(columns, dict.fromkeys(_COLUMNS, pl.String))).write_csv(content)
    if (target := folder / ACCEPTED).is_file() and target.read_bytes() == content.getvalue():
        if not written_by_factsift(target):  # a copy of the run may have left the receipt behind
            add_receipt(target, digest_of(target))
        return
    with staged_file(target) as file:
        file.write_bytes(content.getvalue())
