"""Plain words for what a run records under addresses and internal names."""

import re
import tomllib
from functools import cache
from urllib.parse import unquote

from factsift.dataset.statistics import FEW_FACTS
from factsift.formats.rdf import local_name
from factsift.reviewing.metrics import RelationFigures, RunMetrics
from factsift.reviewing.report.rendering import source_of

_IRI = re.compile(r"(?:https?://|urn:)\S+")
_GOOD, _FAIR = 0.6, 0.3  # AUC


def label_of(name: str) -> str:
    """An IRI that has no label goes by its last part."""
    return unquote(local_name(name)).replace("_", " ") if _IRI.fullmatch(name) else name


def relation_label(row: RelationFigures) -> str:
    if not _IRI.fullmatch(name := row["relation"]):
        return name
    return row.get("label") or re.sub(
        r"(?<=[a-z])[A-Z](?=[a-z])", lambda capital: f" {capital[0].lower()}", label_of(name)
    )


def relation_labels(metrics: RunMetrics) -> dict[str, str]:
    return {row["relation"]: relation_label(row) for row in metrics["relations"]}


def without_iris(text: str) -> str:
    return _IRI.sub(lambda iri: label_of(iri[0]), text)


def plain_name(section: str, name: str) -> str:
    """Of a count or a setting."""
    return _plain_names()[section].get(name, name[:1].upper() + name[1:].replace("_", " "))


def plain_value(value: object) -> str:
    if value is None or isinstance(value, bool):
        return {None: "automatic", True: "yes", False: "no"}[value]
    return f"{value:,}" if isinstance(value, int) else str(value)


def standing_of(row: RelationFigures, has_checker: bool) -> str:
    """How a relation does."""
    auc, taught = row["auc"] or 0, row.get("taught")
    well = "well" if auc >= _GOOD else "fairly well" if auc >= _FAIR else "poorly"
    parts = [
        f"The text has {f'only {row["matched"]}' if row['matched'] else 'none'} of its known facts."
        if row["too_few"]
        else f"Its known facts are found {well}.",
        taught and f"The checker found {taught:,} more to learn from.",
        has_checker and not row.get("wordings") and "Its facts are unchecked.",
    ]
    return " ".join(part for part in parts if isinstance(part, str))


def remedy_for(row: RelationFigures) -> str:
    """What would help it most."""
    if help_ := row.get("would_help"):
        need = help_
    elif row["too_few"]:
        need = "names" if row["facts"] >= FEW_FACTS else "facts"
    else:
        need = "cleaning" if (row["auc"] or 0) < _GOOD else "text"
    return _plain_names()["remedies"][need]


@cache
def _plain_names() -> dict[str, dict[str, str]]:
    return tomllib.loads(source_of("plain_names.toml"))
