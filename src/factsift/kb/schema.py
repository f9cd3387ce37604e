"""The schema: how each relation is worded, and the types of its head and tail."""

import re
from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from factsift.core.paths import Source
from factsift.core.records import Relation, plain_spelling
from factsift.formats.rdf import local_name
from factsift.formats.tables.header import Header
from factsift.formats.tables.reading import read_table
from factsift.formats.writing import unescape_formula

SCHEMA = Header(
    "the schema",
    {
        "relation": ["predicate", "property", "relationship"],
        "wording": ["wordings", "template", "sentence"],
        "head_type": ["subjecttype"],
        "tail_type": ["objecttype"],
    },
    required=["relation", "wording"],
)
MAX_WORDINGS, MAX_WORDING = 20, 500  # of one relation; characters of one

_SLOT = re.compile(r"\{\s*(head|tail)\s*\}", re.IGNORECASE)
_TYPE_SYNONYMS = {
    synonym: type_
    for type_, synonyms in {
        "person": "per human",
        "place": "loc gpe location",
        "organization": "org organisation",
    }.items()
    for synonym in synonyms.split()
}


def read_schema(source: Source | None, encoding: str = "utf-8") -> list[Relation]:
    """A record for each relation that the table names. A row may give types and no wording."""
    if source is None:
        return []
    table, relations = read_table(source, SCHEMA, encoding), dict[str, Relation]()
    for line, cells in table.rows:
        name, wording, *types = map(unescape_formula, cells)
        wording = _SLOT.sub(lambda slot: f"{{{slot[1].lower()}}}", " ".join(wording.split()))
        if not name:
            raise table.origin.error("the row names no relation", "Fill it in, or remove the row", line)
        if wording and not ("{head}" in wording and "{tail}" in wording and len(wording) <= MAX_WORDING):
            problem = f"the wording {wording[:60]!r} needs {{head}} and {{tail}}, in {MAX_WORDING} characters"
            raise table.origin.error(problem, "Write a sentence such as: {head} was born in {tail}", line)
        earlier = relations.get(plain_spelling(name), Relation(name))
        wordings = tuple(filter(None, dict.fromkeys([*earlier.wordings, wording])))
        if len(wordings) > MAX_WORDINGS:
            raise table.origin.error(f"{name} has over {MAX_WORDINGS} wordings", "Keep the best few", line)
        for side, (before, given) in enumerate(
            zip((earlier.head_type, earlier.tail_type), types, strict=True)
        ):
            if before and given and plain_spelling(before) != plain_spelling(given):
                raise table.origin.error(f"{name} has both types {before} and {given}", "Keep one", line)
            types[side] = before or given
        relations[plain_spelling(name)] = Relation(earlier.name, wordings, types[0], types[1])
    return list(relations.values())


def with_schema(relations: Iterable[Relation], schema: Iterable[Relation]) -> list[Relation]:
    """The relations with the schema's wordings and types. It may name an IRI by its last part."""
    given, merged = {plain_spelling(each.name): each for each in schema}, []
    for own in relations:
        other = given.get(plain_spelling(own.name)) or given.get(plain_spelling(local_name(own.name)), own)
        types = {side: getattr(other, side) or getattr(own, side) for side in ("head_type", "tail_type")}
        if other.wordings not in ((), own.wordings):
            own = replace(own, wordings=other.wordings, cut=None, shift=0)
        merged.append(replace(own, **types))
    return merged


def plain_type(name: str) -> str:
    """One spelling for a type, be it a word, a tagger's label or an IRI."""
    plain = plain_spelling(local_name(name))
    return _TYPE_SYNONYMS.get(plain, plain)


def schema_table(relations: Iterable[Relation]) -> pl.DataFrame:
    """As `read_schema` reads it. A relation with no wording has a row to fill in."""
    rows = [
        (relation.name, wording, relation.head_type or None, relation.tail_type or None)
        for relation in relations
        for wording in relation.wordings or [None]
    ]
    return pl.DataFrame(rows, dict.fromkeys(SCHEMA.columns, pl.String), orient="row")
