"""How relations are spelt, and which of them to learn."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from unicodedata import normalize

from factsift.errors import SettingsError, unknown_name
from factsift.formats.rdf import local_name
from factsift.records import plain_spelling

Wanted = str | Iterable[str] | None
"""The relations to learn. None stands for all."""


def one_spelling(counts: Counter[str]) -> dict[str, str]:
    """Relations or types that differ only in letter case, spacing or Unicode form all take the commonest."""
    chosen: dict[str, str] = {}
    ranked = sorted(counts, key=lambda name: (-counts[name], not name.islower(), " " in name, name))
    return {name: chosen.setdefault(plain_spelling(normalize("NFKC", name)), name) for name in ranked}


def pick_relations(wanted: Wanted, titles: Mapping[str, Sequence[str]]) -> set[str] | None:
    """The keys of `titles` that are wanted, by their own name or by a title. Commas part several."""
    if wanted is None:
        return None
    meanings: dict[str, set[str]] = {}
    for relation, others in titles.items():
        for title in (relation, *others):
            meanings.setdefault(plain_spelling(title), set()).add(relation)
    picked: set[str] = set()
    for entry in [wanted] if isinstance(wanted, str) else wanted:
        for name in [entry] if plain_spelling(entry) in meanings else filter(str.strip, entry.split(",")):
            name = name.strip().strip("<>")
            short = local_name(name) if "/" not in name else name  # `wdt:P19` is P19
            if not (found := meanings.get(plain_spelling(name)) or meanings.get(plain_spelling(short))):
                valid = sorted(
                    {title for relation, others in titles.items() for title in others or [relation]}
                )
                raise unknown_name("relation", name, valid)
            picked |= {name} if titles.get(name) else found
    if not picked:
        raise SettingsError("--relations names no relation. Name one or more, or leave it out.")
    return picked
