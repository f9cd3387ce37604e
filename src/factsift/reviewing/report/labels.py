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


def standing_of(row: RelationFigures, has_checker: bool) -> tuple[str, str]:
    """How a relation does, and what would help it."""
    auc, is_checked = row["auc"] or 0, bool(row.get("wordings"))
    if not row["matched"]:
        standing = "None of its known facts is in the text."
    elif row["too_few"]:
        standing = f"The text has only {row['matched']} of its known facts, too few to learn it well."
    else:
        well = "well" if auc >= _GOOD else "fairly well" if auc >= _FAIR else "poorly"
        standing = f"Its known facts are found {well}."
    if has_checker and not is_checked:
        return (
            f"{standing} Its facts are unchecked.",
            "Write a sentence for it in a copy of schema.csv, and give that as --schema.",
        )
    if row["too_few"] and row["facts"] >= FEW_FACTS:
        return standing, "Add text about these entities, or list how it spells their names with --entities."
    if row["too_few"]:
        return (
            standing,
            f"Add or accept {FEW_FACTS - row['matched']} more facts that the text states, and train again.",
        )
    if auc < _GOOD:
        return standing, "Accept its true facts, reject the known ones that look wrong, and train again."
    return standing, "More text is what would find more."


@cache
def _plain_names() -> dict[str, dict[str, str]]:
    return tomllib.loads(source_of("plain_names.toml"))
