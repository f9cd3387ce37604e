"""Sentence records, which already have their spans and labels, to bags."""

from collections import Counter
from pathlib import Path
from typing import TypedDict

import numpy as np
import polars as pl

from factsift.core.arrays import Array, distinct_rows, joined_keys, offsets_of, run_starts
from factsift.core.progress import step
from factsift.core.records import NA, Dataset, Entities, Pairs, Rows, Sentences, Texts, plain_spelling
from factsift.core.tokens import Tokens, number_tokens, tokenize
from factsift.formats.sentences.recognition import READERS
from factsift.formats.sentences.rel2id import name_labels
from factsift.formats.sentences.source import Source
from factsift.formats.sentences.spans import SPAN_COLUMNS, Unit, settle_spans
from factsift.kb.relations import one_spelling

_SURELY_NA = {"na", "n/a", "no relation"}
_OTHERWISE_NA = {"none", "other", "unknown"}  # beside one of the above, these name real relations


class RecordOptions(TypedDict, total=False):
    """How to read labelled data."""

    format: str | None  # the layout. Default: the one that the content shows
    na: str | None  # the label that means no relation. Default: the usual spellings, in any letter case
    rel2id: str | Path | None  # names for labels that are numbers
    encoding: str


def read_layout(source: Source, layout: str, options: RecordOptions) -> Dataset:
    origin, tally, na = source.origin, source.tally, options.get("na")
    with step("Reading records"):
        table = READERS[layout](source)
        if table.is_empty():
            raise origin.error("no record has a sentence with a pair", "Give labelled sentences")
        tally.count("records", table["record"].n_unique())
        table = name_labels(table, source, options.get("rel2id"), na)
        table, unit = settle_spans(table, origin, tally, in_doubt=layout == "opennre")
        entities, head, tail = _entities_of(table)
        sentences, rows = _sentences_of(table, unit, document=Path(str(origin.source)).name)

        kept, row = _number_distinct(
            table.select(*SPAN_COLUMNS, sentence=rows.sentence, head=head, tail=tail)
        )
        pairs, order = group_by_pair(head[kept], tail[kept])
        relations, labelled, relation = _labels_of(table["labels"], na)
        records = np.column_stack(
            [table["record"].to_numpy()[labelled], np.argsort(order)[row[labelled]], relation]
        )
        facts = np.column_stack([head[labelled], relation, tail[labelled]])[relation > 0]
        facts = distinct_rows(facts).astype(np.int32)
    if n_repeated := table["record"].n_unique() - table["record"].gather(kept).n_unique():
        tally.count("records that share a row with an earlier one", n_repeated)
    tally.count("sentences", len(sentences))
    tally.count("pairs", len(pairs))
    tally.count("facts", len(facts))
    rows = rows.take(kept[order])
    return Dataset(entities, relations, sentences, rows, pairs, facts, records.astype(np.int32), tally)


def _number_distinct(keys: pl.DataFrame) -> tuple[Array, Array]:
    """The first place of each distinct row, and for each row the number of its distinct row."""
    first = keys.with_row_index().select(pl.col("index").first().over(keys.columns)).to_series().to_numpy()
    return np.unique(first, return_inverse=True)


def _entities_of(table: pl.DataFrame) -> tuple[Entities, Array, Array]:
    """The entities, and each record's head and tail. A missing name is the span, a missing id the name."""
    fields = ("id", "name", "type", "span")
    given = pl.concat(table.select(**{field: f"{side}_{field}" for field in fields}) for side in "ht")
    given = given.with_columns(pl.col("id", "name", "type").replace("", None))
    name = pl.coalesce("name", "span")
    given = given.select("type", id=pl.coalesce("id", name), name=name)
    first, entity = _number_distinct(given.select("id"))
    given = given.with_columns(entity=entity)

    def by_frequency(column: str) -> pl.DataFrame:
        counts = given.drop_nulls(column).group_by("entity", column, maintain_order=True).len()
        counts = counts.sort("entity", "len", descending=[False, True], maintain_order=True)
        return counts.select("entity", column, main=pl.col("entity").is_first_distinct())

    names = by_frequency("name")
    types = dict(by_frequency("type").filter("main").drop("main").iter_rows())
    entities = Entities(
        ids=given["id"].gather(first).to_list(),
        names=names.filter("main")["name"].to_list(),
        types=[types.get(number, "") for number in range(len(first))],
        aliases=list(names.filter(~pl.col("main")).drop("main").iter_rows()),
    )
    return entities, entity[: len(table)], entity[len(table) :]


