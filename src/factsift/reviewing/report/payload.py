"""A run's facts as the page's script takes them. `scripts/facts.js` unpacks this.

Each table is a list for each column, and entities, relations and sentences are listed once and known by
number. That keeps a long list small, and quick to parse.
"""

import json

import polars as pl

from factsift.reviewing.doubts import reasons_for_doubt
from factsift.reviewing.keys import entity_code, relation_code
from factsift.reviewing.report.labels import label_of, relation_labels
from factsift.reviewing.results import Results

_FIGURES = "score", "stated", "probability"
_REMARKS = "new_entity", "unit", "pronoun", "conflict", "conflict_name", "page", "is_unstated", "rival"
_OF_FACTS = *_FIGURES, "first_run", *_REMARKS
_OF_EVIDENCE = "start", "head_start", "head_end", "tail_start", "tail_end", "group", "page", "words"


def payload_json(results: Results) -> str:
    """The facts and then the doubts are one table."""
    doubts = results.doubts.hstack(reasons_for_doubt(results.doubts, results.facts))
    parts = [part for part in (results.facts, doubts) if len(part)] or [doubts]
    table = pl.concat([part.drop("evidence") for part in parts], how="diagonal_relaxed")
    if "conflict" in table.columns:
        names = [name and label_of(name) for name in results.names_of(table["conflict"])]
        table = table.with_columns(conflict_name=pl.Series(names, dtype=pl.String))
    sizes = pl.concat([part["evidence"].list.len() for part in parts])
    evidence = pl.concat(
        [part["evidence"].explode().struct.unnest() for part in parts], how="diagonal_relaxed"
    )
    entities = pl.concat(table.select(id=role, name=f"{role}_name") for role in ("head", "tail")).unique(
        "id", keep="first", maintain_order=True
    )
    labels = {name: label_of(name) for name in table["relation"].unique().sort()} | relation_labels(
        results.metrics
    )
    texts, documents = (evidence[name].unique(maintain_order=True) for name in ("text", "document"))
    payload = {
        "run": results.name,
        "runNumber": results.metrics.get("run_number", 1),
        "drawn": {name: results.metrics["review"][name] for name in ("facts", "doubts")},
        "nFacts": len(results.facts),
        "entities": {
            "id": entities["id"].to_list(),
            "name": list(map(label_of, entities["name"])),
            "code": list(map(entity_code, entities["id"])),
        },
        "relations": [{"id": id_, "name": name, "code": relation_code(id_)} for id_, name in labels.items()],
        "facts": {
            **{role: _places(table[role], entities["id"]) for role in ("head", "tail")},
            "relation": _places(table["relation"], pl.Series(list(labels), dtype=pl.String)),
            "evidence_end": sizes.cum_sum().to_list(),
            **_columns(
                table.with_columns(pl.col(f"^({'|'.join(_FIGURES)})$").cast(pl.Float64).round(3)), _OF_FACTS
            ),
        },
        "evidence": {
            "text": _places(evidence["text"], texts),
            "document": _places(evidence["document"], documents),
            **_columns(evidence, _OF_EVIDENCE),
        },
        "texts": texts.to_list(),
        "documents": documents.to_list(),
    }
    return json_for_page(payload)


def json_for_page(value: object) -> str:
    """With no "<" in it, nothing can end the script element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _places(values: pl.Series, among: pl.Series) -> list[int]:
    return values.replace_strict(among, pl.int_range(len(among), eager=True), return_dtype=pl.Int64).to_list()


def _columns(table: pl.DataFrame, names: tuple[str, ...]) -> dict[str, list[object]]:
    """Those that the table has, and has anything in."""
    return {own.name: own.to_list() for own in table if own.name in names and own.null_count() < len(own)}
