"""Candidates that exclude one another, or say the same."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from factsift.core.arrays import Array, joined_keys
from factsift.core.records import Dataset, Relation
from factsift.facts.candidates import Ranked, triples_of
from factsift.facts.check import Check
from factsift.facts.patterns import reversed_wording
from factsift.facts.questions import odds_of_rows
from factsift.kb.schema import plain_type
from factsift.kb.values import vaguer_facts

_MARGIN = 2.0  # in log-odds, by which another relation must win: one sentence may state two
_SELDOM = 0.05  # of the rarer relation's known pairs


def has_right_types(dataset: Dataset, relations: Sequence[Relation], facts: Ranked) -> Array:
    """An entity with no type fits any, and a type that no entity has rules nothing out."""
    fits = np.ones(len(facts), bool)
    if not any(relation.head_type or relation.tail_type for relation in relations):
        return fits
    names, types = np.unique(["", *map(cache(plain_type), dataset.entities.types)], return_inverse=True)
    types[1:][dataset.entities.of_kind("value")] = 0  # 1901 may be a date or a number
    numbers = {name: number for number, name in enumerate(names.tolist())}
    for side, entities in (("head_type", dataset.pairs.head), ("tail_type", dataset.pairs.tail)):
        wanted = np.array([numbers.get(plain_type(getattr(own, side)), 0) for own in relations])
        found = types[1:][entities[facts.pairs]]
        fits &= (found == 0) | (wanted[facts.relations] == 0) | (found == wanted[facts.relations])
    return fits


def is_first_direction(dataset: Dataset, relations: Sequence[Relation], facts: Ranked) -> Array:
    """False for a symmetric fact that an earlier one states the other way round."""
    head, tail = dataset.pairs.head[facts.pairs], dataset.pairs.tail[facts.pairs]
    is_symmetric = np.array([relation.is_symmetric for relation in relations])[facts.relations]
    keys = {"pair": joined_keys(np.minimum(head, tail), np.maximum(head, tail)), "relation": facts.relations}
    return ~is_symmetric | pl.DataFrame(keys).to_struct().is_first_distinct().to_numpy()


def without_vaguer(dataset: Dataset, facts: Ranked) -> Ranked:
    """A birth on 3 May 1901 takes the place of the birth in 1901."""
    if not dataset.entities.value_types:
        return facts
    own = triples_of(dataset, facts)
    implied = set(map(tuple, vaguer_facts(dataset.entities, own).tolist()))
    is_vaguer = np.array([tuple(fact) in implied for fact in own.tolist()], bool)
    dataset.tally.drop("candidates that a more precise one implies", int(is_vaguer.sum()))
    return facts.take(~is_vaguer)


def loses_to_a_rival(check: Check, facts: Ranked) -> Array:
    """Whether a fact's own sentence rather states another of these facts, or a known one.

    Rivals are about the same two entities, in relations and directions that known facts seldom join.
    """
    dataset = check.dataset
    own = _table(triples_of(dataset, facts))
    known = _table(dataset.facts[dataset.facts[:, 1] < len(check.relations)])
    sizes = np.bincount(known["relation"], minlength=len(check.relations))
    together = _meetings(known, known).group_by("relation", "rival", "is_reversed").len()
    joined = {key[:3] for key in together.iter_rows() if key[3] > _SELDOM * min(sizes[key[0]], sizes[key[1]])}
    meetings = _meetings(own.with_row_index(), pl.concat([own, known])).filter(
        pl.col("is_reversed") | (pl.col("relation") != pl.col("rival"))
    )
    contests = [
        (place, rival, is_reversed)
        for place, relation, rival, is_reversed in meetings.select(
            "index", "relation", "rival", "is_reversed"
        ).iter_rows()
        if (relation, rival, is_reversed) not in joined
        and check.is_worded[rival]
        and not (is_reversed and check.relations[rival].name in check.relations[relation].inverses)
    ]
    places, rivals, _ = np.array(contests, int).reshape(-1, 3).T
    wordings = [
        [reversed_wording(own) if is_reversed else own for own in check.relations[rival].wordings]
        for _, rival, is_reversed in contests
    ]
    lead = odds_of_rows(check.answers, dataset, facts.rows[places], wordings) - facts.odds[places]
    loses = np.zeros(len(facts), bool)
    loses[places[lead > np.where(rivals == facts.relations[places], 0, _MARGIN)]] = True
    return loses


def _table(facts: Array) -> pl.DataFrame:
    return pl.DataFrame(facts.astype(np.int32), ["head", "relation", "tail"], orient="row")


def _meetings(facts: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Each fact with each other one about its two entities."""
    both_ways = pl.concat(
        [
            others.select("head", "tail", rival="relation", is_reversed=False),
            others.select(head="tail", tail="head", rival="relation", is_reversed=True),
        ]
    )
    return facts.join(both_ways, on=["head", "tail"], maintain_order="left_right")
