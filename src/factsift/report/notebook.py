"""Facts as a notebook shows them."""

from itertools import pairwise
from typing import Any

lazy import polars as pl

from factsift.report.rendering import render, role_at

SHOWN_FACTS = 20


def facts_html(facts: pl.DataFrame) -> str:
    """The first facts as an HTML table, each with its best sentence and the two names marked in it."""
    shown = facts.head(SHOWN_FACTS).to_dicts()
    figures = [name for name in ("score", "probability") if name in facts.columns]
    return render("notebook.html", facts=shown, n_facts=len(facts), figures=figures, pieces=_pieces)


def _pieces(evidence: dict[str, Any]) -> list[tuple[str, str]]:
    """The sentence, cut where a name starts or ends, as (text, role)."""
    text = evidence["text"]
    head = evidence["head_start"], evidence["head_end"]
    tail = evidence["tail_start"], evidence["tail_end"]
    edges = sorted({0, *head, *tail, len(text)})
    return [(text[start:end], role_at(start, head, tail)) for start, end in pairwise(edges)]
