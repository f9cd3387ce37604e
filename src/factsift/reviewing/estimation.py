"""From verdicts on drawn facts to the precision of the list, and a probability for each fact."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaincinv, expit, logit, softmax

from factsift.core.arrays import Array
from factsift.reviewing.sampling import band_ends

LEVEL = 0.9
FEWEST_ANSWERS = 10  # that tell a review from picks
_RIDGE = 0.15  # a normal prior with a deviation of 2.6 on each coefficient
_RELATION_DEVIATIONS = 0.25, 0.5, 1.0, 2.0  # in log-odds. Each is half as likely as the one before


@dataclass(frozen=True)
class Share:
    """An estimate, with its 90% interval."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Answers:
    """The drawn facts that a review reached."""

    places: Array  # in the list, from 0
    truth: Array  # 1 for yes, 0 for no, and NaN for one that was unsure or skipped

    @classmethod
    def of(
        cls, drawn: Sequence[int], verdicts: Sequence[str | None], is_asked: Sequence[bool], n_judged: int
    ) -> Answers:
        """`verdicts` are those of the drawn facts, in the order of asking, of `n_judged` in all.

        Any start of that order is a random sample. The review is taken to end where the answers thin out,
        and a fact that was passed over before then may have been hard, so it counts as unsure. A verdict that
        was not asked for is a pick: it counts if the review gets that far, and never takes it further.
        """
        is_answered = np.array([verdict is not None for verdict in verdicts], bool)
        steps = np.where(is_answered, np.array(is_asked, int), -1)
        progress = np.where(steps > 0, np.cumsum(steps), -1)
        end = 0 if progress.max(initial=-1) < 0 else int(np.flatnonzero(progress == progress.max())[-1]) + 1
        if is_answered.all():
            end = len(drawn)
        elif is_answered[:end].sum() < min(n_judged, FEWEST_ANSWERS):
            end = 0  # a few picks can stand first in the draw by chance
        truth = [{"yes": 1, "no": 0}.get(verdict or "", np.nan) for verdict in verdicts[:end]]
        return cls(np.array(drawn[:end], int), np.array(truth, float))

    @property
    def decided(self) -> Answers:
        return Answers(self.places[~np.isnan(self.truth)], self.truth[~np.isnan(self.truth)])


def precision_of_top(answers: Answers, n: int) -> Share | None:
    """None if no fact in the last band of these `n` has a yes or no: better ones cannot speak for it."""
    ends = band_ends(n)
    ends = ends[np.isin(np.arange(len(ends)), ends.searchsorted(answers.decided.places, "right"))]
    # A band with no answer has now joined the next one down.
    return share_of(answers, ends) if n in ends else None


def share_of(answers: Answers, ends: Array) -> Share:
    """The true share of the places before `ends[-1]`. Each band that `ends` closes needs a yes or no.

    The estimate is the stratified mean of the yes and no. The interval runs from unsure as no, for its low
    end, to unsure as yes.
    """
    inside = Answers(answers.places[answers.places < ends[-1]], answers.truth[answers.places < ends[-1]])
    estimate = float(np.average(inside.decided.truth, weights=_weights(inside.decided.places, ends)))
    weights = _weights(inside.places, ends)
    low, high = _lower_bound(inside.truth == 1, weights), 1 - _lower_bound(inside.truth == 0, weights)
    return Share(*(round(value, 4) for value in (estimate, min(low, estimate), max(high, estimate))))


def longest_list(answers: Answers, probability: Array, precision: float) -> int:
    """The greatest length at which both the mean probability and the estimate reach `precision`, or 0.

    The estimate alone will not do: it is noisy, and the last place where it is high enough is a lucky one.
    """
    most = int(np.flatnonzero(np.cumsum(probability - precision) >= 0).max(initial=-1)) + 1
    lengths = np.union1d(answers.decided.places + 1, band_ends(most))
    for n in lengths[(lengths > 0) & (lengths <= most)][::-1]:
        if (share := precision_of_top(answers, n)) and share.estimate >= precision:
            return int(n)
    return 0


def probabilities(answers: Answers, scores: Array, relations: Array) -> Array:
    """For `scores`, best first: a logistic fit to the score's log-odds, the log of the rank and the relation.

    Within a relation it never rises down the list. How far relations differ is learnt from the verdicts
    too. The draw depends on the rank alone, so a fit that is given the rank needs no weights.
    """
    places, truth = answers.decided.places, answers.decided.truth
    ranks = np.searchsorted(-scores, -scores, "right")
    features = np.column_stack([logit(scores.astype(float).clip(1e-6, 1 - 1e-6)), -np.log(ranks)])
    features = (features - features[places].mean(0)) / features.std(0).clip(1)
    features = np.column_stack([np.ones(len(scores)), features])
    judged = np.unique(relations[places])
    design = np.column_stack([features[places], relations[places, None] == judged])
    fits = [_fit(design, truth, deviation) for deviation in _RELATION_DEVIATIONS]
    shares = softmax([evidence for _, evidence in fits] - np.log(_RELATION_DEVIATIONS))
    weights, offsets = shares @ np.array([own for own, _ in fits]), np.zeros(relations.max() + 1)
    offsets[judged] = weights[3:]
    return expit(features @ weights[:3] + offsets[relations]).round(4)


def _fit(design: Array, truth: Array, deviation: float) -> tuple[Array, float]:
    """The weights, and by Laplace's method the log-evidence that relations differ by this much."""
    ridge = np.append([_RIDGE] * 3, [deviation**-2] * (design.shape[1] - 3))

    def loss(weights: Array) -> tuple[float, Array]:
        odds = design @ weights
        value = np.sum(np.logaddexp(0, odds) - truth * odds) + ridge @ weights**2 / 2
        return value, (expit(odds) - truth) @ design + ridge * weights

    bounds = [(0 if at in (1, 2) else None, None) for at in range(len(ridge))]
    fit = minimize(loss, np.zeros(len(ridge)), jac=True, bounds=bounds, method="TNC")
    chances = expit(design @ fit.x)
    curvature = design.T * (chances * (1 - chances)) @ design + np.diag(ridge)
    return fit.x, -fit.fun - (np.linalg.slogdet(curvature).logabsdet - np.log(ridge).sum()) / 2


def _weights(places: Array, ends: Array) -> Array:
    """How many facts each of these stands for: one over its chance of being drawn and reached."""
    bands = ends.searchsorted(places, "right")
    return (np.diff(ends, prepend=0) / np.bincount(bands))[bands]


def _lower_bound(hits: Array, weights: Array) -> float:
    """Clopper and Pearson's, at the effective sample size.

    Their bound adds one miss to the sample. Here that miss has the largest weight, or a thinly drawn band
    would spoil the coverage. Each `- 1` is the finite population correction: a fact that stands only for
    itself adds no variance.
    """
    share, total = float(np.average(hits, weights=weights)), weights.sum()
    spread = np.sum(weights * (weights - 1))
    if not share or not spread:
        return share
    n, miss = total**2 / spread, (weights.max() - 1) / total
    return float(betaincinv(n * share, n * (1 - share + miss), (1 - LEVEL) / 2))
