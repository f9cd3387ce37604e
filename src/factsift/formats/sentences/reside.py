"""RESIDE's JSON lines: a sentence on each, or a whole bag whose relations are numbers. No offsets."""

from collections.abc import Iterator

import polars as pl

from factsift.formats.items import as_list
from factsift.formats.sentences.name_search import record_by_names
from factsift.formats.sentences.source import Source, text_of
from factsift.formats.sentences.table import Record, Side, labels_of, table_of

KEYS = {"sub", "obj", "sub_id", "obj_id", "rel", "sent", "rsent", "sents"}

_EXAMPLE = (
    '{"sub": "ada", "obj": "lowmere", "sub_id": "e1", "obj_id": "e2", "rel": "NA", '
    '"rsent": "ada left lowmere"}, or has a list "sents" of objects with "rsent"'
)


def read(source: Source) -> pl.DataFrame:
    return table_of(_records(source))


def _records(source: Source) -> Iterator[Record]:
    for number, fields in source.objects(_EXAMPLE, "sub", "obj", "rel"):
        head, tail = (Side(text_of(fields.get(f"{key}_id")), text_of(fields[key])) for key in ("sub", "obj"))
        bag = as_list(fields.get("sents"))
        if bag == []:
            source.tally.drop("bags with no sentence", examples=[source.origin.place(number)])
        for value in [fields] if bag is None else bag:
            sentence = source.checked(value, number, _EXAMPLE)
            if not (text := text_of(sentence.get("rsent")) or text_of(sentence.get("sent"))):
                raise source.malformed('the record has no "rsent"', _EXAMPLE, number)
            yield record_by_names(number, text, head, tail, labels_of(fields["rel"]))
