"""`report.html`: the new facts with their evidence, and how far to trust them, in one file."""

import base64
import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from factsift.evaluation.ranking import CUTS, Curve
from factsift.report.curves import curves_svg, small_curve_svg
from factsift.report.payload import payload_json
from factsift.report.rendering import render, source_of

# In the order in which they need each other.
_SCRIPTS = "data", "verdicts", "sheet", "cards", "list", "deck", "main"


def write_report(
    path: Path,
    facts: pl.DataFrame,
    doubts: pl.DataFrame,
    metrics: dict[str, Any],
    verdicts: Mapping[str, str] | None = None,
) -> None:
    """Write the page for a run. `metrics` is the content of `metrics.json`, and `verdicts` go by key."""
    script = source_of(*(f"scripts/{name}.js" for name in _SCRIPTS))
    page = render(
        "report.html",
        metrics=metrics,
        cuts=CUTS,
        curve=curves_svg({metrics["system"]: Curve(**metrics["curve"])}),
        small_curves=[small_curve_svg(Curve(**row["curve"])) for row in metrics["relations"]],
        payload=payload_json(facts, doubts, metrics["review"], verdicts or {}),
        script=script,
        # The browser runs this script and no other, whatever a name or a sentence may hold.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.write_text(page, encoding="utf-8")
