"""Facts that say nothing new, because they are a known fact read backwards."""

import numpy as np
import polars as pl

from factsift.arrays import Array

MIN_SUPPORT = 3
# Well below 1, since a knowledge base that is half filled shows half of a true implication.
ONE_WAY_SHARE, BOTH_WAYS_SHARE, SYMMETRIC_SHARE = 0.5, 0.4, 0.3
MIN_SHARE_RATIO = 0.7


def inverse_relations(facts: Array) -> Array:
    """`(n, 2)`: a relation, and one that it implies with head and tail swapped.

    True inverses come in both orders, and a symmetric relation is its own. `capital_of` implies `contains`,
    and not the other way round.

    They need `MIN_SUPPORT` pairs of entities. The share of the relation's facts whose reverse is in the
    other must reach `ONE_WAY_SHARE`, or `BOTH_WAYS_SHARE` for both, or `SYMMETRIC_SHARE` if they are one.
    It must also reach `MIN_SHARE_RATIO` times the other's share, or the other is only a special case.
    """
    table = _table_of(facts).filter(pl.col("head") != pl.col("tail"))
    reverse = table.select(head="tail", inverse="relation", tail="head")
    support = table.join(reverse, on=["head", "tail"]).group_by("relation", "inverse").len()
    relation, inverse, n_facts = support.sort("relation", "inverse").to_numpy().T
    sizes = np.bincount(facts[:, 1])
    share, share_back = n_facts / sizes[relation], n_facts / sizes[inverse]
    # Each pair of entities gives a symmetric relation two facts.
    supported = n_facts >= MIN_SUPPORT * np.where(relation == inverse, 2, 1)
    both_ways = np.minimum(share, share_back) >= np.where(
        relation == inverse, SYMMETRIC_SHARE, BOTH_WAYS_SHARE
    )
    implied = ((share >= ONE_WAY_SHARE) | both_ways) & (share >= MIN_SHARE_RATIO * share_back)
    return np.column_stack([relation, inverse])[supported & implied]


def mirror_facts(facts: Array) -> Array:
    """`(m, 3)` int32, sorted: the mirror of each known fact, unless the mirror is itself known."""
    if not len(facts):
        return facts
    table = _table_of(facts)
    inverses = pl.DataFrame(inverse_relations(facts).astype(np.int32), ["relation", "inverse"], orient="row")
    mirrors = table.join(inverses, on="relation").select(head="tail", relation="inverse", tail="head")
    return mirrors.join(table, on=table.columns, how="anti").unique().sort(table.columns).to_numpy(order="c")


def _table_of(facts: Array) -> pl.DataFrame:
    return pl.DataFrame(facts.astype(np.int32), ["head", "relation", "tail"], orient="row")
