"""Aligned shards to one set of sentences and bags, with only a shard or a block in memory at a time.

The result depends on the order of the documents, and not on where the shards end.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from factsift.core.arrays import Array, blocks, joined_keys, mix_bits, run_starts
from factsift.core.records import Entities, Pages, Pairs, Rows, Sentences, Windows
from factsift.core.tally import Tally
from factsift.core.work.scratch import Scratch
from factsift.core.work.sorting import first_occurrences, sorted_places
from factsift.dataset.shard import AlignedShard
from factsift.dataset.spools import RowSpool, SentenceSpool, WindowSpool
from factsift.mentions.merging import EntityMerger, without_unused


class ShardMerger:
    def __init__(self, entity_merger: EntityMerger, tally: Tally, scratch: Scratch) -> None:
        self._entity_merger, self._tally, self._scratch = entity_merger, tally, scratch
        self._serialized, self._ends = scratch.spool(np.uint8), [0]
        self._document_keys, self._couple_keys = scratch.spool(np.uint64), scratch.spool(np.uint64)
        self._entities, self._mentioned = scratch.spool(np.int32, 2), scratch.spool(np.int32)
        self.pages: dict[str, Pages] = {}
        tally.count("documents", 0)
        tally.count("characters", 0)

    def add(self, serialized: bytes) -> None:
        shard = AlignedShard.from_bytes(serialized)
        coupled = shard.couple_entities
        numbers = self._entity_merger.add(shard.findings, np.append(coupled, shard.windows.mentions.entity))
        entities = numbers[: coupled.size].reshape(-1, 2)
        self._mentioned.add(numbers[coupled.size :])
        self._tally.add(shard.tally)
        self.pages |= shard.pages
        self._entities.add(entities)
        self._document_keys.add(shard.document_keys)
        # By pair, because the same words can mean other entities in another document.
        self._couple_keys.add(
            shard.wordings[shard.couple_sentence] + mix_bits(joined_keys(*entities.T).view(np.uint64))
        )
        self._serialized.add(np.frombuffer(serialized, np.uint8))
        self._ends.append(len(self._serialized))

    def finish(self) -> tuple[Entities, Sentences, Rows, Pairs, Windows]:
        scratch, coupled, entities = self._scratch, self._entities.finish(), self._entity_merger.entities()
        is_used, mentioned = np.zeros(len(entities.ids), bool), self._mentioned.finish()
        for used in coupled, mentioned:
            for block in blocks(len(used)):
                is_used[used[block]] = True
        entities, numbers = without_unused(entities, is_used)

        sentences, couples, keys = SentenceSpool(scratch), RowSpool(scratch), scratch.spool(np.int64)
        windows, n_mentions = WindowSpool(scratch), 0
        for shard, pairs, is_new, is_first in self._without_repeats(coupled):
            kept, sentence = np.unique(shard.couple_sentence[is_new], return_inverse=True)
            couples.add(Rows(len(sentences) + sentence, shard.token_spans[is_new], shard.text_spans[is_new]))
            sentences.add(shard.sentences, kept)
            pairs = numbers[pairs[is_new]]
            keys.add(np.column_stack([joined_keys(*pairs.T), joined_keys(*pairs.T[::-1])]).ravel())
            own = shard.windows
            named = numbers[mentioned[n_mentions : (n_mentions := n_mentions + len(own.mentions.entity))]]
            kept = np.flatnonzero(is_first[own.sentences.document[own.offsets[:-1]]])
            windows.add(replace(own, mentions=replace(own.mentions, entity=named)), kept)
        bags = _bags(couples.finish(), keys.finish(), scratch)
        return entities, sentences.finish(), *bags, windows.finish()

    def _without_repeats(self, coupled: Array) -> Iterator[tuple[AlignedShard, Array, Array, Array]]:
        """Each shard again, with its couples' entities, and which couples and documents are no repeats."""
        tally, serialized, n_documents, n_couples = self._tally, self._serialized.finish(), 0, 0
        new_documents = first_occurrences(self._document_keys.finish(), self._scratch)
        new_couples = first_occurrences(self._couple_keys.finish(), self._scratch)
        for start, end in pairwise(self._ends):
            shard = AlignedShard.from_bytes(serialized[start:end].tobytes())
            sentences = shard.sentences
            own = slice(n_couples, n_couples := n_couples + len(shard.couple_sentence))
            is_first = new_documents[n_documents : (n_documents := n_documents + len(shard.document_keys))]
            is_counted = is_first[sentences.document]
            is_new = new_couples[own] & is_counted[shard.couple_sentence]
            n_whole, n_characters = shard.document_sizes[is_first].sum(0)
            tally.count("documents", n_whole)
            tally.count("characters", n_characters)
            repeats = np.flatnonzero(~is_first)
            tally.drop(
                "duplicate documents", len(repeats), examples=[sentences.documents[i] for i in repeats[:3]]
            )
            is_counted[shard.couple_sentence[is_new]] = False
            repeats = np.flatnonzero(is_counted)
            tally.drop(
                "duplicate sentences", len(repeats), examples=[sentences.text[i][:80] for i in repeats[:3]]
            )
            yield shard, coupled[own], is_new, is_first


def _bags(couples: Rows, keys: Array, scratch: Scratch) -> tuple[Rows, Pairs]:
    """Key `2 i` is the pair of couple `i`, and key `2 i + 1` its reverse."""
    rows, offsets = RowSpool(scratch), scratch.offsets()
    head, tail = scratch.spool(np.int32), scratch.spool(np.int32)
    for ordered, places in sorted_places(keys, scratch):
        starts = run_starts(ordered)
        head.add(ordered[starts] >> 32)
        tail.add(ordered[starts] & 0xFFFFFFFF)
        offsets.add(np.diff(starts, append=len(ordered)))
        for block in blocks(len(places)):
            taken, is_reversed = couples.take(places[block] // 2), places[block] % 2 == 1
            for spans in taken.token_spans, taken.text_spans:
                spans[is_reversed] = np.roll(spans[is_reversed], 2, axis=1)
            rows.add(taken)
    return rows.finish(), Pairs(head.finish(), tail.finish(), offsets.finish())
