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

_N_KNOWN = 16  # of each relation, to show where its stated facts lie even if it has few candidates
_SHARE_OF_SUREST, _LOWEST_CUT = 0.7, 1.0
_ENOUGH_READ, _NEARLY_ALL, _LENIENCY = 150, 0.75, 0.57
_SOME_READ, _DISTANT_SHARE = 30, 0.4
_GAP, _SHARE_IN_GAP = 3.0, 0.15
_ENOUGH_FOUND, _LEAST_PRECISION = 5, 0.2


def with_margins(check: Check, scores: Scores) -> Check:
    """Where the text often fails to state what scores well, the checker takes much for granted across
    sentences too. Then such evidence must pass the cut by a margin."""
    if _has_all_cuts(check):
        return check
    drawn = _some_known_facts(check, scores)
    is_stated = _is_stated_if_likely(drawn)
    strays = len(is_stated) >= _SOME_READ and is_stated.mean() < _NEARLY_ALL
    margin = round(_DISTANT_SHARE * usual_cut(drawn.odds), 2) if strays else 0
    relations = [replace(own, distant_margin=margin) if own.cut is None else own for own in check.relations]
    return replace(check, relations=relations)


def with_cuts(check: Check, scores: Scores, candidates: Ranked) -> list[Relation]:
    """The check's relations, with a cut for each that has a wording and no cut yet."""
    if _has_all_cuts(check):
        return list(check.relations)
    drawn = _some_known_facts(check, scores)
    read, is_stated = Ranked.joined(drawn, candidates), _is_stated_if_likely(drawn)
    merits, usual = check.merits(read), usual_cut(read.odds)
    # If the known facts that score well are nearly all stated, then so are the new ones that do.
    if len(is_stated) >= _ENOUGH_READ and is_stated.mean() >= _NEARLY_ALL:
        usual = max(_LOWEST_CUT, _LENIENCY * usual)
    return [
        replace(own, cut=round(cut_in_gap(merits[read.relations == number], usual), 2))
        if own.wordings and own.cut is None
        else own
        for number, own in enumerate(check.relations)
    ]


def _has_all_cuts(check: Check) -> bool:
    return all(relation.cut is not None for relation in check.relations if relation.wordings)


def _some_known_facts(check: Check, scores: Scores) -> Ranked:
    """A random few of each relation, checked."""
    known = known_facts(check.dataset, check.support)
    known = replace(known, scores=scores.pairs[known.pairs, known.relations])
    drawn = known.take(np.random.default_rng(0).permutation(len(known)))
    with step("Setting the cuts"):
        return check.read(first_of_each(drawn, _N_KNOWN), 1)


def _is_stated_if_likely(known: Ranked) -> Array:
    """For each that scores well. That may only mean that it is likely, as a border between two countries."""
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
