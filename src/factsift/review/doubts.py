"""The known facts that the text supports least."""

import numpy as np

from factsift.arrays import take_parts
from factsift.extraction.evidence import in_batches
from factsift.extraction.ranking import Ranked
from factsift.records import Dataset, Scores


def rank_doubts(dataset: Dataset, scores: Scores) -> Ranked:
    """Every known fact whose pair shares a sentence, scored by its best sentence, lowest first.

    `scores` come from models that did not train on the pair. Their columns are the dataset's relations.
    """
    pairs, relations = dataset.labels.T
    support = np.empty(len(pairs), np.float32)
    for run in in_batches(dataset, pairs):
        rows, offsets = take_parts(dataset.pairs.offsets, pairs[run])
        of_rows = scores.support[rows, relations[run].repeat(np.diff(offsets))]
        support[run] = np.maximum.reduceat(of_rows, offsets[:-1])
    return Ranked(pairs, relations, support).take(np.argsort(support, kind="stable"))
