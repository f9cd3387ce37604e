"""Which columns of the user's tables hold what."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from factsift.core.errors import SettingsError
from factsift.formats.items import Origin
from factsift.formats.tables.delimited import Row
from factsift.formats.tables.header import Header
from factsift.formats.tables.reading import Table
from factsift.kb.verdict_column import VERDICT_COLUMN

_NAME_THE_COLUMNS = (
    "Name its columns with --fact-columns HEAD,RELATION,TAIL or, if each relation has a column of its own, "
    "name that of the heads with --head-column. Or give it a first line such as head,relation,tail"
)
_ENDS_OF_AN_EDGE = ("source", "target", "from", "to")
_MANY_ROWS = 10
_DISTINCT_HEADS = 0.9  # the share, in a table with a row for each head, which may list some twice

# Neo4j's titles: those of its import files, of APOC's export, and of RETURN a.name, type(r), b.name.
_START, _END = re.compile(r"\w*:START_ID|_start"), re.compile(r"\w*:END_ID|_end")
_TYPE, _NODE = re.compile(r"\w*:TYPE|_type|type\(\w+\)"), re.compile(r"\w+\.(name|title|id)")
_ALIASES = (
    "alias synonyms synonym altlabel altlabels aka alsoknownas othernames alternativenames alternatenames"
)

FACTS = Header(
    "the facts",
    {
        "head": ["headid", "subject", "subjectid", "subj", "sub", "entity1", _START, "source", "from", _NODE],
        "relation": [
            "relationid",
            "predicate",
            "property",
            "relationship",
            "relationtype",
            "pred",
            "rel",
            _TYPE,
        ],
        "tail": ["tailid", "object", "objectid", "obj", "entity2", _END, "target", "to", _NODE],
    },
    required=["head", "relation", "tail"],
    fix=_NAME_THE_COLUMNS,
    extras={**VERDICT_COLUMN, "head_name": [], "tail_name": [], "unit": []},
)
PAIRS = Header("the facts", {name: FACTS.columns[name] for name in ("head", "tail")}, ["head", "tail"])
"""A sheet that has the facts of one relation."""
NAMES = Header(
    "the entities",
    {
        "id": ["entityid", "entity", "qid", "identifier", re.compile(r"\w*:ID")],
        "name": ["entityname", "label", "title", "alias"],
        "type": ["entitytype", "kind", "class", "category", re.compile(r":LABEL|_labels")],
    },
    required=["id", "name"],
    extras={"aliases": _ALIASES.split()},
)
ALIASES = Header(
    "the entities", {"name": [], "type": NAMES.columns["type"], **NAMES.extras}, ["name", "aliases"]
)
"""Where the names are the ids."""


def header_of_facts(fact_columns: str | Sequence[str] | None, head_column: str | None) -> Header:
    if fact_columns is not None and head_column is not None:
        raise SettingsError("Give --fact-columns or --head-column, not both.")
    if head_column is not None:
        return replace(FACTS, titles=[head_column], fix="Give --head-column one of its columns' titles")
    if fact_columns is None:
        return FACTS
    given = fact_columns.split(",") if isinstance(fact_columns, str) else fact_columns
    titles = [str(title).strip() for title in given]
    if len(titles) != 3 or len({title.lower() for title in titles} - {""}) != 3:
        raise SettingsError(
            "--fact-columns needs three titles: those of the head, the relation and the tail."
        )
    return replace(FACTS, titles=titles, fix="Give --fact-columns three of its columns' titles")


def require_sure_titles(row: Row, origin: Origin) -> None:
    """`source` is the head beside `target`. Beside `object` it may be where a fact was found."""
    number, titles = row
    head, _, tail = (titles[place or 0] for place in FACTS.places_in(titles))
    spare = sum(map(bool, titles)) - len(FACTS.columns) - len(FACTS.extras_in(titles))
    if spare and (head.lower() in _ENDS_OF_AN_EDGE) != (tail.lower() in _ENDS_OF_AN_EDGE):
        problem = f"it is unclear whether {head!r} has the heads and {tail!r} the tails, among {titles[:12]}"
        raise origin.error(problem, "Name the columns with --fact-columns HEAD,RELATION,TAIL", number or None)


def in_order(table: Table) -> Table:
    """A file with no header as head, relation, tail. The relation has few distinct values."""
    cells = pl.col(*FACTS.columns)
    filled = table.frame.filter(pl.all_horizontal(cells != "")).select(cells)
    distinct = filled.select(cells.str.to_lowercase().n_unique()).row(0)
    relation, runner_up, _ = sorted(range(3), key=distinct.__getitem__)
    # The middle is the usual place, so any other needs a wide margin.
    margin = 1 if relation == 1 else 2
    if distinct[relation] == distinct[runner_up] or margin * distinct[relation] > distinct[runner_up]:
        problem = "there is no known header, and it is unclear which column is the relation"
        raise table.origin.error(problem, _NAME_THE_COLUMNS)
    if _opens_with_titles(filled, relation):
        problem = (
            f"it is unclear whether the first row is a fact or has titles: {', '.join(filled.row(0))[:80]}"
        )
        raise table.origin.error(problem, _NAME_THE_COLUMNS)
    head, tail = (column for column in range(3) if column != relation)
    is_alone = (pl.col("relation") == "") & (pl.col("tail") == "")
    ordered = (
        pl.when(is_alone).then(pl.col(name)).otherwise(pl.nth(1 + place)).alias(name)
        for name, place in zip(FACTS.columns, (head, relation, tail), strict=True)
    )
    return replace(table, frame=table.frame.with_columns(ordered))


def _opens_with_titles(rows: pl.DataFrame, relation: int) -> bool:
    """A title is in its column once. A relation seldom is, unless others are too, and heads then recur."""
    is_alone = rows.select(pl.all().is_unique())
    if len(rows) < _MANY_ROWS or not all(is_alone.row(0)):
        return False
    n_alone = is_alone.sum().row(0)
    return n_alone[relation] == 1 or n_alone[0] > _DISTINCT_HEADS * len(rows)
