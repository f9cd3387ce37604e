"""New facts that contradict a known one, in a relation that has one tail for each head."""

import numpy as np
import polars as pl

from factsift.core.arrays import Array, joined_keys
from factsift.core.records import Dataset
from factsift.facts.candidates import Ranked
from factsift.kb.relations import inverse_relations, table_of
from factsift.kb.values import agree, vaguer_facts

MIN_HEADS, SINGLE_SHARE = 5, 0.95
"""A relation has one tail for each head if so many heads show it, and this share of them has just one."""


def conflicts(dataset: Dataset, facts: Ranked) -> pl.Series:
    """For each fact, the id of the known tail that it contradicts, or null."""
    entities = dataset.entities
    found: list[str | None] = [None] * len(facts)
    new = np.column_stack([dataset.pairs.head[facts.pairs], facts.relations, dataset.pairs.tail[facts.pairs]])
    rivals = table_of(new).with_row_index().join(_only_tails(dataset), on=["head", "relation"])
    places, tails, known = rivals.select("index", "tail", "known").to_numpy().T
    is_open = ~_are_nested(dataset.facts, tails, known)
    for place, tail, other in zip(*(each[is_open].tolist() for each in (places, tails, known)), strict=True):
        if entities.kinds.get(other) != "value" or not agree(entities.names[tail], entities.names[other]):
            found[place] = entities.ids[other]
    return pl.Series("conflict", found, pl.String)


def _only_tails(dataset: Dataset) -> pl.DataFrame:
    """`head`, `relation` and `known`. A date and its year count as one tail."""
    vaguer = table_of(vaguer_facts(dataset.entities, dataset.facts))
    known = table_of(dataset.facts).join(vaguer, on=vaguer.columns, how="anti")
    heads = known.group_by("head", "relation").agg(known=pl.first("tail"), is_single=pl.len() == 1)
    is_telling = (pl.len() >= MIN_HEADS) & (pl.mean("is_single") >= SINGLE_SHARE)
    return heads.filter(is_telling.over("relation"), "is_single")


def _are_nested(facts: Array, one: Array, other: Array) -> Array:
    """Whether a known fact joins the two one way only, as a town and its county: a birth may be in both."""
    if not len(one):
        return np.empty(0, bool)
    inverses = inverse_relations(facts)
    head, _, tail = facts[~np.isin(facts[:, 1], inverses[inverses[:, 0] == inverses[:, 1], 0])].T
    return np.isin(joined_keys(one, other), np.append(joined_keys(head, tail), joined_keys(tail, head)))
