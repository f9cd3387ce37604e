"""Checking facts that are given, with no model: those of a table, or the labels of sentences."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from factsift.core.arrays import owners_of
from factsift.core.progress import step
from factsift.core.records import Dataset, Relation
from factsift.facts.candidates import Ranked, closeness, known_facts, triples_of
from factsift.facts.check import Check
from factsift.facts.evidence import MAX_TRIES, facts_table
from factsift.facts.wordings import with_wordings
from factsift.kb.values import vaguer_facts
from factsift.systems.checking.answers import Answers

_KEY = ["head", "relation", "tail"]
_NAMES = ["head_name", "tail_name"]
_COLUMNS = [*_KEY, "stated", *_NAMES, "evidence", "document", "page"]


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
        asked = _with_finer_values(dataset)
        facts = known_facts(replace(dataset, facts=asked.select(_KEY).unique().to_numpy()), support)
    check = with_wordings(Check(answers, dataset, support, relations), lambda: facts, are_true=False)
    with step("Checking", len(facts)) as advance:
        table = facts_table(dataset, support, check.read(facts, MAX_TRIES, advance))
    # Closeness only orders the reading, and is no score to show.
    table = table.with_columns(pl.col("evidence").list.eval(pl.element().struct.drop(["score"])))
    if are_labels:
        table = table.select(pl.Series("row", records[:, 0]), *_COLUMNS).sort("row", maintain_order=True)
    else:
        found = pl.DataFrame(triples_of(dataset, facts), _KEY, orient="row").hstack(
            table.drop(*_KEY, *_NAMES)
        )
        best = asked.join(found, _KEY).sort("stated", descending=True, nulls_last=True, maintain_order=True)
        best = best.unique("given", keep="first").drop(_KEY)
        dataset.tally.drop("facts whose two names share no sentence", len(dataset.facts) - len(best))
        given = _all_facts(dataset).with_row_index("given")
        table = given.join(best, "given", "left", maintain_order="left").select(_COLUMNS)
    answers.count(dataset.tally)
    return table, check.relations


def _with_finer_values(dataset: Dataset) -> pl.DataFrame:
    """Each fact, with its place as `given`, and again for each finer value: "14 March 1952" states 1952."""
    given = pl.DataFrame(dataset.facts, _KEY, orient="row").with_row_index("given")
    values = np.array(dataset.entities.of_kind("value"), np.int32)
    implied = vaguer_facts(dataset.entities, np.column_stack([values] * 3))[:, ::2]
    finer = given.join(pl.DataFrame(implied, ["finer", "tail"], orient="row"), "tail")
    return pl.concat([given, finer.with_columns(tail="finer").drop("finer")])


def _all_facts(dataset: Dataset) -> pl.DataFrame:
    ids, names = pl.Series(dataset.entities.ids), pl.Series(dataset.entities.names)
    head, relation, tail = dataset.facts.T
    columns = ids[head], pl.Series(dataset.relations)[relation], ids[tail], names[head], names[tail]
    return pl.DataFrame(dict(zip(_KEY + _NAMES, columns, strict=True)))
