"""Where each relation's list ends."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from factsift.core.arrays import Array
from factsift.core.progress import step
from factsift.core.records import Relation, Scores
from factsift.evaluation.ranking import RankMetrics
from factsift.facts.candidates import Ranked, first_of_each, known_facts
from factsift.facts.check import WEAK, Check

_KNOWN_OF_EACH, _KNOWN_IN_ALL = (4, 16), 600  # they show where a relation's stated facts lie
_LEAST_WEIGHT, _MOST_WEIGHT, _FEW_KNOWN = 0.5, 3.0, 20
_TAUGHT_WEIGHT, _STRICTNESS = 1.5, 1.1  # the scores of a taught relation show which facts are typical
_SHARE_WITHOUT_FACTS, _ROOM_WITHOUT_FACTS = 0.3, 200
_SHARE_OF_SUREST, _LOWEST_CUT = 0.7, 1.0
_ENOUGH_READ, _MOST, _LENIENCY = 100, 0.7, 0.7
_SOME_READ, _NEARLY_ALL, _DISTANT_SHARE = 30, 0.75, 0.4
_GAP, _SHARE_IN_GAP = 3.0, 0.15
_ENOUGH_FOUND, _LEAST_PRECISION = 5, 0.2


def some_known_facts(check: Check, scores: Scores) -> Ranked:
    """A random few of each relation, checked, unless every relation has its cut."""
    known = known_facts(check.dataset, check.support)
    if all(relation.cut is not None for relation in check.relations if relation.wordings):
        return known.take(slice(0))
    known = replace(known, scores=scores.pairs[known.pairs, known.relations])
    drawn = known.take(np.random.default_rng(0).permutation(len(known)))
    n_each = int(np.clip(_KNOWN_IN_ALL // len(check.relations), *_KNOWN_OF_EACH))
    with step("Setting the cuts"):
        return check.read(first_of_each(drawn, n_each), 1)


def with_trust(check: Check, drawn: Ranked) -> Check:
    """How far to trust the scores, by whether the text states the known facts that score well.

    If it mostly does, a score counts the more, the more facts it was learnt from. If not, a good
    score may only mean that a fact is likely, as a border between two countries. The checker then takes much
    for granted across sentences too, so such evidence must pass the cut by a margin.
    """
    is_stated, follows = _is_stated_if_likely(drawn), _follows_the_text(drawn)
    strays = not follows and len(is_stated) >= _SOME_READ and is_stated.mean() < _NEARLY_ALL
    margin = round(_DISTANT_SHARE * usual_cut(drawn.odds), 2) if strays else 0
    n_known = check.n_known * follows
    least = np.where(check.is_taught, _TAUGHT_WEIGHT, _LEAST_WEIGHT)
    weights = np.log(n_known.clip(min=1) / _FEW_KNOWN).clip(least, _MOST_WEIGHT).round(2).tolist()
    relations = [
        replace(own, distant_margin=margin, score_weight=weight) if own.cut is None else own
        for own, weight in zip(check.relations, weights, strict=True)
    ]
    return replace(check, relations=relations)


def with_cuts(check: Check, drawn: Ranked, candidates: Ranked) -> list[Relation]:
    """The check's relations, with a cut for each that has a wording and no cut yet."""
    read = Ranked.joined(drawn, candidates)
    merits, usual = check.merits(read), usual_cut(read.odds)
    lenient = max(_LOWEST_CUT, _LENIENCY * usual) if _follows_the_text(drawn) else usual
    least_if_taught = _LOWEST_CUT if len(check.dataset.facts) else _cut_without_facts(merits[merits >= usual])

    def cut_of(number: int) -> float:
        own = merits[read.relations == number]
        if check.relations[number].is_taught:
            return max(least_if_taught, cut_in_gap(own, _STRICTNESS * usual))
        return cut_in_gap(own, lenient)

    return [
        replace(own, cut=round(cut_of(number), 2)) if own.wordings and own.cut is None else own
        for number, own in enumerate(check.relations)
    ]


def _cut_without_facts(passed: Array) -> float:
    """A wording is often wider than what it is meant for, and no fact shows where. So a long list keeps
    only its most typical part."""
    n_kept = max(_ROOM_WITHOUT_FACTS, int(_SHARE_WITHOUT_FACTS * len(passed)))
    return float(np.sort(passed)[-n_kept]) if len(passed) > n_kept else _LOWEST_CUT


def _follows_the_text(known: Ranked) -> bool:
    is_stated = _is_stated_if_likely(known)
    return len(is_stated) >= _ENOUGH_READ and bool(is_stated.mean() >= _MOST)


def _is_stated_if_likely(known: Ranked) -> Array:
    return known.odds[(known.scores >= WEAK) & (known.rows >= 0)] > 0


def usual_cut(odds: Array) -> float:
    """From the checker's own answers, since each checker has its own scale."""
    passed = odds[odds > 0]
    return max(_LOWEST_CUT, _SHARE_OF_SUREST * float(np.quantile(passed, 0.9)) if len(passed) else 0)


def cut_in_gap(merits: Array, usual: float) -> float:
    """The usual cut, or a lower one where the checker parts a relation's facts clearly from the rest."""
    for cut in np.arange(_LOWEST_CUT, usual, 0.25).tolist():
        n_above, n_gained = np.sum(merits >= cut), np.sum((merits >= cut) & (merits < usual))
        n_in_gap = np.sum(merits >= cut - _GAP) - n_above
        if n_in_gap + 1 <= _SHARE_IN_GAP * n_above and n_in_gap <= _SHARE_IN_GAP * n_gained:
            return cut
    return usual


def with_thresholds(relations: Sequence[Relation], rankings: Sequence[RankMetrics]) -> list[Relation]:
    """For facts that go unchecked: each relation's score with the best F0.5 on the known facts.

    A relation with too few facts to tell gets that of all relations together, which `rankings` has first.
    """
    shared = _best_for_precision(rankings[0], 1, 0) or 1.0
    return [
        replace(own, threshold=_best_for_precision(ranking, _ENOUGH_FOUND, _LEAST_PRECISION) or shared)
        for own, ranking in zip(relations, rankings, strict=True)
    ]


def _best_for_precision(ranking: RankMetrics, least_found: int, least_precision: float) -> float | None:
    precision, recall = np.array(ranking.curve.precision), np.array(ranking.curve.recall)
    is_telling = ((recall * ranking.n_gold).round() >= least_found) & (precision >= least_precision)
    f_half = is_telling * precision * recall / (precision / 4 + recall)
    return ranking.curve.threshold[f_half.argmax()] if is_telling.any() else None