def _sentences_of(table: pl.DataFrame, unit: Unit, document: str) -> tuple[Sentences, Rows]:
    """The distinct sentences, and a row for each record."""
    spans = table.select(SPAN_COLUMNS).to_numpy().astype(np.int32)
    if unit == "token":
        keys = table.select(text=pl.col("token").list.join(" "), size=pl.col("token").list.len())
    else:
        keys = table.select("text")
    first, sentence = _number_distinct(keys)
    texts = keys["text"].gather(first)
    if unit == "token":
        found = number_tokens(table["token"].gather(first))
        token_spans, text_spans = spans, _text_spans(found, sentence, spans)
    else:
        found, token_spans = tokenize(texts, sentence, spans)
        text_spans = spans
    sentences = Sentences(
        found.words,
        found.tokens,
        found.offsets,
        text=Texts(
            np.frombuffer(texts.str.join("").cast(pl.Binary).item(), np.uint8),
            offsets_of(texts.str.len_bytes().to_numpy()),
        ),
        documents=Texts.of([document]),
        document=np.zeros(len(texts), np.int32),
        start=np.zeros(len(texts), np.int64),
    )
    return sentences, Rows(sentence.astype(np.int32), token_spans, text_spans)


def _text_spans(found: Tokens, sentence: Array, token_spans: Array) -> Array:
    """Where token spans lie in the tokens joined by spaces."""
    starts = offsets_of((np.fromiter(map(len, found.words), np.int64) + 1)[found.tokens])
    first = found.offsets[sentence, None]
    return (starts[first + token_spans] - starts[first] - [0, 1, 0, 1]).astype(np.int32)


def _labels_of(labels: pl.Series, na: str | None) -> tuple[list[str], Array, Array]:
    """The relations, and for each distinct label of each record, the record's place and the relation."""
    label = pl.col("labels")
    flat = labels.to_frame().with_row_index().with_columns(pl.when(label.list.len() > 0).then(label))
    flat = flat.explode("labels", keep_nulls=True).with_columns(label.str.strip_chars().fill_null(""))
    means_na = label.is_in(["", *([na] if na else _na_spellings(flat["labels"].unique().to_list()))])
    spelling = one_spelling(Counter(dict(flat.filter(~means_na)["labels"].value_counts().iter_rows())))
    flat = flat.with_columns(labels=pl.when(means_na).then(pl.lit(NA)).otherwise(label.replace(spelling)))
    flat = flat.unique(maintain_order=True)
    relations = [NA, *sorted(set(flat["labels"].unique()) - {NA})]
    relation = flat["labels"].cast(pl.Enum(relations)).to_physical()
    return relations, flat["index"].to_numpy(), relation.to_numpy().astype(np.int32)


def _na_spellings(labels: list[str]) -> list[str]:
    sure = [label for label in labels if plain_spelling(label) in _SURELY_NA]
    return sure or [label for label in labels if label.lower() in _OTHERWISE_NA]


def group_by_pair(head: Array, tail: Array) -> tuple[Pairs, Array]:
    """The distinct pairs, sorted, and the order that puts the rows into their bags. The sort is stable."""
    keys = joined_keys(head, tail)
    order = np.argsort(keys, kind="stable")
    starts = run_starts(keys[order])
    first = order[starts]
    pairs = Pairs(head[first].astype(np.int32), tail[first].astype(np.int32), np.append(starts, len(keys)))
    return pairs, order
