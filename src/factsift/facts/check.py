"""Asking the checker whether the evidence states each fact."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy.special import logit

from factsift.core.arrays import Array
from factsift.core.progress import step
from factsift.core.records import Dataset, Relation
from factsift.facts.candidates import Ranked, best_rows
from factsift.facts.questions import odds_of_rows
from factsift.systems.checking.answers import Answers

SURE = 3.5
"""In log-odds. Nonsense and near misses get lukewarm answers, and a plain statement more than this."""

FLOOR = 0.01
"""A candidate that scores less is not worth a question."""

WEAK = 0.35
"""Few candidates below this score are right."""

_ALWAYS_READ, _ROOM_FOR_WEAK = 0.45, 7_000  # a score, and so many of the best whatever theirs
_FLOOR_WITH_MARGIN = 0.3  # below it, hardly any answer would lift a fact over its cut and the margin
# So many of a relation may be read whatever they score, since one with few facts scores too low.
_DEPTHS, _DEPTH_FOR_A_FACT, _TAUGHT_DEPTH = (12, 300), 2, 120
_N_TRIES, _WORTH_RETRYING, _ROOM_FOR_RETRIES = 3, 0.8, 1_000  # sentences; a score; the best candidates
_SUPPORT_WEIGHT = 0.3
_ROUND, _PROMISING, _FEW = 24, 3.0, 5  # candidates of a relation; a merit; so many of two rounds have it


@dataclass(frozen=True)
class Check:
    answers: Answers
    dataset: Dataset
    support: Array  # (n_rows, n_relations), from 0 to 1: which of a pair's sentences to read first
    relations: Sequence[Relation]  # NA first. One with no wording stays unchecked

    @property
    def is_worded(self) -> Array:
        return np.array([bool(relation.wordings) for relation in self.relations])

    @property
    def is_taught(self) -> Array:
        return np.array([relation.is_taught for relation in self.relations])

    @property
    def n_known(self) -> Array:
        """For each relation, its known facts in the text."""
        return np.bincount(self.dataset.labels[:, 1], minlength=len(self.relations))[: len(self.relations)]

    def read(
        self,
        facts: Ranked,
        n_tries: Array | int = _N_TRIES,
        advance: Callable[[float], None] = lambda n: None,
    ) -> Ranked:
        """The facts with the odds of their best sentence. Each is read until one surely states it."""
        rows = best_rows(self.dataset, self.support, facts, _N_TRIES)
        odds, chosen = facts.odds.copy(), facts.rows.copy()
        is_open = self.is_worded[facts.relations]
        for tries, tried in enumerate(rows.T):
            places = np.flatnonzero(is_open & (tries < n_tries) & (tried >= 0) & ~(odds >= SURE))
            wordings = [self.relations[relation].wordings for relation in facts.relations[places]]
            count = (lambda n: None) if tries else advance
            new = odds_of_rows(self.answers, self.dataset, tried[places], wordings, count)
            is_better = np.isfinite(new) & ~(new <= odds[places])
            odds[places[is_better]], chosen[places[is_better]] = new[is_better], tried[places[is_better]]
        return replace(facts, odds=odds, rows=chosen)

    def read_while_it_pays(self, candidates: Ranked) -> Ranked:
        """`read`, in the order of the scores, until little of a relation passes.

        The rounds are of a fixed size, so where a relation stops depends on its answers alone.
        """
        odds, rows, queues = candidates.odds.copy(), candidates.rows.copy(), self._queues(candidates)
        is_taught = self.is_taught[candidates.relations]
        n_tries = np.where((candidates.scores >= _WORTH_RETRYING) & ~is_taught, _N_TRIES, 1)
        n_tries[:_ROOM_FOR_RETRIES] = _N_TRIES
        is_promising, n_read = np.zeros(len(candidates), bool), 0
        with step("Checking", sum(map(len, queues))) as advance:
            while queues:
                places = np.concatenate([queue[n_read : n_read + _ROUND] for queue in queues])
                read = self.read(candidates.take(places), n_tries[places], advance)
                odds[places], rows[places] = read.odds, read.rows
                is_promising[places] = np.where(
                    is_taught[places], read.odds >= SURE, self.merits(read) >= _PROMISING
                )
                n_read += _ROUND
                last_two = slice(max(0, n_read - 2 * _ROUND), n_read)
                enough = _FEW if n_read > _ROUND else 1
                queues = [queue for queue in queues if len(queue) > n_read]
                go_on = [is_promising[queue[last_two]].sum() >= enough for queue in queues]
                advance(sum(len(queue) - n_read for queue, own in zip(queues, go_on, strict=True) if not own))
                queues = list(compress(queues, go_on))
        return replace(candidates, odds=odds, rows=rows)

    def merits(self, facts: Ranked) -> Array:
        """The checker's log-odds joined with the learnt ones, which know the types. NaN if unchecked."""
        support = self.support[facts.rows, facts.relations]
        weights = np.array([own.score_weight for own in self.relations])[facts.relations]
        return facts.odds + weights * _bounded_odds(facts.scores) + _SUPPORT_WEIGHT * _bounded_odds(support)

    def _queues(self, candidates: Ranked) -> list[Array]:
        """For each relation, the places of the candidates that may be worth reading.

        The distant ones of a taught relation have a queue of their own, since few were there to learn from.
        """
        relations, scores = candidates.relations, candidates.scores
        has_margin = np.array([own.distant_margin > 0 for own in self.relations])[relations]
        is_distant = self.dataset.is_joined(self.dataset.pairs.offsets[candidates.pairs])
        floors = np.where(has_margin & is_distant, _FLOOR_WITH_MARGIN, FLOOR)
        is_open = self.is_worded[relations] & (scores >= floors)
        is_wanted = (scores >= _ALWAYS_READ) | (is_open.cumsum() <= _ROOM_FOR_WEAK)
        depths = np.where(self.is_taught, _TAUGHT_DEPTH, (_DEPTH_FOR_A_FACT * self.n_known).clip(*_DEPTHS))
        kinds = 2 * relations + (is_distant & self.is_taught[relations])
        queues = (np.flatnonzero(is_open & (kinds == kind)) for kind in np.unique(kinds[is_open]))
        return [queue[: max(depths[relations[queue[0]]], is_wanted[queue].sum())] for queue in queues]


def _bounded_odds(scores: Array) -> Array:
    return logit(scores.clip(FLOOR, 1 - FLOOR))
