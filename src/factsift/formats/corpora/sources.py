"""A corpus as it is given: files and folders, or the items of a list, a data frame or any other iterable."""

import os
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from factsift.core.paths import as_path, is_path, is_remote
from factsift.core.tally import Tally
from factsift.formats.corpora.docred import is_docred
from factsift.formats.corpora.documents import Document
from factsift.formats.corpora.fields import Fields
from factsift.formats.corpora.recognition import RECORD_FORMATS, format_of, lacks_text, open_file, read_file
from factsift.formats.corpora.shards import Files, Reading
from factsift.formats.folders import CORPUS_SUFFIXES, list_files, suffix_of
from factsift.formats.items import Origin, as_text, items_of
from factsift.formats.json_values import read_json_values
from factsift.formats.parquet import read_parquet

ITEMS = Origin("the corpus")


def read_carried_facts(corpus: Any, encoding: str) -> list[tuple[str, str, str]]:
    """The facts of a corpus in PubTator or DocRED form. Other files are only looked into.

    The corpus is read again for its text, so a pipe or a generator gives none.
    """
    if isinstance(corpus, Iterator):
        return []
    unused = Tally()
    fields, (paths, items) = Fields(None, unused), paths_or_items(corpus)
    if paths:
        files = {path: name for path, name in list_files(paths, unused).items() if _has_facts(path, encoding)}
        documents = Files(files, Reading(encoding)).documents(unused)
    else:
        first = list(islice(items, 1))
        documents = read_items(chain(first, items) if any(map(is_docred, first)) else iter([]), fields)
    return list(dict.fromkeys(fact for document in documents for fact in document.facts))


def may_give_mentions(corpus: Any, reading: Reading) -> bool:
    """By the first document of each file. A pipe or a generator may, since it cannot be looked into."""
    if isinstance(corpus, Iterator):
        return True
    fields, (paths, items) = Fields(reading.text_column, Tally()), paths_or_items(corpus)
    if not paths:
        return any(first.mentions is not None for first in islice(read_items(items, fields), 1))
    for path in list_files(paths, Tally(), lambda path: lacks_text(path, reading.encoding, fields)):
        if not path.is_file():
            return True
        with open_file(path) as stream:
            if format_of(stream, path, reading.encoding) in (*RECORD_FORMATS, "pubtator"):
                documents = read_file(stream, path, "", reading.encoding, fields, Tally())
                if any(first.mentions is not None for first in islice(documents, 1)):
                    return True
    return False


def _has_facts(path: Path, encoding: str) -> bool:
    if path.exists() and not path.is_file():
        return False
    with open_file(path) as stream:
        if (kind := format_of(stream, path, encoding)) == "json":
            return any(is_docred(first) for _, first in islice(read_json_values(stream, path, encoding), 1))
        if kind == "parquet":
            return any(
                "vertexSet" in batch.columns
                for batch in islice(read_parquet(stream, Origin(path), _docred_or_none), 1)
            )
        return kind == "pubtator"


def _docred_or_none(columns: list[str]) -> list[str]:
    return [column for column in columns if column == "vertexSet"]


def paths_or_items(corpus: Any) -> tuple[list[Path], Iterator[Any]]:
    """Looks no further than the first item that is no path, so that a generator is not used up."""
    if is_path(corpus):
        return ([], iter([corpus])) if _is_prose(corpus) else ([as_path(corpus)], iter([]))
    seen, items = [], iter(items_of(corpus, ITEMS))
    for item in items:
        seen.append(item)
        if not _names_a_path(item):
            return [], chain(seen, items)
    return list(map(as_path, seen)), items


def _is_prose(corpus: Any) -> bool:
    """Whether a string on its own is a text, and no mistyped path."""
    if not isinstance(corpus, str) or corpus.startswith(("/", "./", "../", "~")):
        return False
    return len(corpus.split()) > 2 and suffix_of(Path(corpus)) not in CORPUS_SUFFIXES and not _exists(corpus)


def _names_a_path(item: Any) -> bool:
    if not isinstance(item, str):
        return is_path(item)
    is_word = len(item.split(maxsplit=1)) == 1
    return (is_word and (is_remote(item) or suffix_of(Path(item)) in CORPUS_SUFFIXES)) or _exists(item)


def _exists(name: str) -> bool:
    return os.path.exists(name)  # noqa: PTH110  an empty Path is the current folder


def read_items(items: Iterator[Any], fields: Fields) -> Iterator[Document]:
    for number, item in enumerate(items, 1):
        is_text = isinstance(item, str) or (isinstance(item, float | None) and not as_text(item))
        record = {fields.text_column: item} if is_text else item
        yield from fields.documents(record, str(number - 1), ITEMS, number)
    fields.offsets.finish()
