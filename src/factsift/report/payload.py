"""The facts as the page's script gets them. `scripts/data.js` unpacks them.

Entities, relations and sentences are listed once and known by number, which keeps a long list small.
"""

import json
from collections.abc import Mapping
from typing import Any

import polars as pl

from factsift.review.keys import entity_code, relation_code


def payload_json(
    facts: pl.DataFrame, doubts: pl.DataFrame, review: dict[str, Any], verdicts: Mapping[str, str]
) -> str:
    entities: dict[tuple[str, str], int] = {}
    relations: dict[str, int] = {}
    sentences: dict[tuple[str, str], int] = {}

    def packed_evidence(evidence: dict[str, Any]) -> list[Any]:
        words = [
            [word["start"], word["end"], round(word["weight"], 3)] for word in evidence.get("words") or []
        ]
        return [
            _number(sentences, (evidence["text"], evidence["document"])),
            round(evidence["score"], 3),
            *(evidence[f"{role}_{edge}"] for role in ("head", "tail") for edge in ("start", "end")),
            *words,
        ]

    def packed(fact: dict[str, Any]) -> list[Any]:
        return [
            _number(entities, (fact["head"], fact["head_name"])),
            _number(relations, fact["relation"]),
            _number(entities, (fact["tail"], fact["tail_name"])),
            round(fact["score"], 3),
            [packed_evidence(evidence) for evidence in fact["evidence"]],
            *(fact.get(name) for name in ("new_entity", "probability")),
        ]

    payload = {
        "facts": [packed(fact) for fact in facts.iter_rows(named=True)],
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
