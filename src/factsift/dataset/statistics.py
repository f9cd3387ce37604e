"""Tables that show what is in a dataset, for a person to check before training on it."""

from collections import Counter

import numpy as np
import polars as pl

from factsift.core.arrays import Array, owners_of, sizes_of, take_parts
from factsift.core.records import Dataset
from factsift.mentions.word_lists import FUNCTION_WORDS

N_SAMPLES = 3

_SPANS = ("head_start", "head_end", "tail_start", "tail_end")
_MANY_SENTENCES, _MANY_SHARE, _MANY_TIMES_THE_MEDIAN = 20, 0.01, 10
_SPELLINGS_READ = 200


def sample_sentences(dataset: Dataset) -> pl.DataFrame:
    """Random ones, not the best, since the point is to see how noisy the labels are. Always the same."""
    draw, names, samples = np.random.default_rng(0), dataset.entities.names, []
    pair_of = owners_of(dataset.pairs.offsets)
    for relation in [*range(1, len(dataset.relations)), 0]:
        rows = draw.permutation(_rows_labelled(dataset, relation))
        _, firsts = np.unique(pair_of[rows], return_index=True)  # one for each pair
        for row in draw.permutation(rows[firsts])[:N_SAMPLES].tolist():
            head, tail = names[dataset.pairs.head[pair_of[row]]], names[dataset.pairs.tail[pair_of[row]]]
            text, spans = dataset.sentences.text[dataset.rows.sentence[row]], dataset.rows.text_spans[row]
            samples.append((dataset.relations[relation], head, tail, text, *spans.tolist()))
    texts = dict.fromkeys(("relation", "head_name", "tail_name", "text"), pl.String)
    return pl.DataFrame(samples, {**texts, **dict.fromkeys(_SPANS, pl.Int64)}, orient="row")


def _rows_labelled(dataset: Dataset, relation: int) -> Array:
    if len(dataset.records):
        return dataset.records[dataset.records[:, 2] == relation, 1]
    pairs, relations = dataset.labels.T
    chosen = pairs[relations == relation] if relation else np.setdiff1d(np.arange(len(dataset.pairs)), pairs)
    return take_parts(dataset.pairs.offsets, chosen)[0]


def unmatched_names(dataset: Dataset) -> pl.DataFrame:
    """A dataset keeps only sentences with a pair, so a name that is only ever alone is among these."""
    table = _entity_table(dataset)
    paired = np.zeros(len(table), bool)
    paired[dataset.pairs.head] = paired[dataset.pairs.tail] = True
    return table.filter(~paired).sort("facts", descending=True, maintain_order=True)


def frequent_names(dataset: Dataset) -> pl.DataFrame:
    """Those far commoner than the usual name, and those that are mostly matched by a word such as "It"."""
    pair_of, n_sentences = owners_of(dataset.pairs.offsets), len(dataset.sentences)
    entity = np.concatenate([dataset.pairs.head[pair_of], dataset.pairs.tail[pair_of]]).astype(np.int64)
    sentence = np.tile(dataset.rows.sentence, 2)
    spans = np.concatenate([dataset.rows.text_spans[:, :2], dataset.rows.text_spans[:, 2:]])
    _, mentions = np.unique(entity * n_sentences + sentence, return_index=True)  # by entity
    entities, starts, counts = np.unique(entity[mentions], return_index=True, return_counts=True)
    many = max(_MANY_SHARE * n_sentences, _MANY_TIMES_THE_MEDIAN * np.median(counts) if len(counts) else 0)
    chosen, rows = [], []
    for place in np.flatnonzero(counts >= _MANY_SENTENCES):
        own = mentions[starts[place] : starts[place] + counts[place] : counts[place] // _SPELLINGS_READ + 1]
        spellings = Counter(dataset.sentences.text[sentence[i]][slice(*spans[i])] for i in own)
        spelling = max(spellings, key=spellings.__getitem__)
        # In capitals it is an abbreviation, such as "US".
        is_word = spelling.lower() in FUNCTION_WORDS and (len(spelling) == 1 or not spelling.isupper())
        if is_word or counts[place] >= many:
            chosen.append(entities[place])
            reason = "a common word" if is_word else "in many sentences"
            rows.append((spelling, int(counts[place]), counts[place] / n_sentences, reason))
    schema = {"written_as": pl.String, "sentences": pl.Int64, "share": pl.Float64, "reason": pl.String}
    table = _entity_table(dataset)[np.array(chosen, np.int64)].hstack(
        pl.DataFrame(rows, schema, orient="row")
    )
    # A country has many sentences and many facts. A film called "2012" has only the sentences.
    return table.sort("reason", (pl.col("facts") + 1) / pl.col("sentences"), maintain_order=True)


def _entity_table(dataset: Dataset) -> pl.DataFrame:
    entities = dataset.entities
    n_facts = np.bincount(dataset.facts[:, ::2].ravel(), minlength=len(entities.ids))
    return pl.DataFrame(
        [entities.ids, entities.names, n_facts],
        {"id": pl.String, "name": pl.String, "facts": pl.Int64},
        orient="col",
    )


def bag_sizes(dataset: Dataset) -> pl.DataFrame:
    sizes = np.diff(dataset.pairs.offsets)
    bins = np.ceil(np.log2(sizes.clip(1))).astype(np.int64)
    n_pairs = np.bincount(bins)
    largest = 2 ** np.arange(len(n_pairs))
    columns = {
        "smallest": largest // 2 + 1,
        "largest": largest,
        "pairs": n_pairs,
        "with_a_fact": np.bincount(bins[np.unique(dataset.labels[:, 0])], minlength=len(n_pairs)),
        "rows": np.bincount(bins, sizes).astype(np.int64),
    }
    return pl.DataFrame(columns).filter(n_pairs > 0)


FEW_FACTS = 20
"""A relation with fewer facts in the text is flagged as too rare to learn well."""

_NAMED = 30


def relation_table(dataset: Dataset) -> pl.DataFrame:
    """For each relation: its known facts, those whose pair is in the text, and those pairs' sentences."""
    pairs, relations = dataset.labels.T
    n_relations, offsets = len(dataset.relations), dataset.pairs.offsets
    counts = {
        "relation": dataset.relations,
        "facts": np.bincount(dataset.facts[:, 1], minlength=n_relations),
        "matched": np.bincount(relations, minlength=n_relations),
        "sentences": np.bincount(relations, sizes_of(offsets, pairs), n_relations).astype(int),
    }
    return pl.DataFrame(counts)[1:].with_columns(too_few=pl.col("matched") < FEW_FACTS)


def advice_on_relations(dataset: Dataset) -> list[str]:
    rare = relation_table(dataset).filter("too_few").sort("matched", descending=True, maintain_order=True)
    if rare.is_empty():
        return []
    named = [
        f"{relation} ({n})" for relation, n in rare.select("relation", "matched").head(_NAMED).iter_rows()
    ]
    more = f" and {len(rare) - _NAMED} more" if len(rare) > _NAMED else ""
    problem = f"Relations with too few facts in the text to learn well, which takes about {FEW_FACTS}"
    return [f"{problem}: {', '.join(named)}{more}"]
