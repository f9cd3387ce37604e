"""A corpus as a stream of documents: from files, folders, lists, data frames and any other iterable."""

import os
from collections.abc import Callable, Iterator, Sized
from itertools import chain, islice
from pathlib import Path
from typing import Any

from factsift.formats.corpus_files import format_of, lacks_text, read_file
from factsift.formats.docred import is_docred
from factsift.formats.documents import PASSAGE, Document, GivenMention
from factsift.formats.fields import Fields
from factsift.formats.files import follow, is_path, open_bytes
from factsift.formats.folders import CORPUS_SUFFIXES, list_files, suffix_of
from factsift.formats.items import Origin, as_text, items_of
from factsift.formats.json_values import read_json_values
from factsift.records import Tally

__all__ = ["PASSAGE", "Document", "GivenMention", "read_carried_facts", "read_documents"]

_ITEMS = Origin("the corpus")


def read_documents(
    corpus: Any,
    tally: Tally,
    encoding: str = "utf-8",
    *,
    text_column: str | None = None,
    advance: Callable[[float], None],
) -> Iterator[Document]:
    """The documents that have text, in a fixed order. `advance` is told each share that has been read."""
    fields, (paths, items) = Fields(text_column, tally), _paths_or_items(corpus)
    if paths:
        origin = Origin(", ".join(map(str, paths[:3])))
        files = list_files(paths, tally, lambda path: lacks_text(path, encoding, fields))
        documents = _read_files(files, encoding, fields, tally, advance)
    else:
        origin, share = _ITEMS, 1 / len(corpus) if isinstance(corpus, Sized) and len(corpus) else 0
        documents = _read_items(items, fields, lambda: advance(share))
    is_empty = True
    for document in documents:
        if document.text and not document.text.isspace():
            is_empty = False
            yield document
        elif not document.start:
            tally.drop("empty documents", examples=[document.id])
    if is_empty:
        raise origin.error("there is no text: it is empty", "Give plain text, or JSON lines of id and text")


def read_carried_facts(corpus: Any, encoding: str) -> list[tuple[str, str, str]]:
    """The facts of a corpus in PubTator or DocRED form. Other files are only looked into.

    The corpus is read again for its text, so a pipe or a generator gives none.
    """
    if isinstance(corpus, Iterator):
        return []
    unused = Tally()
    fields, (paths, items) = Fields(None, unused), _paths_or_items(corpus)
    if paths:
        files = {path: name for path, name in list_files(paths, unused).items() if _has_facts(path, encoding)}
        documents = _read_files(files, encoding, fields, unused, lambda share: None)
    else:
        first = list(islice(items, 1))
        documents = _read_items(chain(first, items) if any(map(is_docred, first)) else iter([]), fields)
    return list(dict.fromkeys(fact for document in documents for fact in document.facts))


def _has_facts(path: Path, encoding: str) -> bool:
    if path.exists() and not path.is_file():
        return False
    with open_bytes(path) as stream:
        if (kind := format_of(stream, path, encoding)) == "json":
            return any(is_docred(first) for _, first in islice(read_json_values(stream, path, encoding), 1))
        return kind == "pubtator"


def _paths_or_items(corpus: Any) -> tuple[list[Path], Iterator[Any]]:
    """Looks no further than the first item that is no path, so that a generator is not used up."""
    if is_path(corpus):
        return ([], iter([corpus])) if _is_prose(corpus) else ([Path(corpus)], iter([]))
    seen, items = [], iter(items_of(corpus, _ITEMS))
    for item in items:
        seen.append(item)
        if not _names_a_path(item):
            return [], chain(seen, items)
    return list(map(Path, seen)), items


def _is_prose(corpus: Any) -> bool:
    """Whether a string on its own is a text, and no mistyped path."""
    if not isinstance(corpus, str) or corpus.startswith(("/", "./", "../", "~")):
        return False
    return len(corpus.split()) > 2 and suffix_of(Path(corpus)) not in CORPUS_SUFFIXES and not _exists(corpus)


def _names_a_path(item: Any) -> bool:
    if not isinstance(item, str):
        return is_path(item)
    return (len(item.split()) == 1 and suffix_of(Path(item)) in CORPUS_SUFFIXES) or _exists(item)


def _exists(name: str) -> bool:
    return os.path.exists(name)  # noqa: PTH110  Path.exists raises on a long text


def _read_items(
    items: Iterator[Any], fields: Fields, on_item: Callable[[], None] = lambda: None
) -> Iterator[Document]:
    for number, item in enumerate(items, 1):
        is_text = isinstance(item, str) or (isinstance(item, float | None) and not as_text(item))
        record = {fields.text_column: item} if is_text else item
        yield from fields.documents(record, str(number - 1), _ITEMS, number)
        on_item()


def _read_files(
    files: dict[Path, str], encoding: str, fields: Fields, tally: Tally, advance: Callable[[float], None]
) -> Iterator[Document]:
    total = sum(path.stat().st_size for path in files if path.is_file()) or 1
    for path, name in files.items():
        with open_bytes(path) as stream:
            documents = read_file(stream, path, name, encoding, fields, tally)
            yield from follow(stream, documents, lambda n_bytes: advance(n_bytes / total))
