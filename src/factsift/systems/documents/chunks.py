"""Some windows with all that it takes to read them, to be used here or sent to a worker."""

from dataclasses import dataclass, replace

import numpy as np

from factsift.core.arrays import (
    Array,
    blocks,
    distinct,
    joined_keys,
    offsets_of,
    owners_of,
    ranges,
    take_parts,
)
from factsift.core.records import Dataset, Entities, Windows
from factsift.core.work.scratch import Scratch
from factsift.dataset.chunks import take_sentences
from factsift.kb.values import agreeing_facts


@dataclass(frozen=True)
class WindowChunk:
    """Entities have numbers of the chunk's own, in the dataset's order."""

    windows: Windows
    entities: Entities
    numbers: Array  # (n_entities,) rising: each entity's number in the dataset
    mentions: Array  # (n_mentions,): each mention's number in the dataset
    bags: Array  # (n_bags,): the dataset's pairs that are in these windows
    bag_keys: Array  # (n_bags,) rising: their `joined_keys`
    facts: Array  # (n_facts, 3): the known facts between its entities
    trusted: Array  # (n, 3): the facts that were judged, as true or as false


def find_keys(keys: Array, wanted: Array) -> tuple[Array, Array]:
    """Which of `wanted` are among the sorted `keys`, and where."""
    places = keys.searchsorted(wanted)
    found = np.flatnonzero(places < len(keys))
    found = found[keys[places[found]] == wanted[found]]
    return found, places[found]


def pairs_in(windows: Windows, chosen: Array) -> tuple[Array, Array]:
    """The `joined_keys` of each chosen window's ordered pairs, and their offsets."""
    members, offsets = entities_in(windows, chosen)
    head, tail = (members[side] for side in pairs_within(offsets))
    sizes = np.diff(offsets)
    return joined_keys(head, tail)[head != tail], offsets_of(sizes * (sizes - 1))


def pairs_within(offsets: Array) -> tuple[Array, Array]:
    """Every ordered pair of items that lie in one part, an item with itself too."""
    second, own = take_parts(offsets, owners_of(offsets))
    return owners_of(own), second


def entities_in(windows: Windows, chosen: Array) -> tuple[Array, Array]:
    """The distinct entities of each chosen window, and their offsets."""
    mentions = windows.mentions
    starts, ends = (mentions.offsets[windows.offsets[chosen + side]] for side in (0, 1))
    own, offsets = ranges(starts, ends - starts)
    keys = distinct(joined_keys(owners_of(offsets), mentions.entity[own]))
    return keys & 0xFFFFFFFF, offsets_of(np.bincount(keys >> 32, minlength=len(chosen)))


class ChunkCutter:
    """Cuts chunks from an aligned corpus, whose pairs are sorted. `n_relations` are scored, without NA."""

    def __init__(self, dataset: Dataset, n_relations: int, scratch: Scratch) -> None:
        assert dataset.windows is not None
        self.windows, self._dataset, self.n_relations = dataset.windows, dataset, n_relations
        self._facts = np.concatenate([dataset.facts, agreeing_facts(dataset.entities, dataset.facts)])
        keys = scratch.spool(np.int64)
        for block in blocks(len(dataset.pairs)):
            keys.add(joined_keys(dataset.pairs.head[block], dataset.pairs.tail[block]))
        self.bag_keys = keys.finish()

    def cut(self, chosen: Array) -> WindowChunk:
        whole = self.windows
        sentences, offsets = take_parts(whole.offsets, chosen)
        mentions = whole.mentions.of_sentences(sentences)
        mention_numbers, _ = take_parts(whole.mentions.offsets, sentences)
        numbers, entity = np.unique(mentions.entity, return_inverse=True)
        own = take_sentences(whole.sentences, sentences)
        windows = Windows(offsets, own, whole.places[sentences], replace(mentions, entity=entity))
        keys = distinct(pairs_in(windows, np.arange(len(windows)))[0])
        found, bags = find_keys(self.bag_keys, joined_keys(numbers[keys >> 32], numbers[keys & 0xFFFFFFFF]))
        facts, trusted = (self._among(each, numbers) for each in (self._facts, self._dataset.verdicts[:, :3]))
        entities = replace(self._dataset.entities, aliases=[], kinds={}).take(numbers)
        return WindowChunk(windows, entities, numbers, mention_numbers, bags, keys[found], facts, trusted)

    def _among(self, facts: Array, numbers: Array) -> Array:
        facts = facts[np.isin(facts[:, ::2], numbers).all(1) & (facts[:, 1] <= self.n_relations)]
        facts[:, ::2] = numbers.searchsorted(facts[:, ::2])
        return facts
