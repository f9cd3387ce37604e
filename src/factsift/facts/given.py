"""Checking facts that are given, with no model: those of a table, or the labels of sentences."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from factsift.core.arrays import owners_of
from factsift.core.progress import step
from factsift.core.records import Dataset, Relation
from factsift.facts.candidates import Ranked, closeness, known_facts
from factsift.facts.check import Check
from factsift.facts.evidence import MAX_TRIES, facts_table
from factsift.facts.wordings import with_wordings
from factsift.systems.checking.answers import Answers

_KEY = ["head", "relation", "tail"]
_COLUMNS = [*_KEY, "stated", "head_name", "tail_name", "evidence", "document", "page"]


def check_given(
    answers: Answers, dataset: Dataset, relations: Sequence[Relation]
) -> tuple[pl.DataFrame, Sequence[Relation]]:
    """A line for each fact or label, in the order given, and the relations with their wordings."""
    records = dataset.records[dataset.records[:, 2] > 0]
    if are_labels := len(dataset.records) > 0:
        # Each label is judged by its own sentence alone.
        pairs = owners_of(dataset.pairs.offsets)[records[:, 1]]
        dataset = dataset.regroup(pairs, records[:, 1], np.arange(len(records) + 1))
    support = closeness(dataset)
    if are_labels:
        facts = Ranked.unchecked(np.arange(len(records)), records[:, 2], support[:, 0])
    else:
        facts = known_facts(dataset, support)
    check = with_wordings(Check(answers, dataset, support, relations), lambda: facts)
    with step("Checking", len(facts)) as advance:
        table = facts_table(dataset, support, check.read(facts, MAX_TRIES, advance))
    # Closeness only orders the reading, and is no score to show.
    table = table.with_columns(pl.col("evidence").list.eval(pl.element().struct.drop(["score"])))
    if are_labels:
        table = table.select(pl.Series("row", records[:, 0]), *_COLUMNS).sort("row", maintain_order=True)
    else:
        dataset.tally.drop("facts whose two names share no sentence", len(dataset.facts) - len(facts))
        table = _all_facts(dataset).join(table, on=_KEY, how="left", maintain_order="left").select(_COLUMNS)
    answers.count(dataset.tally)
    return table, check.relations


def _all_facts(dataset: Dataset) -> pl.DataFrame:
    ids, names = pl.Series(dataset.entities.ids), pl.Series(dataset.entities.names)
    head, relation, tail = dataset.facts.T
    columns = ids[head], pl.Series(dataset.relations)[relation], ids[tail], names[head], names[tail]
    return pl.DataFrame(dict(zip([*_KEY, "head_name", "tail_name"], columns, strict=True)))
