"""Asking the checker about the likeliest pairs of each relation, round after round while it pays."""

from dataclasses import dataclass, field

import numpy as np
from threadpoolctl import threadpool_limits

from factsift.core.arrays import Array, places_in
from factsift.core.progress import step
from factsift.facts.candidates import Ranked
from factsift.facts.check import SURE, Check
from factsift.facts.questions import odds_of_rows
from factsift.facts.teaching.learner import Learner
from factsift.facts.teaching.pool import Pool

QUESTIONS_FOR_EACH, QUESTIONS_TO_SHARE = 50, 500  # relation
_FEWEST, _MOST = 8, 64  # questions of a relation in one round
_PATIENCE, _LEAST_YIELD = 24, 0.15  # a relation stops when so few of its last questions got a yes
_GUESS, _TYPES, _LISTED = 0.3, 0.25, 0.25  # the weight of the first guess, and of two things in it


@dataclass
class _Search:
    """One relation's. The places are in the pool."""

    relation: int
    costs: Array  # for each pair, of its types
    guess: Array  # for each pair, and -inf for those that are ruled out or done
    places: Array  # of the known facts, and then of the questions
    residuals: Array
    odds: Array = field(default_factory=lambda: np.empty(0, np.float32))

    @property
    def n_next(self) -> int:
        """More while the answers are yes, and none once they dry up."""
        n_yes = int(np.sum(self.odds[-_PATIENCE:] >= SURE))
        if len(self.odds) >= _PATIENCE and n_yes < _LEAST_YIELD * _PATIENCE:
            return 0
        return int(np.clip(np.sum(self.odds >= SURE) // 2, _FEWEST, _MOST))

    def record(self, places: Array, odds: Array) -> None:
        odds = odds - self.costs[places]
        self.residuals = np.append(self.residuals, (odds / (1.5 * SURE)).clip(0, 1) ** 2 - self.guess[places])
        self.places, self.odds = np.append(self.places, places), np.append(self.odds, odds)
        self.guess[places] = -np.inf


@threadpool_limits.wrap(1, "blas")  # the products are small, and the checker needs the cores
def ask_in_rounds(check: Check, pool: Pool, costs: dict[int, Array]) -> Ranked:
    """Every question and its answer. `costs` has, for each relation to teach, those of each pair's types."""
    dataset, learner = check.dataset, Learner(pool.features)
    searches = [_start(check, pool, relation, own) for relation, own in costs.items()]
    sentences, asked = dataset.rows.sentence[pool.rows], []
    n_left = QUESTIONS_TO_SHARE + QUESTIONS_FOR_EACH * len(searches)
    with step("Teaching", n_left) as advance:
        while searches and n_left > 0:
            weights = np.array([learner.weights(own.places, own.residuals) for own in searches], np.float32)
            chosen = [
                _best(own.guess + scores, sentences, own.n_next)
                for own, scores in zip(searches, weights @ pool.features.T, strict=True)
            ]
            places, sizes = np.concatenate(chosen), list(map(len, chosen))
            relations = np.repeat([own.relation for own in searches], sizes)
            wordings = [check.relations[relation].wordings for relation in relations]
            odds = odds_of_rows(check.answers, dataset, pool.rows[places], wordings, advance)
            for own, its_places in zip(searches, chosen, strict=True):
                own.record(its_places, np.nan_to_num(odds[relations == own.relation]))
            asked.append(Ranked(pool.pairs[places], relations, np.zeros_like(odds), odds, pool.rows[places]))
            searches = [own for own, size in zip(searches, sizes, strict=True) if size and own.n_next]
            n_left -= len(places)
    return Ranked.joined(*asked)


def _start(check: Check, pool: Pool, relation: int, costs: Array) -> _Search:
    labels, wordings = check.dataset.labels, check.relations[relation].wordings
    # A head that the user has listed comes first: theirs are the cells to fill.
    is_listed = ~np.isin(check.dataset.pairs.head[pool.pairs], check.dataset.entities.of_kind("proposed"))
    guess = _GUESS * (
        _LISTED * is_listed
        + pool.likeness(wordings)
        + check.support[pool.rows, relation]
        - _TYPES * costs.clip(max=9)
    )
    known = pool.pairs.searchsorted(labels[labels[:, 1] == relation, 0])
    residuals = 1 - guess[known]
    guess[known] = guess[np.isinf(costs)] = -np.inf
    return _Search(relation, costs, guess, known, residuals)


def _best(scores: Array, sentences: Array, n: int) -> Array:
    """At most two of one sentence, since a list of names would take up a whole round."""
    best = np.argpartition(-scores, min(4 * n, len(scores) - 1))[: 4 * n]
    best = best[np.lexsort((best, -scores[best], sentences[best]))]
    best = best[places_in(np.unique(sentences[best], return_counts=True)[1])[1] < 2]
    best = best[np.argsort(-scores[best], kind="stable")[:n]]
    return best[np.isfinite(scores[best])]
