"""Which files of a folder belong to a corpus."""

import os
from pathlib import Path

from factsift.errors import InputError
from factsift.output import is_own
from factsift.records import Tally

TEXT_SUFFIXES = {".txt", ".text", ".md", ".rst"}
JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}


def suffix_of(path: Path) -> str:
    """The suffix before any `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def list_files(paths: list[Path], tally: Tally) -> dict[Path, str]:
    """The files, each with a short name that tells it from the others. A named file is always read."""
    files = [file for path in paths for file in (_files_in(path, tally) if path.is_dir() else [path])]
    root = os.path.commonpath([(path if path.is_dir() else path.parent).absolute() for path in paths])
    return {file: file.absolute().relative_to(root).as_posix() for file in files}


def _files_in(folder: Path, tally: Tally) -> list[Path]:
    files = []
    for file in sorted(folder.rglob("*")):
        name = file.relative_to(folder)
        if any(part.startswith(".") for part in name.parts) or not file.is_file():
            continue
        if is_own(file):
            tally.drop("files that factsift wrote", examples=[name.as_posix()])
        elif suffix_of(file) in {"", *TEXT_SUFFIXES, *JSON_SUFFIXES}:
            files.append(file)
        else:
            tally.drop("files that are not text or JSON lines", examples=[name.as_posix()])
    if not files:
        raise InputError(
            "the folder has no .txt, .md or .jsonl file, apart from any that factsift wrote",
            "Convert the documents to plain text, or name the files themselves",
            source=folder,
        )
    return files
