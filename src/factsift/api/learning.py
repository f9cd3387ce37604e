"""A run's training: on the known facts, and on those that the checker finds where they are few."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from factsift.api.model import Model
from factsift.core.errors import InputError
from factsift.core.records import Dataset, Relation, Scores
from factsift.core.work.job import Job
from factsift.dataset.align import require_matches
from factsift.evaluation.known_facts import rank_by_relation
from factsift.evaluation.ranking import RankMetrics
from factsift.facts.cuts import with_thresholds
from factsift.facts.teaching.lessons import TAUGHT_BELOW, Lessons, relations_to_teach
from factsift.kb.relations import relations_of
from factsift.kb.schema import with_schema
from factsift.systems.batching.known_facts import KnownFacts
from factsift.systems.checking.answers import Answers
from factsift.systems.documents.reading import learn_documents, read_documents
from factsift.systems.scoring import score_dataset
from factsift.systems.training.data import sample_for
from factsift.systems.training.folds import train_folds, with_graph
from factsift.systems.training.recipe import Recipe
from factsift.systems.training.trainer import resuming_trainer
from factsift.systems.training.vectors import any_vectors

_WORTH_RETRAINING = 0.5  # the share of taught facts among the labels


class Learnt(NamedTuple):
    model: Model
    dataset: Dataset  # with its promising distant pairs
    scores: Scores
    rankings: list[RankMetrics]  # of the known facts: all together, and then each relation's


@dataclass(frozen=True)
class Learning:
    recipe: Recipe
    device: torch.device
    schema: Sequence[Relation]
    answers: Answers | None
    job: Job

    def train(self, dataset: Dataset) -> Learnt:
        # With many facts and no match the names are at fault, which teaching would hide.
        if self.answers is None or not len(dataset.pairs) or len(dataset.facts) >= TAUGHT_BELOW:
            require_matches(dataset)
        if (lessons := self._lessons(dataset, relations_of(dataset))) is None:
            return self._train(dataset)
        if not (n_labels := len(dataset.labels) + len(lessons.facts)):
            raise InputError(
                "No known fact is found in the text, and the checker finds no sentence that states a wording",
                "Word the relations in --schema as the text would, or give --kb facts that the text states",
            )
        if len(lessons.facts) > _WORTH_RETRAINING * n_labels:
            first = self._train(lessons.added_to(dataset), explores=True)
            lessons = lessons.extended(first.dataset, first.scores)
        learnt = self._train(lessons.added_to(dataset))
        return _with_known_facts_alone(learnt, dataset, lessons)

    def reuse(self, model: Model, dataset: Dataset) -> Learnt:
        """A pair's fold depends on its ids alone, so it is still one that never trained on the pair."""
        if len(dataset.facts) >= TAUGHT_BELOW:
            require_matches(dataset)
        lessons = self._lessons(dataset, model.schema or relations_of(dataset))
        model.move_to(self.device)
        scorer = with_graph(model.scorer, KnownFacts.of(lessons.added_to(dataset) if lessons else dataset))
        scores = score_dataset(scorer, dataset, self.job)
        dataset, scores = read_documents(model.document_stage, dataset, scores, self.job)
        rankings = rank_by_relation(scores.pairs, dataset.labels)
        if lessons:
            scores = lessons.adjusted(dataset, scores)
        schema = model.schema or with_thresholds(relations_of(dataset), rankings)  # format 1 has none
        return Learnt(replace(model, scorer=scorer, schema=schema), dataset, scores, rankings)

    def _lessons(self, dataset: Dataset, relations: Sequence[Relation]) -> Lessons | None:
        """None where there is no checker, or no need."""
        if (answers := self.answers) is None or not len(dataset.pairs) or not relations_to_teach(dataset):
            return None
        vectors = any_vectors(self.recipe, dataset)
        return Lessons.first(answers, dataset, with_schema(relations, self.schema), vectors, self.job.scratch)

    def _train(self, dataset: Dataset, *, explores: bool = False) -> Learnt:
        """Every pair is scored by a fold that never trained on it, so the known facts serve as dev."""
        recipe, job = self.recipe, self.job
        dataset = replace(dataset, tally=deepcopy(dataset.tally))  # so that a second training counts alone
        sample = sample_for(recipe, dataset, dataset.tally)
        scorer = train_folds(resuming_trainer(recipe, self.device, job, sample), sample)
        scorer = with_graph(scorer, KnownFacts.of(dataset))
        scores = score_dataset(scorer, dataset, job)
        stage, dataset, scores = learn_documents(recipe, scorer, dataset, scores, job, explores)
        rankings = rank_by_relation(scores.pairs, dataset.labels)
        model = Model(
            system=recipe.system,
            device=str(self.device),
            scorer=scorer,
            document_stage=stage,
            entities=dataset.entities,
            threshold=rankings[0].best_threshold,
            trained_pairs=np.empty(0, np.int64),
            training={"settings": recipe.describe(), "dev": rankings[0].as_dict()},
            schema=with_thresholds(relations_of(dataset), rankings),
        )
        return Learnt(model, dataset, scores, rankings)


def _with_known_facts_alone(learnt: Learnt, known: Dataset, lessons: Lessons) -> Learnt:
    """The taught facts are new ones, and have no say in the dev figures or in what mirrors what."""
    dataset = replace(learnt.dataset, facts=known.facts, verdicts=known.verdicts)
    rankings = rank_by_relation(learnt.scores.pairs, dataset.labels)
    n_taught = np.bincount(lessons.facts[:, 1], minlength=len(dataset.relations)).tolist()
    schema = [
        replace(own, threshold=trained.threshold, n_taught=n)
        for own, trained, n in zip(lessons.check.relations, learnt.model.schema, n_taught, strict=True)
    ]
    learnt.model.training["dev"] = rankings[0].as_dict() if len(dataset.labels) else None
    dataset.tally.count("facts that the checker taught", len(lessons.facts))
    return Learnt(
        replace(learnt.model, schema=schema), dataset, lessons.adjusted(dataset, learnt.scores), rankings
    )
