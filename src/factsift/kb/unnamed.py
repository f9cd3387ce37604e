"""The ids that no table of names lists: which are one entity, and which have a name in them."""

import re
from urllib.parse import unquote

import polars as pl

from factsift.core.records import Entities, plain_spelling
from factsift.kb.entities import EntityIndex

_TITLED = re.compile(
    r"<([^<>:]+)>|<?https?://(?:(?:\w+\.)?dbpedia\.org/resource|yago-knowledge\.org/resource"
    r"|[\w.-]+\.wikipedia\.org/wiki)/([^<>]+)>?"
)
# Letter case tells "US" from "us", the genes TP53 and Tp53 apart, and the parts of an address.
_LIKE_A_NAME = r"^([^/:<]+[ _][^/:<]+|\p{L}{5,})$"


def same_entities(
    facts: pl.DataFrame, index: EntityIndex, known: Entities | None, *, by_name: bool
) -> dict[str, str]:
    """For an id that is another spelling of a commoner one, that one. The ids that a model has `known` stay.

    With `by_name`, an id that is the name of just one listed entity stands for it, as it does when one source
    has ids and another has names.
    """
    cells = pl.concat([facts["head"], facts["tail"]]).to_frame("id").group_by("id", maintain_order=True)
    ids = cells.len().sort("len", descending=True, maintain_order=True).select("id")
    same = _by_name(ids["id"].to_list(), index) if by_name else {}
    key = pl.col("id").str.to_lowercase().str.replace_all("_", " ", literal=True)
    alike = ids.filter(pl.col("id").str.contains(_LIKE_A_NAME)).filter(key.is_duplicated())["id"].to_list()
    of_model = set(known.ids) if known and (same or alike) else set()
    first: dict[str, str] = {}
    for id_ in sorted(alike, key=lambda id_: id_ not in of_model):
        if id_ not in same and not index.is_named(id_):
            same[id_] = first.setdefault(plain_spelling(id_), id_)
    return {id_: usual for id_, usual in same.items() if id_ != usual and id_ not in of_model}


def _by_name(ids: list[str], index: EntityIndex) -> dict[str, str]:
    wanted = {plain_spelling(id_) for id_ in ids if id_ and not index.is_named(id_)}
    owners: dict[str, set[str]] = {}
    for owner, names in zip(index.ids, index.names, strict=True) if wanted else ():
        for name in wanted.intersection(map(plain_spelling, names)):
            owners.setdefault(name, set()).add(owner)
    found = ((id_, owners.get(plain_spelling(id_), set())) for id_ in ids if not index.is_named(id_))
    return {id_: min(own) for id_, own in found if len(own) == 1}


def name_the_rest(facts: pl.DataFrame, index: EntityIndex) -> None:
    """By the names beside the ids, as our own lists have them, or by the title in an encyclopedia's id."""
    beside: dict[str, str] = {}
    for side in ("tail", "head"):
        if f"{side}_name" in facts.columns:
            beside |= facts.filter(pl.col(f"{side}_name") != "").select(side, f"{side}_name").iter_rows()
    for id_, names in zip(index.ids, index.names, strict=True):
        if not names and (name := beside.get(id_) or _title_in(id_)) and name != id_:
            names += [name, id_] if " " in id_ else [name]


def _title_in(id_: str) -> str | None:
    found = _TITLED.fullmatch(id_)
    return found and unquote(found[1] or found[2]).replace("_", " ")
