"""The JSON array of OpenNRE's first release: names and ids, and no offsets."""

from collections.abc import Iterator

import polars as pl

from factsift.formats.sentences.name_search import record_by_names
from factsift.formats.sentences.source import Source, text_of
from factsift.formats.sentences.table import Record, Side, labels_of, table_of

KEYS = {"sentence", "head", "tail", "relation"}

_EXAMPLE = (
    '{"sentence": "Ada left Lowmere", "head": {"id": "e1", "word": "Ada"}, '
    '"tail": {"id": "e2", "word": "Lowmere"}, "relation": "NA"}'
)


def read(source: Source) -> pl.DataFrame:
    return table_of(_records(source))


def _records(source: Source) -> Iterator[Record]:
    for number, fields in source.objects(_EXAMPLE, *sorted(KEYS)):
        head, tail = (
            Side(text_of(entity.get("id")), text_of(entity["word"]), text_of(entity.get("type")))
            for entity in (source.checked(fields[key], number, _EXAMPLE, "word") for key in ("head", "tail"))
        )
        yield record_by_names(number, text_of(fields["sentence"]), head, tail, labels_of(fields["relation"]))
