"""Facts and names, from the user's tables or graph to numbered entities and relations."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from factsift.core.arrays import Array
from factsift.core.records import NA, Entities, Relation, plain_spelling
from factsift.core.tally import Tally
from factsift.formats.rdf import local_name
from factsift.formats.tables.header import Header
from factsift.formats.tables.reading import Table
from factsift.kb.entities import EntityIndex
from factsift.kb.headers import FACTS, NAMES
from factsift.kb.relations import Wanted, one_spelling, pick_relations
from factsift.kb.schema import with_schema
from factsift.kb.sources import Stated, read_names, read_stated, several_in
from factsift.kb.unnamed import name_the_rest, same_entities
from factsift.kb.value_columns import read_value_columns, value_type

_DATE_TITLE = re.compile(r"(?<![a-z])(date|year|birthday|birthdate)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True)
class KnowledgeBase:
    entities: Entities
    relations: list[str]  # NA first, then those with facts, sorted, and then the others
    facts: Array  # (n_facts, 3) int32, distinct: head, relation, tail
    labels: dict[str, str] = field(default_factory=dict)  # of a graph's relations


def read_knowledge_base(
    facts: Any,
    names: Any = None,
    *,
    known: Entities | None = None,
    header: Header = FACTS,
    relations: Wanted = None,
    schema: Sequence[Relation] = (),
    encoding: str = "utf-8",
    corpus_has_ids: Callable[[], bool] = lambda: False,
    tally: Tally,
) -> KnowledgeBase:
    """Read `facts` and `names`, each a path, a list of tuples or dicts, a data frame, or None.

    `facts` may also be a list of those.
    The entities that a model has `known` join those of the tables, whose ids and names go first.
    If `relations` are named, the facts of all others are left out, and their entities stay.
    The `schema` may say which relations have dates or numbers as tails. Unless there is a model, it and
    the empty columns of a sheet also name relations that have no fact yet.
    Ids that serve as names are one entity in any letter case, unless the corpus gives ids to its mentions.
    """
    index = EntityIndex()
    listed = [] if names is None else read_names(names, encoding)
    worded = [own.name for own in schema]
    stated = (
        None if facts is None else read_stated(several_in(facts), header, relations, worded, encoding, tally)
    )
    picked = stated.picked if stated else pick_relations(relations, {name: [] for name in worded})
    for table in listed + (stated.names if stated else []):
        _add_names(table, index, tally)
    n_named = len(index)
    if known is not None:  # a few new facts may not show what the model's many did
        own = [Relation(name, tail_type=type_) for name, type_ in known.value_types.items()]
        schema = [*schema, *own]
    learnt, triples = [NA], list[tuple[int, int, int]]()
    if stated is not None:
        same = same_entities(stated.facts.frame, index, known, by_name=len(several_in(facts)) > 1)
        same = {} if same and corpus_has_ids() else same
        tally.drop("ids that are another spelling of an entity", len(same), examples=[*same][:3])
        learnt, triples = _read_facts(stated, same, schema, index, tally)
        name_the_rest(stated.facts.frame, index)
    n_unnamed = sum(not names for names in index.names[n_named:])
    unfilled = [
        own
        for own in _unfilled(stated.empty_columns if stated else [], schema, learnt)
        if picked is None or own.name in picked
    ]
    index.value_types |= {own.name: type_ for own in unfilled if (type_ := value_type(own.tail_type))}
    if known is None:
        learnt += [own.name for own in unfilled]
    else:
        index.recall(known)
    tally.count("entities", len(index))
    if n_named and known is None and n_unnamed:
        tally.count("entities known only by their id", n_unnamed)
    if stated is not None:
        tally.count("relations", len(learnt) - 1)
        tally.count("facts", len(triples))
    numbered = np.array(triples, np.int32).reshape(-1, 3)
    return KnowledgeBase(index.entities(), learnt, numbered, stated.labels if stated else {})


def _unfilled(columns: list[str], schema: Sequence[Relation], filled: list[str]) -> list[Relation]:
    """The empty columns and the schema's relations that have no fact."""
    dated = (Relation(own, tail_type="date" if _DATE_TITLE.search(own) else "") for own in columns)
    taken, unfilled = {plain_spelling(name) for own in filled for name in (own, local_name(own))}, []
    for own in [*with_schema(dated, schema), *schema]:
        if plain_spelling(own.name) not in taken:
            taken.add(plain_spelling(own.name))
            unfilled.append(own)
    return unfilled


def _add_names(table: Table, index: EntityIndex, tally: Tally) -> None:
    without = table.frame.filter(id="")["line"]
    tally.drop("names with no id", len(without), examples=list(map(table.origin.place, without[:3])))
    rows = table.frame.remove(id="")
    types = one_spelling(Counter(dict(rows["type"].value_counts().iter_rows())))
    rows = rows.with_columns(pl.col("type").replace(types))
    index.add_rows(*(rows[column].to_list() for column in NAMES.columns))


def _read_facts(
    stated: Stated, same: dict[str, str], schema: Sequence[Relation], index: EntityIndex, tally: Tally
) -> tuple[list[str], list[tuple[int, int, int]]]:
    """`same` has the ids that stand for another."""
    table, spelling, picked, declared = stated.facts, stated.spelling, stated.picked, stated.literal_types
    typed = with_schema((Relation(name, tail_type=declared.get(name, "")) for name in spelling), schema)
    declared = {spelling[each.name]: each.tail_type for each in typed}
    filled = table.frame.filter(pl.all_horizontal(pl.col(*FACTS.columns) != ""), pl.col("relation") != NA)
    chosen = filled.filter(pl.col("relation").is_in(list(spelling if picked is None else picked)))
    chosen = chosen.with_columns(pl.col("relation").replace(spelling))
    index.value_types, values = read_value_columns(chosen, declared, index.is_named, table.origin, tally)

    def number_of(id_: str) -> int:
        return index.number(same.get(id_, id_))

    def tail_number(relation: str, tail: str) -> int:
        value = values.get((relation, tail)) if values else None
        return index.value(tail, *value) if value else number_of(tail)

    facts: dict[tuple[int, str, int], None] = {}
    for number, head, relation, tail in table.frame.select("line", *FACTS.columns).iter_rows():
        reason = None
        if head and not relation and not tail:
            number_of(head)
        elif not (head and relation and tail):
            reason = "facts with an empty cell"
        elif (fact := (number_of(head), own := spelling[relation], tail_number(own, tail))) in facts:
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
    for id_ in stated.other_entities:
        number_of(id_)
    relations = [NA, *sorted({relation for _, relation, _ in facts})]
    numbers = {relation: number for number, relation in enumerate(relations)}
    return relations, [(head, numbers[relation], tail) for head, relation, tail in facts]
