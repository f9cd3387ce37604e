"""Changing a folder's verdicts: its sheets are read first, and `accepted.csv` follows."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from factsift.core.errors import OutputError, warn
from factsift.reviewing.accepted import write_accepted
from factsift.reviewing.intake import take_in_sheets
from factsift.reviewing.results import Results
from factsift.reviewing.store import VerdictStore


@contextmanager
def changing(
    store: VerdictStore, results: Callable[[], Results | None], encoding: str = "utf-8"
) -> Iterator[None]:
    """A block in which to add to the store. `results` gives the run that the folder's sheets are about."""
    with store.locked():
        folder = store.folder if store.is_durable else None
        if folder and store.actions:
            with suppress(OutputError):  # in a copy of the run, this is when the file is known for ours
                write_accepted(store, folder)
        take_in_sheets(store, results, encoding)
        yield
        if folder:
            try:
                write_accepted(store, folder)
            except OutputError as error:
                warn(f"The verdicts are kept, but the list of accepted facts is out of date. {error}")
