"""Which files of a folder belong to a corpus."""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from factsift.core.errors import InputError
from factsift.core.output.ownership import written_by_factsift
from factsift.core.paths import is_remote, store_of
from factsift.core.tally import Tally
from factsift.formats.files import COMPRESSIONS

MARKDOWN_SUFFIXES = {".md", ".markdown"}
HTML_SUFFIXES = {".html", ".htm", ".xhtml"}
TABLE_SUFFIXES = {".csv", ".tsv", ".parquet"}
TEXT_SUFFIXES = {".txt", ".text", ".rst", ".pubtator", *MARKDOWN_SUFFIXES, *HTML_SUFFIXES}
JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
CORPUS_SUFFIXES = {".pdf", ".docx"} | TEXT_SUFFIXES | JSON_SUFFIXES | TABLE_SUFFIXES

_WORD_LOCK = "~$"  # how the file is named that lies beside an open document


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
    for file in sorted(_remote_files(folder) if is_remote(folder) else _local_files(folder, tally)):
        name = file.relative_to(folder)
        if _is_output(file):
            tally.drop("files that factsift wrote", examples=[name.as_posix()])
        elif suffix_of(file) not in {"", *CORPUS_SUFFIXES} or file.name.startswith(_WORD_LOCK):
            tally.drop("files of no corpus format", examples=[name.as_posix()])
        elif lacks_text(file):
            tally.drop("tables with no text column", examples=[name.as_posix()])
        else:
            files.append(file)
    if not files:
        raise InputError(
            "the folder has no text, PDF, Word, Markdown, HTML or JSON file and no table with a text column, "
            "apart from any that factsift wrote",
            "Convert the documents to plain text, or name the files themselves",
            source=folder,
        )
    return files


def _remote_files(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        if not any(part.startswith(".") for part in file.relative_to(folder).parts) and file.is_file():
            yield file


def _local_files(root: Path, tally: Tally) -> Iterator[Path]:
    """All but the hidden ones. `rglob` would pass over links to folders, and whatever it cannot read."""
    # A link to a folder above the corpus is a loop too, and would bring in all that lies beside it.
    seen, waiting = set(root.resolve().parents), deque([root])
    while waiting:
        path = folder = waiting.popleft()
        if (real := folder.resolve()) in seen:
            name = folder.relative_to(root).as_posix()
            tally.drop("links that loop or repeat a folder", examples=[name])
            continue
        seen.add(real)
        try:
            for path in sorted(folder.iterdir()):
                if path.name.startswith("."):
                    continue
                mode = path.stat().st_mode
                if stat.S_ISREG(mode):
                    yield path
                elif not stat.S_ISDIR(mode):
                    tally.drop("pipes, sockets and devices", examples=[path.relative_to(root).as_posix()])
                elif path.is_symlink():
                    waiting.append(path)  # last, so that a folder goes by its own name if it can
                else:
                    waiting.appendleft(path)
        except OSError as error:
            raise _unreadable(path, error) from error


def _is_output(file: Path) -> bool:
    try:
        return written_by_factsift(file)
    except OSError as error:
        raise _unreadable(file, error) from error


def _unreadable(path: Path, error: OSError) -> InputError:
    if path.is_symlink() and not isinstance(error, PermissionError):
        problem = f"the link to {path.readlink()} is broken: {error.strerror or error}"
        return InputError(problem, "Mend the link or remove it", source=path)
    fix = "Make it readable, or move it out of the corpus"
    return InputError(f"cannot be read: {error.strerror or error}", fix, source=path)
