"""The columns of thunlp/NRE and GIDS, and the Chinese offshoot that has no ids. No offsets."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from factsift.formats.sentences.name_search import END_MARKER, record_by_names
from factsift.formats.sentences.source import Source
from factsift.formats.sentences.table import Record, Side, table_of

_EXAMPLE = "head id, tail id, head, tail, relation and sentence, with tabs between. Both ids may be left out"
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')


class _Shape(NamedTuple):
    has_tabs: bool  # the original programs split on any space, so some copies have none
    n_fields: int

    def parse(self, number: int, line: str) -> Record | None:
        # No CSV reader, since the published files leave quote marks unescaped. A spreadsheet's are undone.
        fields = line.rstrip().split("\t") if self.has_tabs else line.split(None, self.n_fields - 1)
        fields = [_unquoted(field.strip()) for field in fields]
        if len(fields) < self.n_fields or (self.n_fields == 4 and len(fields) > 4):
            return None
        head_id, tail_id, head, tail, relation = ["", "", *fields[: self.n_fields - 1]][-5:]
        sentence = " ".join(fields[self.n_fields - 1 :])
        if not (head and tail and relation and sentence):
            return None
        return record_by_names(number, sentence, Side(head_id, head), Side(tail_id, tail), [relation])

    def fits(self, line: str) -> bool:
        record = self.parse(0, line)
        if not record or record.head.start is None:
            return False
        # Prose too can repeat its first words, so without tabs it takes a further sign.
        return self.has_tabs or (END_MARKER in line if self.n_fields == 6 else not record.head.name.isascii())


def _unquoted(field: str) -> str:
    quoted = field.startswith('"') and _QUOTED.fullmatch(field)
    return quoted[1].replace('""', '"') if quoted else field


_SHAPES = [_Shape(has_tabs, n_fields) for has_tabs in (True, False) for n_fields in (6, 4)]


def recognises(source: Source) -> bool:
    return _shape_of(source.opening) is not None


def read(source: Source) -> pl.DataFrame:
    return table_of(_records(source, _shape_of(source.opening) or _SHAPES[0]))


def _shape_of(lines: list[str]) -> _Shape | None:
    """The first by which half of the lines have their names in their sentence."""
    return next((shape for shape in _SHAPES if 2 * sum(map(shape.fits, lines)) >= max(len(lines), 1)), None)


def _records(source: Source, shape: _Shape) -> Iterator[Record]:
    for number, line in source.lines():
        if not (record := shape.parse(number, line)):
            raise source.malformed(
                f"expected {shape.n_fields} fields, none empty", f"this: {_EXAMPLE}", number
            )
        yield record
