"""Evidence in its two forms: a sentence to an item, as it is stored, and a passage to an item, as it is read.

The sentences of a passage share a `group`, and each has only the spans that lie in it.
"""

import polars as pl

from factsift.core.records import ELLIPSIS

SPANS = ("head_start", "head_end", "tail_start", "tail_end")


def as_passages(facts: pl.DataFrame) -> pl.DataFrame:
    """The sentences of each group as one text, from whose start all four spans count."""
    sentences = facts.select("evidence").with_row_index("fact").drop_nulls().explode("evidence")
    sentences = sentences.unnest("evidence")
    if not sentences["head_start"].has_nulls():
        return facts
    room = pl.col("text").str.len_chars().cast(pl.Int32) + len(ELLIPSIS)
    joined = {span: (pl.col(span) + room.cum_sum() - room).max() for span in SPANS}
    joined["text"] = pl.col("text").str.join(ELLIPSIS)
    fields = [name for name in sentences.columns if name not in ("fact", "group")]
    passages = sentences.group_by("fact", "group", maintain_order=True).agg(
        joined.get(name, pl.col(name).first()) for name in fields
    )
    lists = passages.group_by("fact").agg(evidence=pl.struct(*fields, "group"))
    numbers = pl.select(fact=pl.int_range(len(facts), dtype=pl.UInt32))
    return facts.with_columns(numbers.join(lists, on="fact", how="left", maintain_order="left")["evidence"])
