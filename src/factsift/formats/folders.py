"""Which files of a folder belong to a corpus."""

import os
from collections.abc import Callable
from pathlib import Path

from factsift.errors import InputError
from factsift.formats.files import COMPRESSIONS
from factsift.output.receipts import is_own
from factsift.paths import is_remote, store_of
from factsift.tally import Tally

MARKDOWN_SUFFIXES = {".md", ".markdown"}
HTML_SUFFIXES = {".html", ".htm", ".xhtml"}
TABLE_SUFFIXES = {".csv", ".tsv", ".parquet"}
TEXT_SUFFIXES = {".txt", ".text", ".rst", ".pubtator", *MARKDOWN_SUFFIXES, *HTML_SUFFIXES}
JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
CORPUS_SUFFIXES = TEXT_SUFFIXES | JSON_SUFFIXES | TABLE_SUFFIXES


def suffix_of(path: Path) -> str:
    """The suffix before any that names a compression."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def list_files(
    paths: list[Path], tally: Tally, lacks_text: Callable[[Path], bool] = lambda path: False
) -> dict[Path, str]:
    """The files, each with a short name that tells it from the others. A named file is always read."""
    files = [
        file for path in paths for file in (_files_in(path, tally, lacks_text) if path.is_dir() else [path])
    ]
    folders = [path if path.is_dir() else path.parent for path in paths]
    root = os.path.commonpath([_full_name(folder) for folder in folders])
    return {file: _full_name(file).relative_to(root).as_posix() for file in files}


def _full_name(path: Path) -> Path:
    return Path("/", store_of(path)[1]) if is_remote(path) else path.absolute()


def _files_in(folder: Path, tally: Tally, lacks_text: Callable[[Path], bool]) -> list[Path]:
    files = []
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder)
        if any(part.startswith(".") for part in name.parts) or not file.is_file():
            continue
        if is_own(file):
            tally.drop("files that factsift wrote", examples=[name.as_posix()])
        elif suffix_of(file) not in {"", *CORPUS_SUFFIXES}:
            tally.drop("files of no corpus format", examples=[name.as_posix()])
        elif lacks_text(file):
            tally.drop("tables with no text column", examples=[name.as_posix()])
        else:
            files.append(file)
    if not files:
        raise InputError(
            "the folder has no text, Markdown, HTML or JSON file and no table with a text column, "
            "apart from any that factsift wrote",
            "Convert the documents to plain text, or name the files themselves",
            source=folder,
        )
    return files
