"""Facts and names, from the user's tables to numbered entities and relations."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from factsift.formats.tables import Layout, Row, Table, read_table
from factsift.kb.roster import Roster
from factsift.records import NA, Array, Entities, Tally, plain_spelling

FACTS = Layout(
    "the facts",
    {
        "head": ["headid", "subject", "subjectid", "subj", "sub", "entity1", "source", "from"],
        "relation": ["relationid", "predicate", "property", "relationship", "relationtype", "pred", "rel"],
        "tail": ["tailid", "object", "objectid", "obj", "entity2", "target", "to"],
    },
    required=["head", "relation", "tail"],
)
NAMES = Layout(
    "the entities",
    {
        "id": ["entityid", "entity", "qid", "identifier"],
        "name": ["entityname", "label", "title", "alias"],
        "type": ["entitytype", "kind", "class", "category"],
    },
    required=["id", "name"],
)


@dataclass(frozen=True)
class KnowledgeBase:
    entities: Entities
    relations: list[str]  # NA first, then sorted
    facts: Array  # (n_facts, 3) int32, distinct: head, relation, tail


def read_knowledge_base(
    facts: Any, names: Any = None, *, known: Entities | None = None, encoding: str = "utf-8", tally: Tally
) -> KnowledgeBase:
    """Read `facts` and `names`, each a path, a list of tuples or dicts, a data frame, or None.

    The entities that a model has `known` join those of the tables, whose ids and names go first.
    """
    roster = Roster()
    if names is not None:
        _add_names(read_table(names, NAMES, encoding), roster, tally)
    n_named = len(roster)
    relations: list[str] = [NA]
    triples: list[tuple[int, int, int]] = []
    if facts is not None:
        relations, triples = _read_facts(read_table(facts, FACTS, encoding), roster, tally)
    n_unnamed = len(roster) - n_named
    if known is not None:
        roster.recall(known)
    tally.count("entities", len(roster))
    if names is not None and known is None and n_unnamed:
        tally.count("entities known only by their id", n_unnamed)
    tally.count("relations", len(relations) - 1)
    tally.count("facts", len(triples))
    return KnowledgeBase(roster.entities(), relations, np.array(triples, np.int32).reshape(-1, 3))


def _add_names(table: Table, roster: Roster, tally: Tally) -> None:
    listed: dict[int, list[tuple[str, str]]] = {}
    for number, (id_, name, type_) in table.rows:
        if not id_:
            tally.drop("names with no id", examples=[table.origin.place(number)])
        else:
            listed.setdefault(roster.number(id_), []).append((name, type_))
    for entity, rows in listed.items():
        roster.add_names(entity, [name for name, _ in rows if name])
        roster.types[entity] = next((type_ for _, type_ in rows if type_), roster.types[entity])


def _read_facts(table: Table, roster: Roster, tally: Tally) -> tuple[list[str], list[tuple[int, int, int]]]:
    rows = table.rows if table.has_header or not isinstance(table.origin.source, Path) else _in_order(table)
    spelling = _one_spelling(Counter(relation for _, (_, relation, _) in rows))
    facts: dict[tuple[int, str, int], None] = {}
    for number, (head, relation, tail) in rows:
        reason = None
        if head and not relation and not tail:
            roster.number(head)
        elif not (head and relation and tail):
            reason = "facts with an empty cell"
        elif (fact := (roster.number(head), spelling[relation], roster.number(tail))) in facts:
            reason = "repeated facts"
        elif fact[0] == fact[2]:
            reason = "facts whose head is their tail"
        elif fact[1] == NA:
            reason = "facts whose relation is NA"
        else:
            facts[fact] = None
        if reason:
            tally.drop(reason, examples=[table.origin.place(number)])
    relations = [NA, *sorted({relation for _, relation, _ in facts})]
    numbers = {relation: number for number, relation in enumerate(relations)}
    return relations, [(head, numbers[relation], tail) for head, relation, tail in facts]


def _one_spelling(relations: Counter[str]) -> dict[str, str]:
    """Relations that differ only in letter case or spacing all take the commonest spelling."""
    chosen: dict[str, str] = {}
    ranked = sorted(relations, key=lambda name: (-relations[name], not name.islower(), " " in name, name))
    return {name: chosen.setdefault(plain_spelling(name), name) for name in ranked}


def _in_order(table: Table) -> list[Row]:
    """The rows of a file with no header as head, relation, tail. The relation has few distinct values."""
    whole = [cells for _, cells in table.rows if all(cells)]
    distinct = [len({cells[column].casefold() for cells in whole}) for column in range(3)]
    relation, runner_up, _ = sorted(range(3), key=distinct.__getitem__)
    # The middle is the usual place, so any other needs a wide margin.
    margin = 1 if relation == 1 else 2
    if distinct[relation] == distinct[runner_up] or margin * distinct[relation] > distinct[runner_up]:
        raise table.origin.error(
            "there is no header, and it is unclear which column is the relation",
            "Add a first line that gives the order, such as head,relation,tail",
        )
    head, tail = (column for column in range(3) if column != relation)
    return [
        (number, [cells[head], cells[relation], cells[tail]] if any(cells[1:]) else cells)
        for number, cells in table.rows
    ]
