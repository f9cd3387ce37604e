"""DeepKE's table: a sentence, a relation, and two names with where each starts."""

from collections.abc import Iterator

import polars as pl

from factsift.formats.items import as_offset
from factsift.formats.sentences.name_search import record_by_names
from factsift.formats.sentences.source import Source
from factsift.formats.sentences.table import Record, Side, table_of
from factsift.formats.tables.delimited import titles_in
from factsift.formats.tables.header import Header
from factsift.formats.tables.reading import read_table

_REQUIRED = ["sentence", "relation", "head", "tail"]
_COLUMNS = [*_REQUIRED, "head_offset", "tail_offset", "head_type", "tail_type"]
_HEADER = Header("the records", dict.fromkeys(_COLUMNS, ()), _REQUIRED)

KEYS = set(_COLUMNS)


def recognises(source: Source) -> bool:
    return any(_HEADER.n_columns_in(titles_in(line)) for line in source.opening)


def read(source: Source) -> pl.DataFrame:
    return table_of(_records(source))


def _records(source: Source) -> Iterator[Record]:
    table = read_table(source.items or source.path, _HEADER, source.encoding)
    for (
        number,
        sentence,
        relation,
        head,
        tail,
        head_at,
        tail_at,
        head_type,
        tail_type,
    ) in table.frame.iter_rows():
        if not relation:
            raise table.origin.error("the record has no relation", "Write None for no relation", number)
        sides = _side(sentence, head, head_type, head_at), _side(sentence, tail, tail_type, tail_at)
        if all(side.start is not None for side in sides):
            yield Record(number, sentence, None, *sides, [relation])
            continue
        if head_at or tail_at:
            source.tally.count("records whose names are not at their offsets, and were sought")
        yield record_by_names(
            number, sentence, Side("", head, head_type), Side("", tail, tail_type), [relation]
        )


def _side(sentence: str, name: str, type_: str, offset: str) -> Side:
    start = as_offset(offset)
    if start is None or not sentence.startswith(name, start):
        return Side("", name, type_)
    return Side("", name, type_, start, start + len(name))
