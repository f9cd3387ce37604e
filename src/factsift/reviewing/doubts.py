"""Why a known fact is in doubt: the text says something else, or it merely does not say this."""

import polars as pl

from factsift.dataset.statistics import FEW_FACTS

_WEAK = 0.25  # of the median score of its relation, since all facts of a small relation score low

_FACT = "head", "relation", "tail"
_IS_STATED = pl.col("stated") >= 0.5


def reasons_for_doubt(doubts: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """For each known fact: `is_unstated`, and if so the place of a new fact that is its `rival`, or null.

    Another relation between the same two is no rival, since both are mostly true.
    """
    score = pl.col("score")
    is_weak = (score < _WEAK * score.median().over("relation")) & (pl.len().over("relation") >= FEW_FACTS)
    known = _with_all_columns(doubts).select(*_FACT, "stated", is_unstated=(~_IS_STATED).fill_null(is_weak))
    known, new = known.with_row_index("doubt"), _with_all_columns(facts).with_row_index("rival")
    other_tails = new.filter(_IS_STATED.fill_null(True)).select("rival", "head", "relation", tail="conflict")
    # Scores alone often have the direction wrong, so the checker must have read both.
    reverses = new.filter(_IS_STATED).select("rival", "relation", head="tail", tail="head")
    rivals = pl.concat(
        [
            known.filter("is_unstated").join(other_tails, _FACT),
            known.filter(~_IS_STATED).join(reverses, _FACT),
        ]
    )
    best = rivals.group_by("doubt").agg(pl.min("rival"))
    return known.join(best, "doubt", "left", maintain_order="left").select("is_unstated", "rival")


def _with_all_columns(table: pl.DataFrame) -> pl.DataFrame:
    """The first release wrote neither, and a column with nothing in it is read back with no type."""
    kinds = {"stated": pl.Float32, "conflict": pl.String}
    return table.with_columns(
        (pl.col(name) if name in table.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in kinds.items()
    )
