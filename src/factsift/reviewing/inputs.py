"""Where a run's own input files are, for showing more of the text and for filling in the user's sheet.

The note lies in the hidden folder, since it has absolute paths.
"""

from os.path import isdir, isfile  # an empty Path would be the current folder
from pathlib import Path

from pydantic import BaseModel, ValidationError

from factsift.core.output.ownership import HIDDEN
from factsift.core.paths import is_path, is_remote
from factsift.dataset.sources import TextOptions

_NOTE = "inputs.json"


class RunInputs(BaseModel, frozen=True):
    """Only files on this machine. What was given as a list or a data frame has no place."""

    corpus: list[Path] = []
    encoding: str = "utf-8"
    text_column: str | None = None
    kb: list[Path] = []
    table_encoding: str = "utf-8"
    head_column: str | None = None

    @classmethod
    def of(cls, corpus: object, kb: object, options: TextOptions) -> RunInputs:
        encoding = options.get("encoding", "utf-8")
        return cls(
            corpus=_local_files(corpus),
            encoding=encoding,
            text_column=options.get("text_column"),
            kb=_local_files(kb),
            table_encoding=options.get("table_encoding") or encoding,
            head_column=options.get("head_column"),
        )


def _local_files(source: object) -> list[Path]:
    named = source if isinstance(source, list | tuple) else [source]
    return [Path(each).absolute() for each in named if is_path(each) and _is_here(each)]


def write_inputs(inputs: RunInputs, folder: Path) -> None:
    if not is_remote(folder):
        (folder / HIDDEN / _NOTE).write_text(inputs.model_dump_json(), "utf-8")


def read_inputs(folder: Path) -> RunInputs:
    """Empty for a run that has no note."""
    try:
        return RunInputs.model_validate_json((folder / HIDDEN / _NOTE).read_bytes())
    except OSError, ValidationError:
        return RunInputs()


def _is_here(name: str | Path) -> bool:
    # A string may be a text, and a pipe cannot be read again.
    return str(name).isprintable() and not is_remote(name) and (isfile(name) or isdir(name))  # noqa: PTH112, PTH113
