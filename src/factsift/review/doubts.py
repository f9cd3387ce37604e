"""The known facts that the text supports least."""

import numpy as np
import polars as pl

from factsift.extraction.evidence import facts_table
from factsift.extraction.ranking import Ranked
from factsift.records import Dataset, Scores, take_parts


def doubts_table(dataset: Dataset, scores: Scores) -> pl.DataFrame:
    """Every known fact whose pair shares a sentence, scored by its best sentence, lowest first.

    `scores` come from models that did not train on the pair. Their columns are the dataset's relations.
    """
    pairs, relations = dataset.labels.T
    rows, offsets = take_parts(dataset.pairs.offsets, pairs)
    support = np.maximum.reduceat(scores.support[rows, relations.repeat(np.diff(offsets))], offsets[:-1])
    order = np.argsort(support, kind="stable")
    ranked = Ranked(pairs[order], relations[order], support[order])
    return facts_table(dataset, scores.support, dataset.relations, ranked).drop("new_entity", strict=False)
