"""Facts and names, from the user's tables or graph to numbered entities and relations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from factsift.core.arrays import Array
from factsift.core.paths import as_path, is_path
from factsift.core.records import NA, Entities, Relation
from factsift.core.tally import Tally
from factsift.formats.files import open_bytes
from factsift.formats.items import Origin
from factsift.formats.rdf import is_rdf, read_triples
from factsift.formats.tables.header import Header
from factsift.formats.tables.reading import Table, parse_table, read_table
from factsift.formats.tables.workbook import WORKBOOKS
from factsift.kb.entities import EntityIndex
from factsift.kb.headers import FACTS, NAMES, in_order
from factsift.kb.rdf_graph import Graph, read_graph
from factsift.kb.relations import Wanted, one_spelling, pick_relations
from factsift.kb.schema import with_schema
from factsift.kb.value_columns import read_value_columns, value_type
from factsift.kb.verdict_column import split_by_verdict


@dataclass(frozen=True)
class KnowledgeBase:
    entities: Entities
    relations: list[str]  # NA first, then sorted
    facts: Array  # (n_facts, 3) int32, distinct: head, relation, tail


def read_knowledge_base(
    facts: Any,
    names: Any = None,
    *,
    known: Entities | None = None,
    header: Header = FACTS,
    relations: Wanted = None,
    schema: Sequence[Relation] = (),
    encoding: str = "utf-8",
    tally: Tally,
) -> KnowledgeBase:
    """Read `facts` and `names`, each a path, a list of tuples or dicts, a data frame, or None.

    The entities that a model has `known` join those of the tables, whose ids and names go first.
    If `relations` are named, the facts of all others are left out, and their entities stay.
    The `schema` may say which relations have dates or numbers as tails.
    """
    index = EntityIndex()
    listed, stated = (
        _read(names, NAMES, encoding, None, Tally()),
        _read(facts, header, encoding, relations, tally),
    )
    if listed is not None:
        _add_names(listed.names if isinstance(listed, Graph) else listed, index, tally)
    if isinstance(stated, Graph):
        _add_names(stated.names, index, tally)
    n_named = len(index)
    if known is not None:  # a few new facts may not show what the model's many did
        own = [Relation(name, tail_type=type_) for name, type_ in known.value_types.items()]
        schema = [*schema, *own]
    learnt, triples = ([NA], []) if stated is None else _read_facts(stated, relations, schema, index, tally)
    n_unnamed = sum(not names for names in index.names[n_named:])
    for each in schema if relations is None else ():
        type_ = value_type(each.tail_type)
        if type_ and not any(same.tail_type for same in with_schema(map(Relation, learnt), [each])):
            index.value_types[each.name] = type_  # it has no known fact yet
    if known is not None:
        index.recall(known)
    tally.count("entities", len(index))
    if n_named and known is None and n_unnamed:
        tally.count("entities known only by their id", n_unnamed)
    if stated is not None:
        tally.count("relations", len(learnt) - 1)
        tally.count("facts", len(triples))
    return KnowledgeBase(index.entities(), learnt, np.array(triples, np.int32).reshape(-1, 3))


def _read(source: Any, header: Header, encoding: str, wanted: Wanted, tally: Tally) -> Table | Graph | None:
    if not is_path(source):
        return None if source is None else read_table(source, header, encoding)
    path = as_path(source)
    with open_bytes(path, accept=WORKBOOKS) as stream:
        if is_rdf(stream, path, encoding):
            # The parser does not tell lines, so what is skipped is known by the number of its triple.
            return read_graph(read_triples(stream, path, encoding), Origin(path.name), wanted, tally)
        return parse_table(stream, path, header, encoding)


def _add_names(table: Table, index: EntityIndex, tally: Tally) -> None:
    without = table.frame.filter(id="")["line"]
    tally.drop("names with no id", len(without), examples=list(map(table.origin.place, without[:3])))
    rows = table.frame.remove(id="")
    types = one_spelling(Counter(dict(rows["type"].value_counts().iter_rows())))
    rows = rows.with_columns(pl.col("type").replace(types))
    index.add_rows(*(rows[column].to_list() for column in NAMES.columns))


def _read_facts(
    source: Table | Graph, wanted: Wanted, schema: Sequence[Relation], index: EntityIndex, tally: Tally
) -> tuple[list[str], list[tuple[int, int, int]]]:
    other_entities: list[str] = []
    declared: dict[str, str] = {}
    if isinstance(source, Graph):
        table, picked, declared = source.facts, source.picked, source.literal_types
        spelling = {iri: iri for iri in table.frame["relation"].unique()}  # IRIs are exact
    else:
        table = source if source.has_header or isinstance(source.origin.source, str) else in_order(source)
        table, other_entities = split_by_verdict(table, tally)
        spelling = one_spelling(Counter(table.frame["relation"].to_list()))
        picked = pick_relations(wanted, {name: [] for name in spelling if name})
    typed = with_schema((Relation(name, tail_type=declared.get(name, "")) for name in spelling), schema)
    declared = {spelling[each.name]: each.tail_type for each in typed}
    filled = table.frame.filter(pl.all_horizontal(pl.col(*FACTS.columns) != ""), pl.col("relation") != NA)
    chosen = filled.filter(pl.col("relation").is_in(list(spelling if picked is None else picked)))
    chosen = chosen.with_columns(pl.col("relation").replace(spelling))
    index.value_types, values = read_value_columns(chosen, declared, index.is_named, table.origin, tally)

    def tail_number(relation: str, tail: str) -> int:
        value = values.get((relation, tail)) if values else None
        return index.value(tail, *value) if value else index.number(tail)

    facts: dict[tuple[int, str, int], None] = {}
    for number, head, relation, tail in table.frame.iter_rows():
        reason = None
        if head and not relation and not tail:
            index.number(head)
        elif not (head and relation and tail):
            reason = "facts with an empty cell"
        elif (fact := (index.number(head), own := spelling[relation], tail_number(own, tail))) in facts:
            reason = "repeated facts"
        elif fact[0] == fact[2]:
            reason = "facts whose head is their tail"
        elif fact[1] == NA:
            reason = "facts whose relation is NA"
        elif picked is not None and relation not in picked:
            reason = "facts of relations that were not picked"
        else:
            facts[fact] = None
        if reason:
            tally.drop(reason, examples=[table.origin.place(number)])
    for id_ in other_entities:
        index.number(id_)
    relations = [NA, *sorted({relation for _, relation, _ in facts})]
    numbers = {relation: number for number, relation in enumerate(relations)}
    return relations, [(head, numbers[relation], tail) for head, relation, tail in facts]
