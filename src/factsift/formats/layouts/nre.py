"""The columns of thunlp/NRE and GIDS, and the Chinese offshoot that has no ids. No offsets."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from factsift.formats.layouts.seeking import sought
from factsift.formats.layouts.source import Source
from factsift.formats.layouts.table import Record, Side, table_of

_EXAMPLE = "head id, tail id, head, tail, relation and sentence, with tabs between. Both ids may be left out"


class _Shape(NamedTuple):
    separator: str | None  # the original programs split on any space, so some copies have no tabs
    n_fields: int

    def parse(self, number: int, line: str) -> Record | None:
        # No CSV reader, since quote marks are not escaped.
        fields = [field.strip() for field in line.rstrip().split(self.separator, self.n_fields - 1)]
        if len(fields) < self.n_fields or not all(fields[-4:]) or (self.n_fields == 4 and "\t" in fields[3]):
            return None
        head_id, tail_id, head, tail, relation, sentence = ["", "", *fields][-6:]
        return sought(number, sentence, Side(head_id, head), Side(tail_id, tail), [relation])


_SHAPES = [_Shape("\t", 6), _Shape("\t", 4), _Shape(None, 6), _Shape(None, 4)]


def recognises(source: Source) -> bool:
    return _shape_of(source.opening) is not None


def read(source: Source) -> pl.DataFrame:
    return table_of(_records(source, _shape_of(source.opening) or _SHAPES[0]))


def _shape_of(lines: list[str]) -> _Shape | None:
    """The first by which half of the lines have their names in their sentence."""
    has_tabs = 2 * sum("\t" in line.strip() for line in lines) > len(lines)
    for shape in _SHAPES[:2] if has_tabs else _SHAPES[2:]:
        records = [shape.parse(0, line) for line in lines]
        if 2 * sum(record.head.start is not None for record in records if record) >= max(len(lines), 1):
            return shape
    return None


def _records(source: Source, shape: _Shape) -> Iterator[Record]:
    for number, line in source.lines():
        if not (record := shape.parse(number, line)):
            raise source.malformed(
                f"expected {shape.n_fields} fields, none empty", f"this: {_EXAMPLE}", number
            )
        yield record
