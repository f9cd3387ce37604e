"""`report.html`: the new facts with their evidence, and how far to trust them, in one file.

Its script unpacks the payload in `scripts/data.js`. Entities, relations and sentences are listed once and
known by number, which keeps a long list small.
"""

import base64
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

import polars as pl

from factsift.evaluation.ranking import CUTS, Curve
from factsift.formats.passages import as_passages
from factsift.reviewing.keys import entity_code, relation_code
from factsift.reviewing.metrics import RunMetrics
from factsift.reviewing.report.curves import curves_svg, small_curve_svg
from factsift.reviewing.report.rendering import render, source_of
from factsift.reviewing.sampling import Draw

# In the order in which they need each other.
_SCRIPTS = "data", "verdicts", "sheet", "cards", "list", "deck", "main"


def write_report(
    path: Path,
    facts: pl.DataFrame,
    doubts: pl.DataFrame,
    metrics: RunMetrics,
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


class Payload(TypedDict):
    facts: list[list[object]]
    doubts: list[list[object]]
    entities: list[list[str]]  # id, name, code
    relations: list[list[str]]
    sentences: list[tuple[str, str]]  # text, document
    review: Draw
    verdicts: dict[str, str]


def payload_json(facts: pl.DataFrame, doubts: pl.DataFrame, review: Draw, verdicts: Mapping[str, str]) -> str:
    entities: dict[tuple[str, str], int] = {}
    relations: dict[str, int] = {}
    sentences: dict[tuple[str, str], int] = {}

    def packed_evidence(evidence: dict[str, Any]) -> list[object]:
        words = [
            [word["start"], word["end"], round(word["weight"], 3)] for word in evidence.get("words") or []
        ]
        return [
            _number(sentences, (evidence["text"], evidence["document"])),
            round(evidence["score"], 3),
            *(evidence[f"{role}_{edge}"] for role in ("head", "tail") for edge in ("start", "end")),
            *words,
        ]

    def packed(fact: dict[str, Any]) -> list[object]:
        return [
            _number(entities, (fact["head"], fact["head_name"])),
            _number(relations, fact["relation"]),
            _number(entities, (fact["tail"], fact["tail_name"])),
            round(fact["score"], 3),
            [packed_evidence(evidence) for evidence in fact["evidence"]],
            *(fact.get(name) for name in ("new_entity", "probability")),
        ]

    payload: Payload = {
        "facts": [packed(fact) for fact in as_passages(facts).iter_rows(named=True)],
        "doubts": [packed(fact) for fact in doubts.iter_rows(named=True)],
        "entities": [[id_, name, entity_code(id_)] for id_, name in entities],
        "relations": [[name, name, relation_code(name)] for name in relations],
        "sentences": list(sentences),
        "review": review,
        "verdicts": dict(verdicts),
    }
    # With no "<" in it, nothing can end the script element that holds it.
    return json.dumps(payload, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _number(numbers: dict[Any, int], item: object) -> int:
    return numbers.setdefault(item, len(numbers))
