"""The page about a run: `report.html` is one file to read, and the review page takes verdicts."""

import base64
import hashlib
import re
from pathlib import Path
from typing import Any

from factsift.evaluation.ranking import CUTS, Curve
from factsift.reviewing.estimation import FEWEST_ANSWERS
from factsift.reviewing.metrics import ReviewFigures
from factsift.reviewing.report import labels
from factsift.reviewing.report.curves import curves_svg, small_curve_svg
from factsift.reviewing.report.payload import json_for_page, payload_json
from factsift.reviewing.report.rendering import render, source_of
from factsift.reviewing.results import Results
from factsift.reviewing.store import VerdictStore

# In the order in which they need each other.
_SCRIPTS = (
    *("elements", "server", "facts", "verdicts", "search", "navigation", "sentences", "correction"),
    *("cards", "downloads", "list", "views", "deck", "estimate", "main"),
)
_MODULE_SYNTAX = re.compile(r"^import [^;]*;\n|^export ", re.MULTILINE)


def write_report(path: Path, results: Results, store: VerdictStore) -> None:
    """It shows the verdicts on its own facts as they are now."""
    keys = (*results.fact_keys, *results.doubt_keys) if store.current else ()
    verdicts = [[key, {"verdict": store.current[key].verdict}] for key in keys if key in store.current]
    page = _page(results, is_live=False, payload=payload_json(results), verdicts=json_for_page(verdicts))
    path.write_text(page, encoding="utf-8")


def review_page(results: Results, filled_name: str | None) -> str:
    """`filled_name` is that of the user's sheet once it is filled in, if there is such a sheet."""
    return _page(results, is_live=True, filled_name=filled_name)


def estimate_html(figures: ReviewFigures, results: Results, *, is_live: bool = True) -> dict[str, str]:
    """What the verdicts show about the facts and about the doubts."""
    values = {"figures": figures, "metrics": results.metrics, "is_live": is_live, "fewest": FEWEST_ANSWERS}
    return {kind: render("estimate.html", kind=kind, **values) for kind in ("facts", "doubts")}


def _page(results: Results, *, is_live: bool, **values: Any) -> str:
    metrics, facts = results.metrics, results.facts
    # One script, so that the report is one file.
    script = _MODULE_SYNTAX.sub("", source_of(*(f"scripts/{name}.js" for name in _SCRIPTS)))
    number = metrics.get("run_number", 1)
    return render(
        "report.html",
        metrics=metrics,
        is_live=is_live,
        run_number=number,
        n_fresh=(facts["first_run"] == number).sum() if "first_run" in facts.columns else len(facts),
        n_checked=facts["stated"].count() if "stated" in facts.columns else 0,
        estimates=estimate_html(ReviewFigures() if is_live else metrics, results, is_live=is_live),
        labels=labels,
        cuts=CUTS,
        curve=curves_svg({metrics["system"]: Curve(**metrics["curve"])}),
        small_curves=[small_curve_svg(Curve(**row["curve"])) for row in metrics["relations"]],
        script=script,
        # The browser runs this script and no other, whatever a name or a sentence may hold.
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )
