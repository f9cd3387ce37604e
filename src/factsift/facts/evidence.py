"""The table of facts, each with the sentences that state it best."""

import numpy as np
import polars as pl
from scipy.special import expit

from factsift.core.arrays import (
    Array,
    run_starts,
)
from factsift.core.records import Dataset, Entities, Texts, plain_spelling
from factsift.facts.candidates import Ranked, best_rows
from factsift.kb.numbers import unit_of
from factsift.mentions.pronouns import is_pronoun

MAX_EVIDENCE = 3
MAX_TRIES = 8  # the most sentences that the checker reads for one fact


def facts_table(dataset: Dataset, row_scores: Array, ranked: Ranked) -> pl.DataFrame:
    pairs, chosen = ranked.pairs, ranked.relations
    ids, names = dataset.entities.ids, dataset.entities.names
    head, tail = dataset.pairs.head[pairs], dataset.pairs.tail[pairs]
    evidence, document = _evidence(dataset, row_scores, ranked)
    table = pl.DataFrame(
        {
            "head": _gather(ids, head),
            "relation": _gather(dataset.relations, chosen),
            "tail": _gather(ids, tail),
            "score": ranked.scores,
            "head_name": _gather(names, head),
            "tail_name": _gather(names, tail),
            "evidence": evidence,
            "document": document,
            "new_entity": _new_entity(dataset.entities, head, tail),
            "stated": pl.Series(expit(ranked.odds), nan_to_null=True),
        }
    )
    return table.with_columns(_units(table, dataset.entities), _pronouns(table))


def _units(table: pl.DataFrame, entities: Entities) -> pl.Series:
    """That of each number, as its best sentence has it."""
    counting = {plain_spelling(name) for name, type_ in entities.value_types.items() if type_ == "number"}
    if not counting:
        return pl.Series("unit", [None] * len(table), pl.String)
    found = table.select("relation", _written("tail")).iter_rows()
    units = [unit_of(tail) if plain_spelling(relation) in counting else "" for relation, tail in found]
    return pl.Series("unit", [unit or None for unit in units], pl.String)


def _pronouns(table: pl.DataFrame) -> pl.Series:
    """As in "She = Ada Quill", where the best sentence does not name an entity."""
    found = table.select(_written("head"), "head_name", _written("tail"), "tail_name").iter_rows()
    marks = [
        "; ".join(f"{written} = {name}" for written, name in (row[:2], row[2:]) if is_pronoun(written, name))
        for row in found
    ]
    return pl.Series("pronoun", [mark or None for mark in marks], pl.String)


def _written(side: str) -> pl.Expr:
    best = pl.col("evidence").list.first().struct
    start, end = best[f"{side}_start"], best[f"{side}_end"]
    return best["text"].str.slice(start, end - start).fill_null("").alias(side)


def _new_entity(entities: Entities, head: Array, tail: Array) -> pl.Series:
    """Which side of each fact no table lists."""
    sides, is_new = np.array([None, "head", "tail", "both"]), np.zeros(len(entities.ids), np.int8)
    is_new[entities.of_kind("proposed")] = 1
    return pl.Series(sides[is_new[head] + 2 * is_new[tail]].tolist(), dtype=pl.String)


def _evidence(dataset: Dataset, row_scores: Array, ranked: Ranked) -> tuple[pl.Series, pl.Series]:
    """For each fact a list of its best sentences, and the document of the first.

    The list starts at the sentence that the checker chose, since those before it failed.
    """
    rows = best_rows(dataset, row_scores, ranked, MAX_TRIES + MAX_EVIDENCE)
    first = np.where(ranked.rows < 0, 0, (rows == ranked.rows[:, None]).argmax(1))
    rows = np.take_along_axis(rows, first[:, None] + np.arange(MAX_EVIDENCE), 1)
    facts, best = np.nonzero(rows >= 0)[0], rows[rows >= 0]
    sentences, sentence = dataset.sentences, dataset.rows.sentence[best]
    spans = dataset.rows.text_spans[best]
    evidence = pl.DataFrame(
        {
            "text": _gather(sentences.text, sentence),
            "score": row_scores[best, ranked.relations[facts]],
            "document": _gather(sentences.documents, sentences.document[sentence]),
            "start": sentences.start[sentence],
            **dict(zip(("head_start", "head_end", "tail_start", "tail_end"), spans.T, strict=True)),
        }
    )
    starts = run_starts(facts)
    documents = _gather(sentences.documents, sentences.document[sentence[starts]])
    if evidence.is_empty():
        return pl.Series(dtype=pl.List(pl.Struct(evidence.schema))), documents
    lists = (
        pl.struct(pl.all()).implode().list.slice(pl.lit(starts), pl.lit(np.diff(starts, append=len(best))))
    )
    return evidence.select_seq(lists).to_series(), documents


def _gather(texts: Texts | list[str], indices: Array) -> pl.Series:
    places = indices.tolist()
    found = {place: texts[place] for place in set(places)}
    return pl.Series(list(map(found.__getitem__, places)), dtype=pl.String)
