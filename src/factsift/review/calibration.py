"""What a table of verdicts says about one run's results."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from factsift.review.estimation import Answers, precision_of_top, share_of
from factsift.review.keys import keys_of
from factsift.review.sampling import band_ends
from factsift.review.verdicts import Codebook, Verdict


def check_verdicts(
    verdicts: Sequence[Verdict], facts: pl.DataFrame, doubts: pl.DataFrame, learned: Collection[str], fix: str
) -> None:
    """Each must be about one of `facts` or `doubts`, or have a key that the run has `learned` from."""
    listed = pl.concat([table.select("head", "relation", "tail") for table in (facts, doubts)])
    keys = {*keys_of(listed), *learned}
    codebook = Codebook({*listed["head"], *listed["tail"]}, set(listed["relation"]))
    for verdict in verdicts:
        codebook.find(verdict)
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
