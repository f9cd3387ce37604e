"""The document stage as `run` and `extract` use it: bags and scores in, and more of both out."""

import math
from dataclasses import replace

import numpy as np

from factsift.core.arrays import Array, blocks, joined_keys, offsets_of, owners_of, run_starts, sizes_of
from factsift.core.records import Dataset, Scores
from factsift.core.work.job import Job
from factsift.core.work.scratch import Scratch
from factsift.dataset.distant import context_of, with_distant_pairs
from factsift.systems.documents.blending import blend, fit_weights
from factsift.systems.documents.chunks import ChunkCutter, find_keys
from factsift.systems.documents.sample import training_windows
from factsift.systems.documents.scoring import TableScores, score_windows
from factsift.systems.documents.stage import LOWEST, DocumentStage, readers_of
from factsift.systems.documents.training import Course, train_tables
from factsift.systems.training.folds import FoldScorer
from factsift.systems.training.recipe import Recipe

_LESS_WITH_CONTEXT = np.float32(0.99)  # so that the fewest sentences come first
_USUAL_BAG, _LEAST_SHARE = 2, 1 / 3  # sentences for a known fact, and of the epochs
_SHARE_IF_EXPLORING = 0.03  # of the stated distant facts, that have a label
_PAIRS_AT_ONCE = 1 << 14
_FITTED_SCORES = 6_000_000  # at most, from evenly spaced pairs


def learn_documents(
    recipe: Recipe, scorer: FoldScorer, dataset: Dataset, scores: Scores, job: Job, explores: bool
) -> tuple[DocumentStage | None, Dataset, Scores]:
    """A new stage and what `read_documents` gives, or no stage where there is nothing to learn.

    One that `explores` is quick, and finds distant candidates even if hardly any has a label.
    """
    if dataset.windows is None:
        return None, dataset, scores
    cutter = ChunkCutter(dataset, scores.pairs.shape[1] - 1, job.scratch)
    if (chosen := training_windows(cutter, dataset.facts, recipe.seed)) is None:
        return None, dataset, scores
    dataset.tally.drop("windows that training did not sample", len(dataset.windows) - len(chosen))
    n_epochs = math.ceil(recipe.table_epochs * _share_of_epochs(dataset))
    course = Course(math.ceil(n_epochs / 2), _SHARE_IF_EXPLORING) if explores else Course(n_epochs)
    stage = train_tables(recipe, readers_of(scorer.scorers), cutter.cut(chosen), course, job)
    found = score_windows(stage, dataset, cutter, job)
    if not explores:
        stage = replace(stage, blend=fit_weights(*_examples(dataset, scores.pairs[:, 1:], found)))
    return stage, *_extended(stage, dataset, scores, found, job.scratch)


def read_documents(
    stage: DocumentStage | None, dataset: Dataset, scores: Scores, job: Job
) -> tuple[Dataset, Scores]:
    """The dataset followed by its promising distant pairs, and the scores of both stages together."""
    if stage is None or dataset.windows is None:
        return dataset, scores
    found = score_windows(stage, dataset, ChunkCutter(dataset, scores.pairs.shape[1] - 1, job.scratch), job)
    return _extended(stage, dataset, scores, found, job.scratch)


def _share_of_epochs(dataset: Dataset) -> float:
    """Where the text repeats its facts, the sentence stage finds most, and the tables add little."""
    sizes = sizes_of(dataset.pairs.offsets, dataset.labels[:, 0])
    return float(np.clip(_USUAL_BAG / sizes.mean(), _LEAST_SHARE, 1))


def _examples(dataset: Dataset, bag_scores: Array, found: TableScores) -> tuple[Array, Array, Array]:
    """For the facts that either stage thinks possible: both scores, and whether the fact is known."""
    assert dataset.windows is not None
    distant = found.best_distant()
    some = slice(None, None, (bag_scores.size + distant.size) // _FITTED_SCORES + 1)
    table = np.concatenate([found.bags[some], distant[some]])
    sentences = np.concatenate([bag_scores[some], np.full_like(distant[some], -1)])
    keys = np.append(
        joined_keys(dataset.pairs.head[some], dataset.pairs.tail[some]),
        joined_keys(*dataset.windows.mentions.entity[found.mentions[found.starts[some]]].T),
    )
    order, facts, is_known = np.argsort(keys), dataset.facts, np.zeros(table.shape, bool)
    located, places = find_keys(keys[order], joined_keys(facts[:, 0], facts[:, 2]))
    is_known[order[places], facts[located, 1] - 1] = True
    is_possible = (table >= LOWEST) | (sentences >= LOWEST)
    return table[is_possible], sentences[is_possible], is_known[is_possible]


def _extended(
    stage: DocumentStage, dataset: Dataset, scores: Scores, found: TableScores, scratch: Scratch
) -> tuple[Dataset, Scores]:
    assert dataset.windows is not None
    dataset.tally.count("windows", len(dataset.windows))
    dataset.tally.count("promising distant pairs", len(found.starts))
    pairs = scratch.spool(np.float32, scores.pairs.shape[1])
    for block in blocks(len(scores.pairs), _PAIRS_AT_ONCE):
        pairs.add(_with_na(blend(stage.blend, found.bags[block], scores.pairs[block, 1:])))
    distant = found.best_distant()
    for block in blocks(len(distant), _PAIRS_AT_ONCE):
        pairs.add(_with_na(blend(stage.blend, distant[block], np.full_like(distant[block], -1))))

    # A row for each window of a pair, and for the best window another with context.
    n_rows = np.ones(len(found.mentions), np.int64)
    n_rows[found.starts] += context_of(dataset.windows, found.mentions[found.starts]) >= 0
    sources = owners_of(offsets_of(n_rows))
    with_context = np.ones(len(sources), bool)
    with_context[run_starts(sources)] = False
    rows = scratch.spool(np.float32, scores.pairs.shape[1])
    for block in blocks(len(scores.support), _PAIRS_AT_ONCE):
        rows.add(scores.support[block])
    for block in blocks(len(sources), _PAIRS_AT_ONCE):
        factors = np.where(with_context[block, None], _LESS_WITH_CONTEXT, 1)
        rows.add(_with_na(found.distant[sources[block]] * factors))
    extended = with_distant_pairs(dataset, found.mentions[sources], with_context, scratch)
    return extended, Scores(pairs.finish(), rows.finish())


def _with_na(scores: Array) -> Array:
    return np.column_stack([1 - scores.max(1), scores])
