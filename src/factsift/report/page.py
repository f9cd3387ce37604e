"""`report.html`: the new facts with their evidence, and how far to trust them, in one file."""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factsift.evaluation.ranking import CUTS, Curve
from factsift.report.curves import curves_svg
from factsift.report.rendering import render, role_at

if TYPE_CHECKING:
    import polars as pl

TOP_FACTS = 200


def write_report(
    path: Path, facts: pl.DataFrame, metrics: dict[str, Any], *, notice: str | None = None
) -> None:
    """Write the page for `facts`, best first, and `metrics`, the content of `metrics.json`.

    A fact has `head`, `relation`, `tail`, `score`, `head_name`, `tail_name` and a list of `evidence`.
    Evidence has `text`, `score`, `document`, and `head_start`, `head_end`, `tail_start` and `tail_end`
    in code points of the text.
    """
    page = render(
        "report.html",
        facts=facts.head(TOP_FACTS).to_dicts(),
        metrics=metrics,
        notice=notice,
        cuts=CUTS,
        curve=curves_svg({metrics["system"]: Curve(**metrics["curve"])}),
        pieces=_pieces,
    )
    path.write_text(page, encoding="utf-8")


def _pieces(evidence: dict[str, Any]) -> list[tuple[str, str]]:
    """The sentence, cut where a name starts or ends, as (text, role)."""
    text = evidence["text"]
    head = evidence["head_start"], evidence["head_end"]
    tail = evidence["tail_start"], evidence["tail_end"]
    edges = sorted({0, *head, *tail, len(text)})
    return [(text[start:end], role_at(start, head, tail)) for start, end in pairwise(edges)]
