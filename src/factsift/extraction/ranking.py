"""Which candidates are new facts, best first."""

from dataclasses import dataclass

import numpy as np

from factsift.errors import SettingsError
from factsift.kb.mirrors import mirror_facts
from factsift.kb.triangles import triangle_weights
from factsift.records import Array, Dataset

_LOWEST = np.finfo(np.float32).tiny  # a score of 0 means that the system does not output the fact


@dataclass(frozen=True)
class Selection:
    """How much of the ranking to list."""

    top: int | None = None  # the best so many. Without it, those that reach the model's threshold
    mirrors: bool = False  # whether to list the mere mirrors of known facts too

    def __post_init__(self) -> None:
        if self.top is not None and self.top < 1:
            raise SettingsError(f"top must be 1 or more, not {self.top}.")


@dataclass(frozen=True)
class Ranked:
    """New facts, best first."""

    pairs: Array
    relations: Array
    scores: Array


def rank_new_facts(
    dataset: Dataset, scores: Array, relations: list[str], threshold: float, selection: Selection
) -> Ranked:
    """`scores` is `(n_pairs, n_relations)`, NA first. Of equal scores, the earlier pair comes first.

    The dataset's facts are the known ones, and its tally counts what they push off the list.
    """
    weighted = _weigh_by_known_facts(dataset, scores, relations)
    is_open = np.ones(scores.shape, bool)
    is_open[:, 0] = False
    is_open[_cells(dataset, dataset.facts, relations)] = False
    is_mirror = np.zeros(scores.shape, bool)
    is_mirror[_cells(dataset, mirror_facts(dataset.facts), relations)] = not selection.mirrors

    floor = np.float32(threshold)
    if selection.top is not None:
        rivals = weighted[is_open & ~is_mirror]
        floor = (
            np.partition(rivals, -selection.top)[-selection.top] if selection.top < len(rivals) else _LOWEST
        )
    floor = max(floor, _LOWEST)
    listed = is_open & (weighted >= floor)
    dataset.tally.drop("mirrors of known facts", int(np.sum(listed & is_mirror)))
    dataset.tally.drop(
        "candidates that do not fit the known facts", int(np.sum(is_open & ~listed & (scores >= floor)))
    )

    pairs, columns = np.nonzero(listed & ~is_mirror)
    best = np.argsort(-weighted[pairs, columns], kind="stable")[: selection.top]
    return Ranked(pairs[best], columns[best], weighted[pairs[best], columns[best]])


def _weigh_by_known_facts(dataset: Dataset, scores: Array, relations: list[str]) -> Array:
    weighted, columns = scores.copy(), dataset.relation_numbers(relations)[dataset.facts[:, 1]]
    for column in np.unique(columns[columns > 0]):
        weighted[:, column] *= triangle_weights(
            dataset.facts[columns == column], dataset.pairs.head, dataset.pairs.tail
        )
    return weighted


def _cells(dataset: Dataset, facts: Array, relations: list[str]) -> tuple[Array, Array]:
    """Where these facts lie among the scores. A relation that is not scored lands on NA."""
    pairs, own_relations = dataset.locate(facts).T
    return pairs, dataset.relation_numbers(relations)[own_relations]
