"""Why a known fact is in doubt: the text says something else, or it merely does not say this."""

import polars as pl

from factsift.dataset.statistics import FEW_FACTS

_WEAK = 0.25  # of the median score of its relation, since all facts of a small relation score low
_MOSTLY, _SELDOM, _ENOUGH = 0.9, 0.02, 10

_FACT = "head", "relation", "tail"


def reasons_for_doubt(doubts: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """For each known fact: `is_unstated`, and if so the place of a new fact that is its `rival`, or null."""
    score = pl.col("score")
    is_weak = (score < _WEAK * score.median().over("relation")) & (pl.len().over("relation") >= FEW_FACTS)
    stated = pl.col("stated") if "stated" in doubts.columns else pl.lit(None, pl.Float32)
    known = doubts.select(*_FACT, is_unstated=(stated < 0.5).fill_null(is_weak)).with_row_index("doubt")
    new = facts.with_row_index("rival").filter(
        stated.fill_null(1) >= 0.5 if "stated" in facts.columns else True
    )
    weak, new = known.filter("is_unstated"), new.select("rival", *_FACT)
    rivals = pl.concat(
        found.select("doubt", "rival")
        for found in (_other_tail(weak, new, known), _same_pair(weak, new, known))
    )
    best = rivals.group_by("doubt").min()
    return known.join(best, "doubt", "left", maintain_order="left").select("is_unstated", "rival")


def _other_tail(weak: pl.DataFrame, new: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """The text gives the head another tail, in a relation that allows one."""
    heads = known.group_by("relation", "head").len()
    single = heads.group_by("relation").agg(
        is_single=((pl.col("len") == 1).mean() >= _MOSTLY) & (pl.len() >= _ENOUGH)
    )
    return weak.join(single.filter("is_single"), "relation", "semi").join(new, ["head", "relation"])


def _same_pair(weak: pl.DataFrame, new: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """The text relates the two in a way that the known facts seldom combine with this one."""

    def with_those_of(others: pl.DataFrame, table: pl.DataFrame) -> pl.DataFrame:
        forwards = others.rename({"relation": "other"}).with_columns(is_reversed=False)
        backwards = forwards.with_columns(head="tail", tail="head", is_reversed=True)
        return table.join(pl.concat([forwards, backwards]), ["head", "tail"])

    way = ["relation", "other", "is_reversed"]
    together = with_those_of(known.select(_FACT), known).group_by(way).agg(n_together=pl.len())
    sizes = known.group_by("relation").len()
    usual = together.join(sizes, "relation").filter(pl.col("n_together") > _SELDOM * pl.col("len"))
    return with_those_of(new, weak).join(usual, way, "anti")
