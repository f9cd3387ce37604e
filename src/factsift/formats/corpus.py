"""A corpus as a stream of documents: from plain text, JSON lines, folders, lists and data frames."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from factsift.formats.files import is_path, read_lines
from factsift.formats.folders import JSON_SUFFIXES, TEXT_SUFFIXES, list_files, suffix_of
from factsift.formats.items import Origin, as_list, as_offset, as_text, items_of, parse_json_line
from factsift.records import Tally

PASSAGE = 100_000
"""A longer text is matched in passages of at most this many characters, to bound time and memory."""

_LAYOUT = 'A document looks like {"id": "d1", "text": "Ada Quill left Lowmere."}'


class GivenMention(NamedTuple):
    start: int
    end: int
    id: str
    type: str


@dataclass(frozen=True)
class Document:
    """A document, or one passage of a long one."""

    id: str
    text: str
    title: str = ""
    mentions: tuple[GivenMention, ...] | None = None  # None: they are to be found
    start: int = 0  # where this passage starts in the document


def read_documents(
    corpus: Any, tally: Tally, encoding: str = "utf-8", *, advance: Callable[[float], None]
) -> Iterator[Document]:
    """The documents that have text, in a fixed order. `advance` is told each share that has been read."""
    origin = Origin("the corpus")
    items = [corpus] if is_path(corpus) else list(items_of(corpus, origin))
    if (is_path(corpus) and not _is_prose(corpus)) or (items and all(map(_names_a_path, items))):
        origin = Origin(", ".join(map(str, items[:3])))
        documents = _read_files(list_files([Path(item) for item in items], tally), encoding, advance)
    else:
        documents = _read_items(items, origin, advance)
    is_empty = True
    for document in documents:
        if document.text and not document.text.isspace():
            is_empty = False
            yield document
        elif not document.start:
            tally.drop("empty documents", examples=[document.id])
    if is_empty:
        raise origin.error("there is no text: it is empty", "Give plain text, or JSON lines of id and text")


def _is_prose(corpus: Any) -> bool:
    """Whether a string on its own is a text, and no mistyped path."""
    if not isinstance(corpus, str) or corpus.startswith(("/", "./", "../", "~")):
        return False
    return len(corpus.split()) > 2 and suffix_of(Path(corpus)) not in (TEXT_SUFFIXES | JSON_SUFFIXES)


def _names_a_path(item: Any) -> bool:
    if not isinstance(item, str):
        return is_path(item)
    like_a_file = len(item.split()) == 1 and suffix_of(Path(item)) in (TEXT_SUFFIXES | JSON_SUFFIXES)
    return like_a_file or os.path.exists(item)  # noqa: PTH110  Path.exists raises on a long text


def _read_items(items: list[Any], origin: Origin, advance: Callable[[float], None]) -> Iterator[Document]:
    for number, item in enumerate(items, 1):
        fields = {"text": item} if isinstance(item, str) else item
        yield from _documents_of(fields, str(number - 1), origin, number)
        advance(1 / len(items))


def _read_files(
    files: dict[Path, str], encoding: str, advance: Callable[[float], None]
) -> Iterator[Document]:
    sizes = {path: path.stat().st_size if path.is_file() else 0 for path in files}
    total = sum(sizes.values()) or 1
    for path, name in files.items():
        lines = read_lines(path, encoding, on_read=lambda n_bytes: advance(n_bytes / total))
        opening = []
        for line in lines:
            opening.append(line)
            if not line.isspace():
                break
        start, origin = "".join(opening).lstrip()[:80], Origin(path)
        if start.replace(" ", "").startswith('{"') or (start and suffix_of(path) in JSON_SUFFIXES):
            for number, line in enumerate(chain(opening, lines), 1):
                if not line.isspace():
                    fields = parse_json_line(line, origin, number)
                    yield from _documents_of(fields, f"{name}:{number}", origin, number)
        else:
            yield from _passages(name, "", chain(opening, lines))


def _documents_of(fields: Any, default_id: str, origin: Origin, number: int) -> Iterator[Document]:
    if not isinstance(fields, Mapping):
        raise origin.error(f"found a {type(fields).__name__} in place of one document", _LAYOUT, number)
    if "text" not in fields or not isinstance(fields["text"], str | None):
        keys = ", ".join(map(str, fields))[:80]
        raise origin.error(f'the document has no string "text" (its keys: {keys})', _LAYOUT, number)
    id_, text, title = (as_text(fields.get(key)) for key in ("id", "text", "title"))
    if fields.get("mentions") is None:
        yield from _passages(id_ or default_id, title.strip(), [text])
    else:
        try:
            mentions = tuple(_mention_of(given, text) for given in _list_of(fields["mentions"]))
        except ValueError as error:
            fix = 'A mention looks like {"start": 0, "end": 9, "id": "e1"}: code points, end excluded'
            raise origin.error(str(error), fix, number) from error
        yield Document(id_ or default_id, text, title, mentions)


def _list_of(mentions: Any) -> list[Mapping[str, Any]]:
    listed = as_list(mentions)
    if listed is None or not all(isinstance(mention, Mapping) for mention in listed):
        raise ValueError('"mentions" is not a list of objects')
    return listed


def _mention_of(given: Mapping[str, Any], text: str) -> GivenMention:
    start, end = as_offset(given.get("start")), as_offset(given.get("end"))
    if start is None or end is None or not 0 <= start < end <= len(text) or text[start:end].isspace():
        span = f"{given.get('start')!r} to {given.get('end')!r}"
        raise ValueError(f"the mention from {span} covers no words of the text's {len(text)} characters")
    id_ = as_text(given.get("id")).strip() or text[start:end].strip()
    return GivenMention(start, end, id_, as_text(given.get("type")))


def _passages(id_: str, title: str, pieces: Iterable[str]) -> Iterator[Document]:
    """Join the pieces of one text, and cut it at the best break near the end of each `PASSAGE`."""
    waiting: list[str] = []
    size = start = 0
    for piece in pieces:
        waiting.append(piece)
        size += len(piece)
        if size > PASSAGE:
            text, done = "".join(waiting), 0
            while len(text) - done > PASSAGE:
                end = _last_break(text, done + PASSAGE // 2, done + PASSAGE)
                yield Document(id_, text[done:end], title, start=start + done)
                done = end
            waiting, size, start = [text[done:]], len(text) - done, start + done
    yield Document(id_, "".join(waiting), title, start=start)


def _last_break(text: str, low: int, high: int) -> int:
    for mark in ("\n\n", "\n\r\n", ".\n", ".\r\n", "。", ". ", "\n", " "):
        if (at := text.rfind(mark, low, high)) >= 0:
            return at + len(mark)
    return high
