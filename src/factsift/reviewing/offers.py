"""The facts whose verdicts would teach most. They are picked, so they say nothing about the precision."""

from collections.abc import Sequence

import polars as pl

N_OFFERED = 200
_PROMISING = 0.1  # a score


def facts_to_offer(facts: pl.DataFrame, drawn: Sequence[int]) -> list[int]:
    """Their places: the least certain of each relation in turn, and more turns for a larger relation.

    A sentence comes once, and a fact of the random draw not at all.
    """
    score, sentence = pl.col("score"), pl.col("evidence").list.first().struct["text"]
    size = (score >= _PROMISING).sum().over("relation").clip(lower_bound=1)
    turn = pl.int_range(1, pl.len() + 1).over("relation") / pl.col("size").sqrt()
    open_facts = (
        facts.select("relation", doubt=score * (1 - score), sentence=sentence, size=size)
        .with_row_index()
        .remove(pl.col("index").is_in(list(drawn)))
        .sort("doubt", descending=True, maintain_order=True)
        .unique("sentence", keep="first", maintain_order=True)
    )
    return open_facts.sort(turn, maintain_order=True)["index"].head(N_OFFERED).to_list()
