"""The table of facts, each with the sentences that state it best."""

import numpy as np
import polars as pl
from scipy.special import expit

from factsift.core.arrays import (
    Array,
    owners_of,
    ranges,
    run_starts,
)
from factsift.core.records import Dataset, Entities, Texts, page_at, plain_spelling
from factsift.facts.candidates import Ranked, best_rows
from factsift.formats.passages import SPANS, as_passages
from factsift.kb.numbers import unit_of
from factsift.mentions.pronouns import is_pronoun

MAX_EVIDENCE = 3
MAX_TRIES = 8  # the most sentences that the checker reads for one fact


def facts_table(dataset: Dataset, row_scores: Array, ranked: Ranked) -> pl.DataFrame:
    pairs, chosen = ranked.pairs, ranked.relations
    ids, names = dataset.entities.ids, dataset.entities.names
    head, tail = dataset.pairs.head[pairs], dataset.pairs.tail[pairs]
    evidence = _evidence(dataset, row_scores, ranked)
    table = pl.DataFrame(
        {
            "head": _gather(ids, head),
            "relation": _gather(dataset.relations, chosen),
            "tail": _gather(ids, tail),
            "score": ranked.scores,
            "head_name": _gather(names, head),
            "tail_name": _gather(names, tail),
            "evidence": evidence,
            "document": evidence.list.first().struct["document"],
            "new_entity": _new_entity(dataset.entities, head, tail),
            "stated": pl.Series(expit(ranked.odds), nan_to_null=True),
        }
    )
    passages = as_passages(table)
    return table.with_columns(
        _units(passages, dataset.entities), _pronouns(passages), page=evidence.list.first().struct["page"]
    )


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


def _evidence(dataset: Dataset, row_scores: Array, ranked: Ranked) -> pl.Series:
    """For each fact a list of its best sentences, or else of the sentences that state it together.

    The list starts at the sentence that the checker chose, since those before it failed.
    """
    rows = best_rows(dataset, row_scores, ranked, MAX_TRIES + MAX_EVIDENCE)
    first = np.where(ranked.rows < 0, 0, (rows == ranked.rows[:, None]).argmax(1))
    rows = np.take_along_axis(rows, first[:, None] + np.arange(MAX_EVIDENCE), 1)
    rows[dataset.is_joined(rows[:, 0]), 1:] = -1  # the others are mostly the same sentences again
    (facts, groups), best = np.nonzero(rows >= 0), rows[rows >= 0]
    passages = pl.DataFrame(
        {"score": row_scores[best, ranked.relations[facts]], "group": groups.astype(np.int32)}
    )
    owners, sentences = _sentences_of(dataset, best)
    evidence = sentences.hstack(passages[owners]).select(
        "text", "score", "document", "start", *SPANS, "group", "page"
    )
    if evidence.is_empty():
        return pl.Series(dtype=pl.List(pl.Struct(evidence.schema)))
    starts = run_starts(facts[owners])
    lists = (
        pl.struct(pl.all()).implode().list.slice(pl.lit(starts), pl.lit(np.diff(starts, append=len(owners))))
    )
    return evidence.select_seq(lists).to_series()


def _sentences_of(dataset: Dataset, rows: Array) -> tuple[Array, pl.DataFrame]:
    """The real sentences of these rows: for each its place in `rows`, and its text and offsets."""
    sentences, sentence = dataset.sentences, dataset.rows.sentence[rows]
    first, last = (dataset.parts[:, 0].searchsorted(sentence, side) for side in ("left", "right"))
    parts, offsets = ranges(first, np.maximum(last - first, 1))
    owners = owners_of(offsets)
    sentence, is_part = sentence[owners], (last > first)[owners]
    texts = _gather(sentences.text, sentence)
    bounds = np.column_stack([np.zeros_like(owners), texts.str.len_chars(), sentences.start[sentence]])
    bounds[is_part] = dataset.parts[parts[is_part], 1:]
    (begin, end, start), spans = bounds.T, dataset.rows.text_spans[rows[owners]]
    is_inside = ((begin[:, None] <= spans[:, ::2]) & (spans[:, 1::2] <= end[:, None])).repeat(2, axis=1)
    spans = (spans - begin[:, None]).astype(np.int32)
    own = (
        pl.when(pl.lit(is_inside[:, i])).then(pl.lit(spans[:, i])).alias(name) for i, name in enumerate(SPANS)
    )
    documents = _gather(sentences.documents, sentences.document[sentence])
    pages = [page_at(dataset.pages.get(id_, ()), at) for id_, at in zip(documents, start, strict=True)]
    return owners, pl.select(
        *own,
        text=pl.lit(texts).str.slice(pl.lit(begin), pl.lit(end - begin)),
        document=documents,
        start=pl.lit(start),
        page=pl.Series(pages, dtype=pl.Int32),
    )


def _gather(texts: Texts | list[str], indices: Array) -> pl.Series:
    places = indices.tolist()
    found = {place: texts[place] for place in set(places)}
    return pl.Series(list(map(found.__getitem__, places)), dtype=pl.String)
