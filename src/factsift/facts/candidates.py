"""Which pairs and relations are new facts, and which known facts are in doubt."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from factsift.core.arrays import BLOCK, Array, blocks, offsets_of, places_in, runs_of, sizes_of, take_parts
from factsift.core.errors import SettingsError
from factsift.core.records import Dataset
from factsift.evaluation.known_facts import cells_in
from factsift.kb.relations import mirror_facts, relations_of
from factsift.kb.values import ValueFilter, agreeing_facts

_LOWEST = np.finfo(np.float32).tiny  # a score of 0 means that the system does not output the fact
_PAIRS_AT_ONCE = 1 << 14
_CANDIDATE = np.dtype([("pair", "i8"), ("relation", "i4"), ("score", "f4"), ("is_mirror", "?")])


@dataclass(frozen=True)
class Listing:
    """How much of the ranking to list."""

    top: int | None = None  # the best so many. Without it, those that the text states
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
    odds: Array  # float32: the checker's log-odds that the evidence states the fact. NaN if unchecked
    rows: Array  # the row that it judged, or -1

    @classmethod
    def unchecked(cls, pairs: Array, relations: Array, scores: Array) -> Ranked:
        return cls(pairs, relations, scores, np.full(len(pairs), np.nan, np.float32), np.full(len(pairs), -1))

    @classmethod
    def joined(cls, *parts: Ranked) -> Ranked:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __len__(self) -> int:
        return len(self.pairs)

    def take(self, places: Array | slice) -> Ranked:
        return Ranked(*(column[places] for column in vars(self).values()))


def in_batches(dataset: Dataset, pairs: Array) -> Iterator[slice]:
    """Runs of these pairs whose bags fit in memory together. With no pairs, one empty run."""
    sizes = sizes_of(dataset.pairs.offsets, pairs)
    return runs_of(offsets_of(sizes), BLOCK) if len(pairs) else iter([slice(0)])


def best_rows(dataset: Dataset, support: Array, facts: Ranked, limit: int) -> Array:
    """`(n_facts, limit)`: the rows that support each fact most, best first, and then -1."""
    best = np.full((len(facts), limit), -1)
    for run in in_batches(dataset, facts.pairs):
        rows, offsets = take_parts(dataset.pairs.offsets, facts.pairs[run])
        owners, places = places_in(np.diff(offsets))
        rows = rows[np.lexsort((-support[rows, facts.relations[run][owners]], owners))]
        best[run][owners[places < limit], places[places < limit]] = rows[places < limit]
    return best


def rank_new_facts(dataset: Dataset, scores: Array, least: Array | float, listing: Listing) -> Ranked:
    """`scores` is `(n_pairs, n_relations)`, NA first, and each relation may have its own `least`.

    Of equal scores, the earlier pair comes first. The dataset's facts are the known ones, and its tally
    counts what they push off the list. A fact that a verdict rejects is not listed either.
    """
    entities, n_scored = dataset.entities, scores.shape[1]
    agreeing, values = (
        agreeing_facts(entities, dataset.facts),
        ValueFilter(entities, dataset.relations[:n_scored]),
    )
    closed = _cells(dataset, np.concatenate([dataset.facts, agreeing, _judged(dataset)]), n_scored)
    mirrors = _cells(dataset, dataset.facts[:0] if listing.mirrors else mirror_facts(dataset.facts), n_scored)
    floor = np.maximum(np.asarray(0 if listing.top else least, np.float32), _LOWEST)
    found = [np.empty(0, _CANDIDATE)]
    for block in blocks(len(scores), _PAIRS_AT_ONCE):
        is_open, is_mirror = scores[block] >= floor, np.zeros(scores[block].shape, bool)
        is_open[:, 0] = is_open[cells_in(closed, block)] = False
        if entities.value_types:
            is_open &= values.allows(dataset.pairs.head[block], dataset.pairs.tail[block])
        is_mirror[cells_in(mirrors, block)] = True
        pairs, columns = np.nonzero(is_open)
        new = np.empty(len(pairs), _CANDIDATE)
        new["pair"], new["relation"], new["is_mirror"] = block.start + pairs, columns, is_mirror[is_open]
        new["score"] = scores[block][is_open]
        found.append(new)
        if listing.top:
            kept = np.concatenate(found)
            if len(rivals := kept["score"][~kept["is_mirror"]]) > listing.top:
                floor = np.maximum(floor, np.partition(rivals, -listing.top)[-listing.top])
            found = [kept[kept["score"] >= floor]]

    listed = np.concatenate(found)
    dataset.tally.drop("mirrors of known facts", int(listed["is_mirror"].sum()))
    listed = listed[~listed["is_mirror"]]
    best = np.argsort(-listed["score"], kind="stable")[: listing.top]
    return Ranked.unchecked(listed["pair"][best], listed["relation"][best], listed["score"][best])


def _judged(dataset: Dataset) -> Array:
    """The facts with a verdict. In a symmetric relation, a no holds for both directions."""
    judged = dataset.verdicts[:, :3]
    if not len(judged):
        return judged
    is_symmetric = np.array([each.is_symmetric for each in relations_of(dataset)])
    return np.concatenate([judged, judged[(dataset.verdicts[:, 3] == 0) & is_symmetric[judged[:, 1]], ::-1]])


def _cells(dataset: Dataset, facts: Array, n_scored: int) -> Array:
    """The pair and relation of each of these facts whose relation is scored, by pair."""
    return dataset.locate(facts[facts[:, 1] < n_scored])


def known_facts(dataset: Dataset, support: Array) -> Ranked:
    """Every known fact whose pair shares a sentence and whose relation is scored, with its best support."""
    pairs, relations = _cells(dataset, dataset.facts, support.shape[1]).T
    facts = Ranked.unchecked(pairs, relations, np.empty(0))
    return replace(facts, scores=support[best_rows(dataset, support, facts, 1)[:, 0], relations])


def first_of_each(facts: Ranked, n: int) -> Ranked:
    """The first `n` facts of each relation."""
    return facts.take(is_among_first(facts.relations, n))


def is_among_first(relations: Array, n: int) -> Array:
    order = np.argsort(relations, kind="stable")
    return places_in(np.bincount(relations))[1][np.argsort(order)] < n


def closeness(dataset: Dataset) -> Array:
    """Support where nothing is trained: names that stand close in a short sentence are the likeliest."""
    spans, lengths = dataset.rows.token_spans, sizes_of(dataset.sentences.offsets, dataset.rows.sentence)
    own = (1 / (1 + np.abs(spans[:, 0] - spans[:, 2]) / 10 + lengths / 40)).astype(np.float32)
    return np.broadcast_to(own[:, None], (len(own), len(dataset.relations)))


def triples_of(dataset: Dataset, facts: Ranked) -> Array:
    """`(n, 3)`: head, relation, tail."""
    columns = dataset.pairs.head[facts.pairs], facts.relations, dataset.pairs.tail[facts.pairs]
    return np.column_stack(columns).astype(np.int32)
