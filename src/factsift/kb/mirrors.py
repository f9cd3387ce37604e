"""Facts that say nothing new, because they are a known fact read backwards."""

import numpy as np
import polars as pl

from factsift.arrays import Array

MIN_SUPPORT = 3
ONE_WAY_SHARE, BOTH_WAYS_SHARE = 0.5, 0.3


def inverse_relations(facts: Array) -> Array:
    """`(n, 2)`: relations that are each other's inverse, in both orders. A symmetric one is its own.

    They need `MIN_SUPPORT` pairs of entities. The share of one's facts whose reverse is in the other must
    reach `ONE_WAY_SHARE` for either of them, or `BOTH_WAYS_SHARE` for both.
    """
    table = _table_of(facts).filter(pl.col("head") != pl.col("tail"))
    reverse = table.select(head="tail", inverse="relation", tail="head")
    support = table.join(reverse, on=["head", "tail"]).group_by("relation", "inverse").len()
    relation, inverse, n_facts = support.sort("relation", "inverse").to_numpy().T
    sizes = np.bincount(facts[:, 1])
    shares = n_facts / np.stack([sizes[relation], sizes[inverse]])
    # Each pair of entities gives a symmetric relation two facts.
    supported = n_facts >= MIN_SUPPORT * np.where(relation == inverse, 2, 1)
    mirrored = (shares >= ONE_WAY_SHARE).any(axis=0) | (shares >= BOTH_WAYS_SHARE).all(axis=0)
    return np.column_stack([relation, inverse])[supported & mirrored]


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
