"""What verdicts tell about a relation as a whole: whether its facts are righter than the check makes them."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, log_expit, logit
lazy from scipy.optimize import minimize

from factsift.core.arrays import Array
from factsift.core.progress import step
from factsift.core.records import Relation, Scores
from factsift.facts.candidates import Ranked, is_among_first
from factsift.facts.check import Check

_SHIFTS, _SPREAD = np.arange(-6, 3.1, 0.25), 2.0  # those that are tried, and their prior's
_SLOPE, _ODDS_AT_CUT = 0.6, 0.7  # of the log-odds of a yes, against a fact's merit
_LEAST_YES = 0.1  # of all verdicts. With fewer, someone has only struck out errors, which shows no rate
_MOST_READ = 100  # of a relation
_SCORE_SLOPE, _RELATION_SPREAD = (0.6, 0.3), 0.8  # the priors: a mean and a spread, and a spread
_LEAST_SLOPE, _EDGE = 0.25, 1e-4


def with_shifts(check: Check, scores: Scores) -> list[Relation]:
    """The check's relations, each with the shift and lift that fit its verdicts best."""
    dataset = check.dataset
    verdicts = dataset.verdicts[dataset.verdicts[:, 1] < len(check.relations)]
    if not len(verdicts) or verdicts[:, 3].mean() < _LEAST_YES:
        return list(check.relations)
    pairs, places = dataset.find_pairs(verdicts)
    relations = verdicts[places, 1]
    is_yes = verdicts[places, 3] == 1
    judged = Ranked.unchecked(pairs, relations, scores.pairs[pairs, relations])
    lifts = best_lifts(judged, is_yes, len(check.relations))
    is_read = is_among_first(relations, _MOST_READ)
    with step("Learning from verdicts", is_read.sum()) as advance:
        read = check.read(judged.take(is_read), advance=advance)
    merits, is_yes = check.merits(read), is_yes[is_read]
    return [
        replace(own, shift=best_shift(merits[is_own] - (own.cut or 0), is_yes[is_own]), lift=lifts[number])
        for number, own in enumerate(check.relations)
        for is_own in [(read.relations == number) & (read.odds > 0)]
    ]


def best_shift(margins: Array, is_yes: Array) -> float:
    """The likeliest, given by how much each judged fact passed the cut."""
    odds = _SLOPE * (margins + _SHIFTS[:, None]) + _ODDS_AT_CUT
    fit = log_expit(np.where(is_yes, odds, -odds)).sum(1) - (_SHIFTS / _SPREAD) ** 2 / 2
    return float(_SHIFTS[fit.argmax()])


def best_lifts(judged: Ranked, is_yes: Array, n_relations: int) -> list[float]:
    """How much righter each relation is than others at the same score, by a logistic regression."""
    odds = logit(judged.scores.astype(float).clip(_EDGE, 1 - _EDGE))
    features = np.column_stack([odds, np.ones(len(odds)), np.eye(n_relations)[judged.relations]])
    usual, spreads = np.array([_SCORE_SLOPE, (0, 3), *[(0, _RELATION_SPREAD)] * n_relations]).T

    def loss(weights: Array) -> tuple[float, Array]:
        fitted, away = features @ weights, (weights - usual) / spreads
        fit = log_expit(np.where(is_yes, fitted, -fitted)).sum()
        return away @ away / 2 - fit, away / spreads + features.T @ (expit(fitted) - is_yes)

    slope, _, *offsets = minimize(loss, usual, jac=True, method="L-BFGS-B").x
    return (np.array(offsets) / max(slope, _LEAST_SLOPE)).round(2).tolist()
