"""What the verdicts in a store say about a run's lists."""

from collections import Counter
from dataclasses import asdict, dataclass

import numpy as np
import polars as pl

from factsift.core.arrays import Array
from factsift.reviewing.estimation import Answers, longest_list, precision_of_top, probabilities, share_of
from factsift.reviewing.metrics import ReviewFigures
from factsift.reviewing.results import Results
from factsift.reviewing.sampling import band_ends
from factsift.reviewing.store import VerdictStore

TRUSTED = 0.9
"""The precision down to which a list is called trustworthy."""


@dataclass(frozen=True)
class Measurement:
    figures: ReviewFigures
    answers: Answers  # on the new facts
    probability: Array | None  # of each new fact. None until a drawn one has a yes or no


def measure(results: Results, store: VerdictStore) -> Measurement:
    facts, review, probability = results.facts, results.metrics["review"], None
    new, new_counts = _answers(results.fact_keys, review["facts"], store, results.name)
    known, known_counts = _answers(results.doubt_keys, review["doubts"], store, results.name)
    figures = ReviewFigures(reviewed={"facts": new_counts, "doubts": known_counts})
    if len(known.decided.places):
        unstated = Answers(known.places, 1 - known.truth)
        figures["unstated"] = asdict(share_of(unstated, np.array([len(results.doubts)])))
    if len(new.decided.places):
        relations = facts["relation"].rank("dense").to_numpy() - 1
        probability = probabilities(new, facts["score"].to_numpy(), relations)
        shares = {str(n): precision_of_top(new, n) for n in band_ends(len(facts))}
        figures["reviewed_precision"] = {n: asdict(share) for n, share in shares.items() if share}
        figures["trusted"] = longest_list(new, probability, TRUSTED)
    return Measurement(figures, new, probability)


def _answers(
    keys: pl.Series, drawn: list[int], store: VerdictStore, run: str
) -> tuple[Answers, dict[str, int]]:
    """The verdicts that may enter an estimate about a list, and a count of them and of the others."""
    own, asked = keys.gather(drawn).to_list(), store.asked_in(run)
    verdicts = [entry.verdict if (entry := store.current.get(key)) else None for key in own]
    n_judged = int(keys.is_in(list(store.current)).sum())
    answers = Answers.of(drawn, verdicts, [key in asked for key in own], n_judged)
    reached = Counter(verdict or "skipped" for verdict in verdicts[: len(answers.places)])
    counts = {kind: reached[kind] for kind in ("yes", "no", "unsure", "skipped")}
    n_picked = n_judged - (len(answers.places) - reached["skipped"])
    return answers, counts | {"not_reached": len(drawn) - len(answers.places), "picked": n_picked}
