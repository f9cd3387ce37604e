"""Verdicts as trusted labels."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from factsift.core.arrays import Array
from factsift.core.records import Dataset
from factsift.reviewing.intake import take_in_sheets
from factsift.reviewing.store import VerdictStore
from factsift.reviewing.verdicts import KeyIndex, Verdict


def found_in(dataset: Dataset, given: Sequence[Verdict]) -> list[Verdict]:
    """The verdicts as the dataset spells their facts. It must have all their entities and relations."""
    key_index, found = KeyIndex(dataset.entities.ids if given else [], dataset.relations[1:]), []
    for verdict in given:
        if (own := key_index.find(verdict)) is None:
            problem = "has an entity or a relation that this run does not have"
            raise verdict.error(problem, "Correct the row, or remove it")
        found.append(own)
    return found


def apply_verdicts(dataset: Dataset, verdicts: Sequence[Verdict]) -> tuple[Dataset, list[Verdict]]:
    """The dataset with each yes among its facts and no no, and those verdicts. Some may not apply."""
    if not verdicts:
        return dataset, []
    key_index = KeyIndex(dataset.entities.ids, dataset.relations[1:])
    kept = [verdict for verdict in verdicts if verdict.verdict != "unsure"]
    usable = [found for verdict in kept if (found := key_index.find(verdict))]
    numbered = _numbered(dataset, usable)
    accepted, rejected = (numbered[numbered[:, 3] == truth, :3] for truth in (1, 0))
    is_known, is_rejected = _among(accepted, dataset.facts), _among(dataset.facts, rejected)

    tally = dataset.tally
    tally.count("verdicts learned from", len(usable))
    tally.count("new facts accepted as known", int(np.sum(~is_known)))
    tally.drop("known facts that were rejected", int(is_rejected.sum()))
    tally.drop("new facts that were rejected", len(rejected) - int(is_rejected.sum()))
    tally.drop("verdicts that are unsure", len(verdicts) - len(kept))
    tally.drop("remembered verdicts on entities or relations that are not here", len(kept) - len(usable))
    _, located = dataset.find_pairs(numbered)
    apart = [usable[at] for at in np.setdiff1d(np.arange(len(usable)), located)]
    places = [verdict.origin.place(verdict.line) for verdict in apart]
    tally.drop("verdicts on pairs that share no sentence", len(apart), examples=places)

    facts = np.concatenate([dataset.facts[~is_rejected], accepted[~is_known]])
    return replace(dataset, facts=facts, verdicts=numbered), kept


def read_rejections(run: Path) -> list[Verdict]:
    """The noes in a run's folder. Nothing is written there."""
    store = VerdictStore(run, read_only=True)
    take_in_sheets(store, lambda: None, "utf-8")
    return [verdict for verdict in store.verdicts() if verdict.verdict == "no"]


def with_rejections(dataset: Dataset, rejected: Sequence[Verdict]) -> Dataset:
    """The dataset with those of these verdicts that are about its entities and relations."""
    if not rejected:
        return dataset
    key_index = KeyIndex(dataset.entities.ids, dataset.relations[1:])
    usable = [found for verdict in rejected if (found := key_index.find(verdict))]
    dataset.tally.count("rejected facts that stay out", len(usable))
    return replace(dataset, verdicts=_numbered(dataset, usable))


def _numbered(dataset: Dataset, verdicts: Sequence[Verdict]) -> Array:
    entities = {id_: number for number, id_ in enumerate(dataset.entities.ids)}
    rows = [
        (entities[head], dataset.relations.index(relation), entities[tail], verdict.verdict == "yes")
        for verdict in verdicts
        for head, relation, tail in [verdict.fact]
    ]
    return np.array(rows, np.int32).reshape(-1, 4)


def _among(rows: Array, others: Array) -> Array:
    """Which of `rows` are also rows of `others`."""
    own, other = (pl.DataFrame(list(part.astype(np.int32).T)).to_struct() for part in (rows, others))
    return own.is_in(other.implode()).to_numpy()
