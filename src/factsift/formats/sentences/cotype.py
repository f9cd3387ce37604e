"""CoType's JSON lines (NYT11): a sentence on each, with its pairs by name. No ids and no offsets."""

from collections.abc import Iterator, Mapping

import polars as pl

from factsift.formats.items import as_list
from factsift.formats.sentences.name_search import record_by_names
from factsift.formats.sentences.source import Source, text_of
from factsift.formats.sentences.table import Record, Side, labels_of, table_of

KEYS = {"sentText", "entityMentions", "relationMentions"}

_EXAMPLE = (
    '{"sentText": "Ada left Lowmere", '
    '"relationMentions": [{"em1Text": "Ada", "em2Text": "Lowmere", "label": "None"}]}'
)


def read(source: Source) -> pl.DataFrame:
    return table_of(_records(source))


def _records(source: Source) -> Iterator[Record]:
    for number, fields in source.objects(_EXAMPLE, "sentText", "relationMentions"):
        text, pairs = _unwrapped(text_of(fields["sentText"])), as_list(fields["relationMentions"])
        if pairs is None:
            raise source.malformed('"relationMentions" is not a list', _EXAMPLE, number)
        if not pairs:
            source.tally.drop("sentences with no pair", examples=[source.origin.place(number)])
        # A mention's "start" only numbers it, so nothing but the type is of use.
        types = {
            text_of(mention.get("text")): text_of(mention.get("label"))
            for mention in as_list(fields.get("entityMentions")) or []
            if isinstance(mention, Mapping)
        }
        for value in pairs:
            pair = source.checked(value, number, _EXAMPLE, "em1Text", "em2Text", "label")
            names = text_of(pair["em1Text"]), text_of(pair["em2Text"])
            head, tail = (Side("", name, types.get(name, "")) for name in names)
            yield record_by_names(number, text, head, tail, labels_of(pair["label"]))


def _unwrapped(text: str) -> str:
    """Without the stray quote marks that wrap most sentences."""
    if text.startswith('"') and (text.endswith('"') or text.count('"') % 2):
        return text[1:].removesuffix('"').strip()
    return text
