"""What verdicts tell about a relation as a whole: whether its facts are righter than the check makes them."""

from dataclasses import replace

import numpy as np
from scipy.special import log_expit

from factsift.core.arrays import Array
from factsift.core.progress import step
from factsift.core.records import Relation, Scores
from factsift.facts.candidates import Ranked, first_of_each
from factsift.facts.check import Check

_SHIFTS, _SPREAD = np.arange(-6, 3.1, 0.25), 2.0  # those that are tried, and their prior's
_SLOPE, _ODDS_AT_CUT = 0.6, 0.7  # of the log-odds of a yes, against a fact's merit
_LEAST_YES = 0.1  # of all verdicts. With fewer, someone has only struck out errors, which shows no rate
_MOST_READ = 100  # of a relation


def with_shifts(check: Check, scores: Scores) -> list[Relation]:
    """The check's relations, each with the shift that fits its verdicts best."""
    dataset = check.dataset
    verdicts = dataset.verdicts[dataset.verdicts[:, 1] < len(check.relations)]
    if not len(verdicts) or verdicts[:, 3].mean() < _LEAST_YES:
        return list(check.relations)
    pairs, places = dataset.find_pairs(verdicts)
    relations = verdicts[places, 1]
    said = dict(zip(zip(pairs.tolist(), relations.tolist(), strict=True), verdicts[places, 3], strict=True))
    judged = first_of_each(Ranked.unchecked(pairs, relations, scores.pairs[pairs, relations]), _MOST_READ)
    with step("Learning from verdicts", len(judged)) as advance:
        judged = check.read(judged, advance=advance)
    judged = judged.take(judged.odds > 0)
    is_yes = np.array(
        [said[cell] for cell in zip(judged.pairs.tolist(), judged.relations.tolist(), strict=True)]
    )
    merits = check.merits(judged)
    return [
        replace(own, shift=best_shift(merits[is_own] - (own.cut or 0), is_yes[is_own]))
        for number, own in enumerate(check.relations)
        for is_own in [judged.relations == number]
    ]


def best_shift(margins: Array, is_yes: Array) -> float:
    """The likeliest, given by how much each judged fact passed the cut."""
    odds = _SLOPE * (margins + _SHIFTS[:, None]) + _ODDS_AT_CUT
    fit = log_expit(np.where(is_yes, odds, -odds)).sum(1) - (_SHIFTS / _SPREAD) ** 2 / 2
    return float(_SHIFTS[fit.argmax()])
