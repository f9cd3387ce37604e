"""Which candidates are new facts, best first."""

from dataclasses import dataclass

import numpy as np

from factsift.errors import SettingsError
from factsift.kb.mirrors import mirror_facts
from factsift.records import Array, Dataset, Tally


@dataclass(frozen=True)
class Selection:
    """How much of the ranking to list."""

    top: int | None = None  # the best so many. Without it, those that reach the model's threshold
    mirrors: bool = False  # whether to list the mere mirrors of known facts too

    def __post_init__(self) -> None:
        if self.top is not None and self.top < 1:
            raise SettingsError(f"top must be 1 or more, not {self.top}.")


def rank_new_facts(
    dataset: Dataset,
    scores: Array,
    relations: list[str],
    threshold: float,
    selection: Selection,
    tally: Tally,
) -> tuple[Array, Array]:
    """The pair and the relation of each new fact. `scores` is `(n_pairs, n_relations)`, NA first.

    The dataset's facts are the known ones. Of equal scores, the earlier pair comes first.
    """
    known, mirrors = (
        _cells(dataset, facts, relations) for facts in (dataset.facts, mirror_facts(dataset.facts))
    )
    open_scores = scores.copy()
    open_scores[:, 0] = -1
    flat = open_scores.reshape(-1)
    flat[known] = -1
    if not selection.mirrors:
        flat[mirrors] = -1
    if selection.top is None:
        floor = np.float32(threshold)
    else:
        floor = (
            np.partition(flat, -selection.top)[-selection.top] if selection.top < len(flat) else np.float32(0)
        )
    floor = max(
        floor, np.finfo(np.float32).tiny
    )  # a score of 0 means that the system does not output the fact
    if not selection.mirrors:
        tally.drop("mirrors of known facts", np.count_nonzero(scores.reshape(-1)[mirrors] >= floor))
    cells = np.flatnonzero(flat >= floor)
    cells = cells[np.argsort(-flat[cells], kind="stable")[: selection.top]]
    return np.divmod(cells, len(relations))


def _cells(dataset: Dataset, facts: Array, relations: list[str]) -> Array:
    """Where these facts lie in the flattened scores."""
    pairs, own_relations = dataset.locate(facts).T
    columns = dataset.relation_numbers(relations)[own_relations]
    return (pairs * len(relations) + columns)[columns > 0]
