"""The facts that the checker finds for the model to learn from. They are never known facts."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from factsift.core.arrays import Array, distinct_rows
from factsift.core.records import Dataset, Relation, Scores, Vectors
from factsift.core.tally import Tally
from factsift.core.work.scratch import Scratch
from factsift.facts.candidates import (
    Listing,
    Ranked,
    closeness,
    is_among_first,
    known_facts,
    rank_new_facts,
    triples_of,
)
from factsift.facts.check import FLOOR, SURE, WEAK, Check
from factsift.facts.cuts import usual_cut
from factsift.facts.rivals import has_right_types, loses_to_a_rival
from factsift.facts.teaching.names import NameFit
from factsift.facts.teaching.pool import Pool, make_pool
from factsift.facts.teaching.rounds import ask_in_rounds
from factsift.facts.teaching.types import TypeFit
from factsift.facts.wordings import with_wordings
from factsift.kb.values import ValueFilter
from factsift.systems.checking.answers import Answers

TAUGHT_BELOW = 12
"""A relation with fewer known facts in the text is taught."""

_NEGLIGIBLE = 1e-4  # a score
_LEAST_TAUGHT = 15
_SHARE_OF_COSTS = 0.5  # that a trained model has not learnt by itself


def relations_to_teach(dataset: Dataset) -> list[int]:
    """Accepted facts do not count, or a dozen verdicts would take hundreds of taught facts away."""
    accepted, n = dataset.locate(dataset.verdicts[dataset.verdicts[:, 3] == 1, :3]), len(dataset.relations)
    counts = np.bincount(dataset.labels[:, 1], minlength=n) - np.bincount(accepted[:, 1], minlength=n)
    return (1 + np.flatnonzero(counts[1:] < TAUGHT_BELOW)).tolist()


@dataclass(frozen=True)
class Lessons:
    check: Check  # with the wordings of the taught relations
    relations: list[int]  # those that are taught
    types: TypeFit
    names: NameFit
    scratch: Scratch
    facts: Array  # (n, 3)

    @classmethod
    def first(
        cls, answers: Answers, dataset: Dataset, relations: list[Relation], vectors: Vectors, scratch: Scratch
    ) -> Lessons:
        """Before any training."""
        wanted, check = relations_to_teach(dataset), Check(answers, dataset, closeness(dataset), relations)
        check = with_wordings(check, lambda: known_facts(dataset, check.support), among=wanted)
        wanted = [relation for relation in wanted if check.is_worded[relation]]
        marked = [replace(own, is_taught=number in wanted) for number, own in enumerate(check.relations)]
        check = replace(check, relations=marked)
        lessons = cls(
            check, wanted, TypeFit(check, wanted), NameFit(dataset, vectors), scratch, dataset.facts[:0]
        )
        if not wanted:
            return lessons
        pool = make_pool(
            dataset, check.support, vectors, dataset.labels[np.isin(dataset.labels[:, 1], wanted), 0]
        )
        return lessons._with_surest(check, ask_in_rounds(check, pool, lessons._costs(pool)))

    def extended(self, dataset: Dataset, scores: Scores) -> Lessons:
        """With the candidates of a trained model that pass the check."""
        check = replace(self.check, dataset=replace(dataset, tally=Tally()), support=scores.support)
        scores = self.adjusted(dataset, scores)
        floors = np.where(np.isin(np.arange(len(check.relations)), self.relations), FLOOR, np.inf)
        candidates = rank_new_facts(check.dataset, scores.pairs, floors, Listing())
        candidates = candidates.take(has_right_types(dataset, check.relations, candidates))
        return self._with_surest(check, check.read_while_it_pays(candidates))

    def added_to(self, dataset: Dataset) -> Dataset:
        """What to train on. Beside the taught facts, a relation's known ones weigh as much as verdicts."""
        known = dataset.facts[np.isin(dataset.facts[:, 1], self.relations)]
        trusted = np.concatenate([dataset.verdicts, np.insert(known, 3, 1, 1)])
        return replace(
            dataset, facts=np.concatenate([dataset.facts, self.facts]), verdicts=distinct_rows(trusted)
        )

    def adjusted(self, dataset: Dataset, scores: Scores) -> Scores:
        """Lower for pairs that do not suit a taught relation, and high enough for the check to read each
        taught fact: that is scored by a model that did not learn it, which in a small corpus may miss it."""
        pairs = self.scratch.joined(scores.pairs)
        for relation in self.relations:
            own = np.flatnonzero(pairs[:, relation] >= _NEGLIGIBLE)
            costs = self._cost_of(dataset.pairs.head[own], relation, dataset.pairs.tail[own])
            pairs[own, relation] = expit(
                logit(pairs[own, relation].clip(max=0.9999)) - _SHARE_OF_COSTS * costs
            )
        cells = tuple(dataset.locate(self.facts).T)
        pairs[cells] = pairs[cells].clip(min=WEAK + FLOOR)
        return replace(scores, pairs=pairs)

    def _costs(self, pool: Pool) -> dict[int, Array]:
        """Infinite for a pair that is ruled out."""
        dataset, relations = self.check.dataset, self.check.relations
        head, tail = dataset.pairs.head[pool.pairs], dataset.pairs.tail[pool.pairs]
        is_allowed = ValueFilter(dataset.entities, dataset.relations).allows(head, tail)
        judged = dataset.locate(dataset.verdicts[:, :3])
        costs = {}
        for relation in self.relations:
            all_pairs = Ranked.unchecked(pool.pairs, np.full(len(head), relation), head)
            is_open = is_allowed[:, relation] & has_right_types(dataset, relations, all_pairs)
            is_open &= ~np.isin(pool.pairs, judged[judged[:, 1] == relation, 0])
            costs[relation] = np.where(is_open, self._cost_of(head, relation, tail), np.inf)
        return costs

    def _cost_of(self, head: Array, relation: int, tail: Array) -> Array:
        return self.types.costs(head, relation, tail) + self.names.costs(head, relation, tail)

    def _margins(self, check: Check, read: Ranked) -> Array:
        """The checker's log-odds, less what the pair's types and names cost."""
        costs, (head, relations, tail) = np.zeros(len(read)), triples_of(check.dataset, read).T
        for relation in self.relations:
            is_own = relations == relation
            costs[is_own] = self._cost_of(head[is_own], relation, tail[is_own])
        return read.odds - costs

    def _with_surest(self, check: Check, read: Ranked) -> Lessons:
        margins = self._margins(check, read)
        passed = np.flatnonzero(margins >= SURE)
        passed = passed[np.argsort(-margins[passed], kind="stable")]
        # The checker is never as sure of some wordings as of others.
        is_among_best = is_among_first(read.relations[passed], _LEAST_TAUGHT)
        sure = read.take(passed[is_among_best | (margins[passed] >= usual_cut(read.odds))])
        facts = triples_of(check.dataset, sure.take(~loses_to_a_rival(check, sure)))
        return replace(self, facts=distinct_rows(np.concatenate([self.facts, facts])))
