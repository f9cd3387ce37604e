"""The table of facts, each with the sentences that state it best."""

import numpy as np
import polars as pl

from factsift.extraction.ranking import Ranked
from factsift.records import Array, Dataset, Texts, owners_of, take_parts

MAX_EVIDENCE = 3


def facts_table(dataset: Dataset, row_scores: Array, relations: list[str], ranked: Ranked) -> pl.DataFrame:
    pairs, chosen = ranked.pairs, ranked.relations
    ids, names = (
        pl.Series(texts, dtype=pl.String) for texts in (dataset.entities.ids, dataset.entities.names)
    )
    head, tail = dataset.pairs.head[pairs], dataset.pairs.tail[pairs]
    evidence = _evidence(dataset, row_scores, pairs, chosen)
    return pl.DataFrame(
        {
            "head": ids.gather(head),
            "relation": pl.Series(relations).gather(chosen),
            "tail": ids.gather(tail),
            "score": ranked.scores,
            "head_name": names.gather(head),
            "tail_name": names.gather(tail),
            "evidence": evidence,
            "document": evidence.list.first().struct["document"],
            "new_entity": _new_entity(dataset.entities.proposed, head, tail),
        }
    )


def _new_entity(proposed: list[int], head: Array, tail: Array) -> pl.Series:
    """Which side of each fact no table lists."""
    sides = pl.Series([None, "head", "tail", "both"], dtype=pl.String)
    return sides.gather(np.isin(head, proposed) + 2 * np.isin(tail, proposed))


def _evidence(dataset: Dataset, row_scores: Array, pairs: Array, chosen: Array) -> pl.Series:
    rows, offsets = take_parts(dataset.pairs.offsets, pairs)
    facts = owners_of(offsets)
    support = row_scores[rows, chosen[facts]]
    best = np.lexsort((-support, facts))[np.arange(len(rows)) - offsets[facts] < MAX_EVIDENCE]
    sentences, sentence = dataset.sentences, dataset.rows.sentence[rows[best]]
    spans = dataset.rows.text_spans[rows[best]]
    evidence = pl.DataFrame(
        {
            "text": _gather(sentences.text, sentence),
            "score": support[best],
            "document": _gather(sentences.documents, sentences.document[sentence]),
            "start": sentences.start[sentence],
            **dict(zip(("head_start", "head_end", "tail_start", "tail_end"), spans.T, strict=True)),
        }
    ).to_struct("evidence")
    return evidence.to_frame().group_by(pl.Series("fact", facts[best]), maintain_order=True).all()["evidence"]


def _gather(texts: Texts, indices: Array) -> pl.Series:
    distinct, places = np.unique(indices, return_inverse=True)
    return pl.Series([texts[index] for index in distinct.tolist()], dtype=pl.String).gather(places)
