"""Which candidates are new facts, best first."""

from dataclasses import dataclass

import numpy as np

from factsift.arrays import Array, blocks
from factsift.errors import SettingsError
from factsift.extraction.figures import cells_in
from factsift.kb.mirrors import inverse_relations, mirror_facts
from factsift.records import Dataset

_LOWEST = np.finfo(np.float32).tiny  # a score of 0 means that the system does not output the fact
_PAIRS_AT_ONCE = 1 << 14
_CANDIDATE = np.dtype([("pair", "i8"), ("relation", "i4"), ("score", "f4"), ("is_mirror", "?")])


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

    def take(self, places: Array | slice) -> Ranked:
        return Ranked(self.pairs[places], self.relations[places], self.scores[places])


def rank_new_facts(
    dataset: Dataset, scores: Array, relations: list[str], threshold: float, selection: Selection
) -> Ranked:
    """`scores` is `(n_pairs, n_relations)`, NA first. Of equal scores, the earlier pair comes first.

    The dataset's facts are the known ones, and its tally counts what they push off the list. A fact that a
    verdict rejects is not listed either.
    """
    closed = _cells(dataset, np.concatenate([dataset.facts, _judged(dataset)]), relations)
    mirrors = _cells(
        dataset, dataset.facts[:0] if selection.mirrors else mirror_facts(dataset.facts), relations
    )
    floor = _LOWEST if selection.top else max(np.float32(threshold), _LOWEST)
    found = [np.empty(0, _CANDIDATE)]
    for block in blocks(len(scores), _PAIRS_AT_ONCE):
        is_open, is_mirror = scores[block] >= floor, np.zeros(scores[block].shape, bool)
        is_open[:, 0] = is_open[cells_in(closed, block)] = False
        is_mirror[cells_in(mirrors, block)] = True
        pairs, columns = np.nonzero(is_open)
        new = np.empty(len(pairs), _CANDIDATE)
        new["pair"], new["relation"], new["is_mirror"] = block.start + pairs, columns, is_mirror[is_open]
        new["score"] = scores[block][is_open]
        found.append(new)
        if selection.top:
            kept = np.concatenate(found)
            if len(rivals := kept["score"][~kept["is_mirror"]]) > selection.top:
                floor = max(floor, np.partition(rivals, -selection.top)[-selection.top])
            found = [kept[kept["score"] >= floor]]

    listed = np.concatenate(found)
    dataset.tally.drop("mirrors of known facts", int(listed["is_mirror"].sum()))
    listed = listed[~listed["is_mirror"]]
    best = np.argsort(-listed["score"], kind="stable")[: selection.top]
    return Ranked(listed["pair"][best], listed["relation"][best], listed["score"][best])


def _judged(dataset: Dataset) -> Array:
    """The facts with a verdict. In a symmetric relation, a no holds for both directions."""
    judged = dataset.verdicts[:, :3]
    if not len(judged):
        return judged
    relation, inverse = inverse_relations(dataset.facts).T
    both_ways = (dataset.verdicts[:, 3] == 0) & np.isin(judged[:, 1], relation[relation == inverse])
    return np.concatenate([judged, judged[both_ways, ::-1]])


def _cells(dataset: Dataset, facts: Array, relations: list[str]) -> Array:
    """The pair and column of each of these facts, by pair. A relation that is not scored lands on NA."""
    if not len(facts):
        return np.empty((0, 2), np.int64)
    pairs, own_relations = dataset.locate(facts).T
    return np.column_stack([pairs, dataset.relation_numbers(relations)[own_relations]])
