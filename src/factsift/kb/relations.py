"""Relations: how they are spelt, which to learn, and which imply another when read backwards."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from unicodedata import normalize

import numpy as np
import polars as pl

from factsift.core.arrays import Array
from factsift.core.errors import SettingsError, unknown_name
from factsift.core.records import Dataset, Relation, plain_spelling
from factsift.formats.rdf import local_name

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


MIN_SUPPORT = 3
# Well below 1, since a knowledge base that is half filled shows half of a true implication.
ONE_WAY_SHARE, BOTH_WAYS_SHARE, SYMMETRIC_SHARE = 0.5, 0.4, 0.3
MIN_SHARE_RATIO = 0.7


def inverse_relations(facts: Array) -> Array:
    """`(n, 2)`: a relation, and one that it implies with head and tail swapped.

    True inverses come in both orders, and a symmetric relation is its own. `capital_of` implies `contains`,
    and not the other way round.

    They need `MIN_SUPPORT` pairs of entities. The share of the relation's facts whose reverse is in the
    other must reach `ONE_WAY_SHARE`, or `BOTH_WAYS_SHARE` for both, or `SYMMETRIC_SHARE` if they are one.
    It must also reach `MIN_SHARE_RATIO` times the other's share, or the other is only a special case.
    """
    table = table_of(facts).filter(pl.col("head") != pl.col("tail"))
    reverse = table.select(head="tail", inverse="relation", tail="head")
    support = table.join(reverse, on=["head", "tail"]).group_by("relation", "inverse").len()
    relation, inverse, n_facts = support.sort("relation", "inverse").to_numpy().T
    sizes = np.bincount(facts[:, 1])
    share, share_back = n_facts / sizes[relation], n_facts / sizes[inverse]
    # Each pair of entities gives a symmetric relation two facts.
    supported = n_facts >= MIN_SUPPORT * np.where(relation == inverse, 2, 1)
    both_ways = np.minimum(share, share_back) >= np.where(
        relation == inverse, SYMMETRIC_SHARE, BOTH_WAYS_SHARE
    )
    implied = ((share >= ONE_WAY_SHARE) | both_ways) & (share >= MIN_SHARE_RATIO * share_back)
    return np.column_stack([relation, inverse])[supported & implied]


def relations_of(dataset: Dataset) -> list[Relation]:
    """A record for each relation, with the inverses that the known facts show."""
    names, facts = dataset.relations, dataset.facts
    implied = inverse_relations(facts).tolist() if len(facts) else []
    return [
        Relation(
            name,
            label=dataset.relation_labels.get(name, ""),
            tail_type=dataset.entities.value_types.get(name, ""),
            inverses=tuple(names[inverse] for own, inverse in implied if own == number),
        )
        for number, name in enumerate(names)
    ]


def mirror_facts(facts: Array) -> Array:
    """`(m, 3)` int32, sorted: the mirror of each known fact, unless the mirror is itself known."""
    if not len(facts):
        return facts
    table = table_of(facts)
    inverses = pl.DataFrame(inverse_relations(facts).astype(np.int32), ["relation", "inverse"], orient="row")
    mirrors = table.join(inverses, on="relation").select(head="tail", relation="inverse", tail="head")
    return mirrors.join(table, on=table.columns, how="anti").unique().sort(table.columns).to_numpy(order="c")


def table_of(facts: Array) -> pl.DataFrame:
    return pl.DataFrame(facts.astype(np.int32), ["head", "relation", "tail"], orient="row")
