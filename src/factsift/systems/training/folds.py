"""Scoring every pair with a model that never trained on it.

The facts that we look for are exactly the pairs that training labels NA, so a model that fits its labels
learns to reject them. Each fold of the pairs is therefore scored by a model trained on the other folds.
"""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from factsift.core.arrays import take_parts
from factsift.core.errors import InputError
from factsift.core.records import Dataset, Scores, StorableScorer
from factsift.core.threads import parallel_tasks
from factsift.dataset.split import folds_of
from factsift.systems.batching.known_facts import KnownFacts
from factsift.systems.networks.cascade import Cascade
from factsift.systems.networks.network import Network
from factsift.systems.settings import Settings
from factsift.systems.training.data import hold_out, training_part
from factsift.systems.training.trainer import Trainer

N_FOLDS = 3


@dataclass(frozen=True)
class FoldScorer:
    """Scorer `k` never saw a pair of fold `k`."""

    scorers: list[StorableScorer]

    @property
    def relations(self) -> list[str]:
        return self.scorers[0].relations

    def score(self, dataset: Dataset) -> Scores:
        pairs = np.empty((len(dataset.pairs), len(self.relations)), np.float32)
        rows = np.empty((len(dataset.rows), len(self.relations)), np.float32)
        folds, wording = folds_of(dataset, len(self.scorers)), None
        for fold in np.unique(folds):
            own = np.flatnonzero(folds == fold)
            scores = self.scorers[fold].score(dataset.select(own))
            own_rows, _ = take_parts(dataset.pairs.offsets, own)
            pairs[own], rows[own_rows] = scores.pairs, scores.rows
            if scores.wording is not None:
                wording = np.empty_like(rows) if wording is None else wording
                wording[own_rows] = scores.wording
        return Scores(pairs, rows, wording)


def train_folds(trainer: Trainer, dataset: Dataset) -> FoldScorer:
    folds, settings = folds_of(dataset, N_FOLDS), trainer.recipe.settings
    if len(np.unique(folds[dataset.labels[:, 0]])) < 2:
        raise InputError(
            f"Too few known facts are found in the text to learn from: {len(dataset.labels)}",
            "Add facts whose head and tail share a sentence, 20 or more for each relation",
        )
    # With a falling rate the last epoch is the one to keep, so no pairs are spent on choosing it.
    needs_dev = isinstance(settings, Settings) and not settings.falling_rate

    def train_fold(fold: int) -> StorableScorer:
        others = training_part(dataset, folds == fold)
        training, dev = hold_out(others) if needs_dev else (others, None)
        return trainer.fit(training, dev, f"Training fold {fold + 1} of {N_FOLDS}")[0]

    numbers = range(N_FOLDS)
    return FoldScorer(
        parallel_tasks(train_fold, numbers) if trainer.leaves_cores_idle else [*map(train_fold, numbers)]
    )


def with_graph[AnyScorer](scorer: AnyScorer, graph: KnownFacts | None) -> AnyScorer:
    """The scorer with these known facts to find paths in, if it is one that reads them."""
    match scorer:
        case FoldScorer():
            return replace(scorer, scorers=[with_graph(each, graph) for each in scorer.scorers])
        case Cascade():
            return replace(
                scorer, first=scorer.first.with_graph(graph), second=scorer.second.with_graph(graph)
            )
        case Network():
            return cast(AnyScorer, scorer.with_graph(graph))
    return scorer
