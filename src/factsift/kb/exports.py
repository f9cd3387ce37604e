"""Undoing what other programs, and factsift itself, do to the cells of a table when they write it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import polars as pl

from factsift.core.errors import warn
from factsift.formats.corpora.documents import Document
from factsift.formats.items import Origin
from factsift.formats.tables.cells import values_in
from factsift.formats.tables.reading import Table
from factsift.formats.writing import FORMULA_ESCAPE, is_exact
from factsift.kb.headers import FACTS, NAMES

_CELLS = pl.exclude("line")
_QUOTED = r'(?s)^"(.*)"$'


def plain_facts(table: Table) -> Table:
    """In our own lists a number takes its unit, and a cell loses the apostrophe before a formula."""
    frame, source = _unquoted(table.frame), table.origin.source
    if {"verdict", "head_name"} & {*frame.columns} and not (isinstance(source, Path) and is_exact(source)):
        frame = frame.with_columns(_CELLS.str.replace(FORMULA_ESCAPE, "$1"))
    if {"tail_name", "unit"} <= {*frame.columns}:
        tail, has_unit = pl.col("tail"), pl.col("unit") != ""
        with_unit = pl.when(has_unit, tail.str.contains(r"^[-+]?[\d.,]+$")).then(tail + " " + pl.col("unit"))
        frame = frame.with_columns(tail=with_unit.otherwise(tail)).drop("unit")
    return replace(table, frame=frame)


def plain_names(table: Table) -> Table:
    """A row for each alias. Of Neo4j's labels, the first is the type."""
    frame, type_ = _unquoted(table.frame), pl.col("type")
    frame = frame.with_columns(type_.str.extract(r'^(?::|\[\s*"?)([^:",\]]+)').fill_null(type_))
    if "aliases" in frame.columns:
        cells = frame["aliases"]
        if cells.str.contains(", ").any() and not cells.str.contains(r"[;|\n]|^\[").any():
            warn(f"{table.origin.source}: commas do not part aliases. Put ; or | between several.")
        aliases = frame.with_columns(name=values_in(pl.col("aliases"), ";|")).explode("name")
        frame = pl.concat([frame, aliases.filter(pl.col("name") != "")]).drop("aliases")
    return replace(table, frame=frame)


def _unquoted(frame: pl.DataFrame) -> pl.DataFrame:
    """Neo4j's browser puts every text in quotes, within those of CSV, and writes null for none."""
    first_two = frame.select(_CELLS).get_columns()[:2]
    filled = (column.filter(~column.is_in(["", "null"])) for column in first_two)
    if not any(2 * column.str.contains(_QUOTED).sum() > len(column) for column in filled):
        return frame
    bare = _CELLS.replace("null", "").str.replace(_QUOTED, "$1")
    return frame.with_columns(bare.str.replace_all('\\"', '"', literal=True))


def annotations_of(documents: Iterable[Document], origin: Origin) -> tuple[Table, Table]:
    """The facts of an annotated corpus, and its names: the commonest spelling of each entity first."""
    facts: dict[tuple[str, str, str], None] = {}
    spellings = Counter[tuple[str, str, str]]()
    for document in documents:
        facts |= dict.fromkeys(document.facts)
        mentions = document.mentions or ()
        n_ids = Counter(mention[:2] for mention in set(mentions))
        for start, end, id_, type_ in mentions:  # "skin and eye pain" is no name of either
            spellings[id_, document.text[start:end], type_] += n_ids[start, end] == 1
    named = {id_ for (id_, _, _), n in spellings.items() if n}
    names = [row for row, n in spellings.most_common() if n or row[0] not in named]
    return _table(list(facts), FACTS.columns, origin), _table(names, NAMES.columns, origin)


def _table(rows: list[tuple[str, str, str]], columns: Iterable[str], origin: Origin) -> Table:
    frame = pl.DataFrame(rows, dict.fromkeys(columns, pl.String), orient="row").with_row_index("line", 1)
    return Table(origin, frame.cast({"line": pl.Int64}), has_header=True)
