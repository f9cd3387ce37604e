"""The facts whose verdicts would teach most. They are picked, so they say nothing about the precision."""

from collections.abc import Sequence

import numpy as np
import polars as pl

N_OFFERED = 200
_PROMISING = 0.1  # a score


def facts_to_offer(facts: pl.DataFrame, drawn: Sequence[int]) -> list[int]:
    """Their places. Verdicts teach most about how right a relation's scores are, so they go to where most
    true facts are at stake: the large relations, from the top of each to well down.

    A sentence comes once, and a fact of the random draw not at all.
    """
    score, sentence = pl.col("score"), pl.col("evidence").list.first().struct["text"]
    size = score.filter(score >= _PROMISING).sum().over("relation").clip(lower_bound=1)
    # Sorting by such waits draws in proportion to the weights.
    waits = pl.Series(np.random.default_rng(0).exponential(size=len(facts)))
    open_facts = (
        facts.select(wait=waits / (score * size).sqrt(), sentence=sentence)
        .with_row_index()
        .remove(pl.col("index").is_in(list(drawn)))
        .sort("wait", maintain_order=True)
        .unique("sentence", keep="first", maintain_order=True)
    )
    return open_facts["index"].head(N_OFFERED).to_list()
