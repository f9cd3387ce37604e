"""The one path from scores to a list, which `run` and `extract` both take."""

import numpy as np
import polars as pl

from factsift.core.records import Dataset, Scores
from factsift.facts.candidates import Listing, Ranked, in_batches, rank_doubts, rank_new_facts
from factsift.facts.evidence import facts_table
from factsift.systems.attention import has_word_attention, with_word_weights
from factsift.systems.storage import StoredModel


def list_facts(model: StoredModel, dataset: Dataset, scores: Scores, listing: Listing) -> pl.DataFrame:
    """The new facts, best first. The dataset's first relations are the model's."""
    candidates = rank_new_facts(dataset, scores.pairs, model.threshold, listing)
    return _with_evidence(model, dataset, scores, candidates)


def list_doubts(model: StoredModel, dataset: Dataset, scores: Scores) -> pl.DataFrame:
    """The known facts whose pair shares a sentence, least supported first."""
    return _with_evidence(model, dataset, scores, rank_doubts(dataset, scores)).drop("new_entity")


def advice_on(dataset: Dataset, n_facts: int, threshold: float, listing: Listing) -> list[str]:
    if not len(dataset.pairs):
        return [
            "No sentence names two known entities. List more with --entities, "
            "or look for unlisted ones with --names proposed."
        ]
    if listing.top:
        return []
    ending = "The list ends at the score" if n_facts else "No new fact reaches the score"
    return [f"{ending} {threshold:.2f}, which is best on dev. True facts lie below it too: --top N lists N."]


def _with_evidence(model: StoredModel, dataset: Dataset, scores: Scores, ranked: Ranked) -> pl.DataFrame:
    table = facts_table(dataset, scores.support, ranked)
    if table.is_empty() or not has_word_attention(model.scorers[0]):
        return table
    return pl.concat(
        with_word_weights(table[run], dataset.select(np.unique(ranked.pairs[run])), model.scorers)
        for run in in_batches(dataset, ranked.pairs)
    )
