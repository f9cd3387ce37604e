"""From verdicts on drawn facts to the precision of the list, and a probability for each fact."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import betaincinv, expit, logit

from factsift.core.arrays import Array
from factsift.reviewing.keys import keys_of
from factsift.reviewing.sampling import band_ends
from factsift.reviewing.verdicts import KeyIndex, Verdict

LEVEL = 0.9
_RIDGE = 0.15  # a normal prior with a deviation of 2.6 on each coefficient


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
    def of(cls, drawn: Sequence[int], verdicts: Sequence[str | None], *, has_picks: bool) -> Answers:
        """`verdicts` are those of the drawn facts, in the order of asking.

        The facts after the last answer were never seen, and are left out. One that was passed over was seen,
        and may have been hard, so it counts as unsure. A person who also `has_picks` of their own has met
        some drawn facts that way, so the review is taken to end where the answers thin out.
        """
        answered = np.array([verdict is not None for verdict in verdicts], bool)
        progress = np.cumsum([0, *np.where(answered, 1, -1)])
        ends = np.flatnonzero(progress == progress.max()) if has_picks else np.flatnonzero([1, *answered])
        truth = [{"yes": 1, "no": 0}.get(verdict or "", np.nan) for verdict in verdicts[: ends[-1]]]
        return cls(np.array(drawn[: ends[-1]], int), np.array(truth, float))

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
    most = int(np.sum(np.cumsum(probability - precision) >= 0))
    lengths = np.union1d(answers.decided.places + 1, band_ends(most))
    for n in lengths[(lengths > 0) & (lengths <= most)][::-1]:
        if (share := precision_of_top(answers, n)) and share.estimate >= precision:
            return int(n)
    return 0


def probabilities(answers: Answers, scores: Array) -> Array:
    """For `scores`, best first: a logistic fit to the score's log-odds and the log of the rank.

    It never rises down the list, and equal scores get the same value. The draw depends on the rank alone, so
    a fit that is given the rank needs no weights.
    """
    places, truth = answers.decided.places, answers.decided.truth
    ranks = np.searchsorted(-scores, -scores, "right")
    features = np.column_stack([logit(scores.astype(float).clip(1e-6, 1 - 1e-6)), -np.log(ranks)])
    features = (features - features[places].mean(0)) / features.std(0).clip(1)
    features = np.column_stack([np.ones(len(scores)), features])

    def loss(weights: Array) -> tuple[float, Array]:
        odds = features[places] @ weights
        value = np.sum(np.logaddexp(0, odds) - truth * odds) + _RIDGE * weights @ weights / 2
        return value, (expit(odds) - truth) @ features[places] + _RIDGE * weights

    fit = minimize(loss, np.zeros(3), jac=True, bounds=[(None, None), (0, None), (0, None)])
    return expit(features @ fit.x).round(4)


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


def check_verdicts(
    verdicts: Sequence[Verdict], facts: pl.DataFrame, doubts: pl.DataFrame, learned: Collection[str], fix: str
) -> None:
    """Each must be about one of `facts` or `doubts`, or have a key that the run has `learned` from."""
    listed = pl.concat([table.select("head", "relation", "tail") for table in (facts, doubts)])
    keys = {*keys_of(listed), *learned}
    key_index = KeyIndex({*listed["head"], *listed["tail"]}, set(listed["relation"]))
    for verdict in verdicts:
        key_index.find(verdict)
        if verdict.key not in keys:
            raise verdict.error("is not among this run's facts or doubts", fix)


def answers_about(
    table: pl.DataFrame, drawn: Sequence[int], verdicts: Mapping[str, str]
) -> tuple[Answers, dict[str, int]]:
    """The verdicts that may enter an estimate about `table`, and a count of them and of the others."""
    given = [verdicts.get(key) for key in keys_of(table)]
    asked = [given[place] for place in drawn]
    n_answers = len(given) - given.count(None)
    answers = Answers.of(drawn, asked, has_picks=n_answers > len(asked) - asked.count(None))
    reached = Counter(verdict or "skipped" for verdict in asked[: len(answers.places)])
    counts = {kind: reached[kind] for kind in ("yes", "no", "unsure", "skipped")}
    n_picked = n_answers - (len(answers.places) - reached["skipped"])
    return answers, counts | {"not_reached": len(drawn) - len(answers.places), "picked": n_picked}


def reviewed_precision(answers: Answers, n_facts: int) -> dict[str, Any]:
    shares = {str(n): precision_of_top(answers, n) for n in band_ends(n_facts)}
    return {n: asdict(share) for n, share in shares.items() if share}


def unstated_share(answers: Answers, n_doubts: int) -> dict[str, float]:
    """Of the known facts in the text, the share that none of their sentences states."""
    return asdict(share_of(Answers(answers.places, 1 - answers.truth), np.array([n_doubts])))
