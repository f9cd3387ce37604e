"""Which pairs and relations are new facts, and which known facts are in doubt."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from factsift.core.arrays import BLOCK, Array, blocks, offsets_of, runs_of, sizes_of, take_parts
from factsift.core.errors import SettingsError
from factsift.core.records import Dataset, Scores
from factsift.evaluation.known_facts import cells_in
from factsift.kb.relations import describe_relations, mirror_facts

_LOWEST = np.finfo(np.float32).tiny  # a score of 0 means that the system does not output the fact
_PAIRS_AT_ONCE = 1 << 14
_CANDIDATE = np.dtype([("pair", "i8"), ("relation", "i4"), ("score", "f4"), ("is_mirror", "?")])


@dataclass(frozen=True)
class Listing:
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


def in_batches(dataset: Dataset, pairs: Array) -> Iterator[slice]:
    """Runs of these pairs whose bags fit in memory together. With no pairs, one empty run."""
    sizes = sizes_of(dataset.pairs.offsets, pairs)
    return runs_of(offsets_of(sizes), BLOCK) if len(pairs) else iter([slice(0)])


def rank_new_facts(dataset: Dataset, scores: Array, threshold: float, listing: Listing) -> Ranked:
    """`scores` is `(n_pairs, n_relations)`, NA first. Of equal scores, the earlier pair comes first.

    The dataset's facts are the known ones, and its tally counts what they push off the list. A fact that a
    verdict rejects is not listed either.
    """
    closed = _cells(dataset, np.concatenate([dataset.facts, _judged(dataset)]), scores.shape[1])
    mirrors = _cells(
        dataset, dataset.facts[:0] if listing.mirrors else mirror_facts(dataset.facts), scores.shape[1]
    )
    floor = _LOWEST if listing.top else max(np.float32(threshold), _LOWEST)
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
        if listing.top:
            kept = np.concatenate(found)
            if len(rivals := kept["score"][~kept["is_mirror"]]) > listing.top:
                floor = max(floor, np.partition(rivals, -listing.top)[-listing.top])
            found = [kept[kept["score"] >= floor]]

    listed = np.concatenate(found)
    dataset.tally.drop("mirrors of known facts", int(listed["is_mirror"].sum()))
    listed = listed[~listed["is_mirror"]]
    best = np.argsort(-listed["score"], kind="stable")[: listing.top]
    return Ranked(listed["pair"][best], listed["relation"][best], listed["score"][best])


def _judged(dataset: Dataset) -> Array:
    """The facts with a verdict. In a symmetric relation, a no holds for both directions."""
    judged = dataset.verdicts[:, :3]
    if not len(judged):
        return judged
    is_symmetric = np.array(
        [each.is_symmetric for each in describe_relations(dataset.relations, dataset.facts)]
    )
    return np.concatenate([judged, judged[(dataset.verdicts[:, 3] == 0) & is_symmetric[judged[:, 1]], ::-1]])


def _cells(dataset: Dataset, facts: Array, n_scored: int) -> Array:
    """The pair and relation of each of these facts whose relation is scored, by pair."""
    return dataset.locate(facts[facts[:, 1] < n_scored])


def rank_doubts(dataset: Dataset, scores: Scores) -> Ranked:
    """Every known fact whose pair shares a sentence, scored by its best sentence, lowest first.

    `scores` come from models that did not train on the pair. Their columns are the dataset's relations.
    """
    pairs, relations = dataset.labels.T
    support = np.empty(len(pairs), np.float32)
    for run in in_batches(dataset, pairs):
        rows, offsets = take_parts(dataset.pairs.offsets, pairs[run])
        of_rows = scores.support[rows, relations[run].repeat(np.diff(offsets))]
        support[run] = np.maximum.reduceat(of_rows, offsets[:-1])
    return Ranked(pairs, relations, support).take(np.argsort(support, kind="stable"))
