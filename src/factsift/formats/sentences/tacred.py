"""TACRED: tokens, inclusive ends and types. Its entities have no ids, and many are pronouns."""

from collections.abc import Iterator

import polars as pl

from factsift.formats.items import as_offset
from factsift.formats.sentences.name_search import unescaped
from factsift.formats.sentences.source import Source, text_of
from factsift.formats.sentences.table import Record, labels_of, lone_mention, table_of, texts_of

KEYS = {"token", "subj_start", "subj_end", "obj_start", "obj_end", "relation"}

_EXAMPLE = (
    '{"token": ["Ada", "left", "Lowmere"], "subj_start": 0, "subj_end": 0, "obj_start": 2, "obj_end": 2, '
    '"relation": "no_relation"}'
)


def read(source: Source) -> pl.DataFrame:
    return table_of(_records(source))


def _records(source: Source) -> Iterator[Record]:
    for number, fields in source.objects(_EXAMPLE, *sorted(KEYS)):
        tokens, sides = texts_of(fields["token"]) or [], []
        if (sentence := unescaped(written := " ".join(tokens))) != written:
            tokens = list(map(unescaped, tokens))
        for key in ("subj", "obj"):
            start, last = as_offset(fields[f"{key}_start"]), as_offset(fields[f"{key}_end"])
            if start is None or last is None:
                raise source.malformed(f'"{key}_start" or "{key}_end" is no whole number', _EXAMPLE, number)
            name, type_ = " ".join(tokens[start : last + 1]), text_of(fields.get(f"{key}_type"))
            sides.append(lone_mention(sentence, name, type_, start, last + 1))
        yield Record(number, None, tokens, sides[0], sides[1], labels_of(fields["relation"]))
