"""The tables that a person fills in, and the one that records what they said."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from factsift.extraction.writing import write_facts, write_table
from factsift.review.keys import keys_of
from factsift.review.verdicts import VERDICTS, Verdict

_FACT = "head", "relation", "tail"


def write_sheet(facts: pl.DataFrame, drawn: Sequence[int], path: Path) -> None:
    """The drawn facts, without their scores or ranks, which would sway the verdicts."""
    rows = facts[list(drawn)] if drawn else facts.clear()
    blank = pl.lit(None, pl.String).alias("verdict")
    write_facts(rows.select(keys_of(rows), *_FACT, blank, "head_name", "tail_name", "evidence"), path)


def write_doubts(doubts: pl.DataFrame, path: Path) -> None:
    write_facts(doubts.with_columns(keys_of(doubts)), path)


def write_verdicts(verdicts: Iterable[Verdict], path: Path) -> None:
    rows = [(verdict.key, *verdict.fact, verdict.verdict) for verdict in verdicts]
    write_table(pl.DataFrame(rows, dict.fromkeys(VERDICTS.columns, pl.String), orient="row"), path)
