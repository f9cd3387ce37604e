"""Documents from named fields: a JSON object, a row of a table, or a dict."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from factsift.core.errors import InputError
from factsift.core.tally import Tally
from factsift.formats.corpora import docred, wikiextractor
from factsift.formats.corpora.documents import Document, GivenMention, passages
from factsift.formats.corpora.given_offsets import OffsetCheck
from factsift.formats.items import Origin, as_list, as_offset, as_text
from factsift.formats.tables.delimited import TOP, read_rows
from factsift.formats.tables.header import Header
from factsift.formats.tables.reading import too_many_cells

_LAYOUT = 'A document looks like {"id": "d1", "text": "Ada Quill left Lowmere."}'
_NAME_THE_COLUMN = "Name the column or key that holds the text with --text-column"
_FIELDS = ("text", "id", "title", "mentions")


class NoTextError(InputError):
    """A record or table without the field that holds the text."""


class Fields:
    """Finds a document's fields, whatever their letter case."""

    def __init__(self, text_column: str | None, tally: Tally) -> None:
        self.text_column, self._tally = text_column or "text", tally
        self.offsets = OffsetCheck(tally)
        others = {"id": ["docid", "documentid"], "title": [], "mentions": []}
        # If the text is the title, the two columns are one, so the text's goes by a name of its own.
        self.header = Header("the corpus", {f"_{self.text_column}": [], **others}, [f"_{self.text_column}"])
        self._keys: dict[tuple[Any, ...], list[Any]] = {}

    def columns_among(self, names: list[str], origin: Origin) -> list[str]:
        """The columns that are worth reading."""
        if "vertexSet" in names:
            return names
        return list(dict.fromkeys(key for key in self._keys_among(tuple(names), origin, None) if key))

    def documents(self, fields: Any, default_id: str, origin: Origin, number: int) -> Iterator[Document]:
        if not isinstance(fields, Mapping):
            raise origin.error(f"found a {type(fields).__name__} in place of one document", _LAYOUT, number)
        if docred.is_docred(fields):
            yield docred.read_docred(fields, default_id, origin, number, self._tally)
            return
        text, id_, title, mentions = map(fields.get, self._keys_among(tuple(fields), origin, number))
        if not isinstance(text, str | bytes) and as_text(text):
            raise origin.error(
                f'"{self.text_column}" is a {type(text).__name__}, not a string', _LAYOUT, number
            )
        text, id_, title = as_text(text), as_text(id_).strip() or default_id, as_text(title).strip()
        if mentions is None or (isinstance(mentions, str) and not mentions.strip()):
            yield from passages(id_, title, [wikiextractor.unescape(text) if _is_wiki(fields) else text])
            return
        try:
            given = tuple(_mention_of(mention, text) for mention in _list_of(mentions))
        except ValueError as error:
            fix = 'A mention looks like {"start": 0, "end": 9, "id": "e1"}: code points, end excluded'
            raise origin.error(str(error), fix, number) from error
        self.offsets.add(text, given, origin, number)
        yield Document(id_, text, title, given)

    def of_table(self, lines: Iterator[str], origin: Origin) -> Iterator[tuple[int, dict[str, str]]]:
        """The rows of a CSV file, each with its line."""
        rows = (row for row in read_rows(lines, origin, self.header.fit, prose=True) if _is_filled(row[1]))
        top = list(islice(rows, TOP))
        start, titles = self.header.find_among(top) or (0, [])
        if top and not titles:
            raise self._no_text(top[0][1], origin, top[0][0])
        for number, cells in chain(top, rows):
            if number > start and cells != titles:
                if _is_filled(cells[len(titles) :]):
                    raise too_many_cells(len(titles), len(cells), origin, number)
                yield number, dict(zip(titles, chain(cells, [""] * len(titles)), strict=False))

    def _keys_among(self, keys: tuple[Any, ...], origin: Origin, number: int | None) -> list[Any]:
        if keys not in self._keys:
            places = self.header.places_in(list(map(str, keys)))
            if places[0] is None:
                raise self._no_text(list(map(str, keys)), origin, number)
            exact = [name if name in keys else None for name in (self.text_column, *_FIELDS[1:])]
            self._keys[keys] = [
                name or (None if at is None else keys[at]) for name, at in zip(exact, places, strict=True)
            ]
        return self._keys[keys]

    def _no_text(self, keys: list[str], origin: Origin, number: int | None) -> Exception:
        problem = f'the document has no "{self.text_column}" (its keys: {", ".join(keys)[:80]})'
        return origin.error(problem, _NAME_THE_COLUMN, number, kind=NoTextError)


def _is_filled(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def _is_wiki(fields: Mapping[str, Any]) -> bool:
    return isinstance(url := fields.get("url"), str) and "?curid=" in url


def _list_of(mentions: Any) -> list[Mapping[str, Any]]:
    if isinstance(mentions, str):  # the cell of a CSV file
        with suppress(ValueError, RecursionError):
            mentions = json.loads(mentions)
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
