"""Aligned shards to one set of sentences and bags, with only a shard or a block in memory at a time.

The result depends on the order of the documents, and not on where the shards end.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from factsift.core.arrays import Array, blocks, gather_parts, joined_keys, mix_bits, run_starts
from factsift.core.errors import InputError
from factsift.core.records import Entities, Pairs, Rows, Sentences, Texts
from factsift.core.tally import Tally
from factsift.core.work.scratch import Scratch
from factsift.core.work.sorting import first_occurrences, sorted_places
from factsift.dataset.shard import AlignedShard
from factsift.mentions.merging import EntityMerger, without_unused

MAX_SENTENCES = 2**31 - 1


class ShardMerger:
    def __init__(self, entity_merger: EntityMerger, tally: Tally, scratch: Scratch) -> None:
        self._entity_merger, self._tally, self._scratch = entity_merger, tally, scratch
        self._serialized, self._ends = scratch.spool(np.uint8), [0]
        self._document_keys, self._couple_keys = scratch.spool(np.uint64), scratch.spool(np.uint64)
        self._entities = scratch.spool(np.int32, 2)
        tally.count("documents", 0)
        tally.count("characters", 0)

    def add(self, serialized: bytes) -> None:
        shard = AlignedShard.from_bytes(serialized)
        entities = self._entity_merger.add(shard.findings, shard.couple_entities)
        self._tally.add(shard.tally)
        self._entities.add(entities)
        self._document_keys.add(shard.document_keys)
        # By pair, because the same words can mean other entities in another document.
        self._couple_keys.add(
            shard.wordings[shard.couple_sentence] + mix_bits(joined_keys(*entities.T).view(np.uint64))
        )
        self._serialized.add(np.frombuffer(serialized, np.uint8))
        self._ends.append(len(self._serialized))

    def finish(self) -> tuple[Entities, Sentences, Rows, Pairs]:
        scratch, coupled, entities = self._scratch, self._entities.finish(), self._entity_merger.entities()
        is_used = np.zeros(len(entities.ids), bool)
        for block in blocks(len(coupled)):
            is_used[coupled[block]] = True
        entities, numbers = without_unused(entities, is_used)

        sentences, couples, keys = _SentenceSpool(scratch), _RowSpool(scratch), scratch.spool(np.int64)
        for shard, pairs, is_new in self._without_repeats(coupled):
            kept, sentence = np.unique(shard.couple_sentence[is_new], return_inverse=True)
            couples.add(Rows(len(sentences) + sentence, shard.token_spans[is_new], shard.text_spans[is_new]))
            sentences.add(shard.sentences, kept)
            pairs = numbers[pairs[is_new]]
            keys.add(np.column_stack([joined_keys(*pairs.T), joined_keys(*pairs.T[::-1])]).ravel())
        return entities, sentences.finish(), *_bags(couples.finish(), keys.finish(), scratch)

    def _without_repeats(self, coupled: Array) -> Iterator[tuple[AlignedShard, Array, Array]]:
        """Each shard again, with its couples' entities and whether each couple is the first of its kind."""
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
            yield shard, coupled[own], is_new


def _bags(couples: Rows, keys: Array, scratch: Scratch) -> tuple[Rows, Pairs]:
    """Key `2 i` is the pair of couple `i`, and key `2 i + 1` its reverse."""
    rows, offsets = _RowSpool(scratch), scratch.offsets()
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


class _RowSpool:
    def __init__(self, scratch: Scratch) -> None:
        self._columns = scratch.spool(np.int32), scratch.spool(np.int32, 4), scratch.spool(np.int32, 4)

    def add(self, rows: Rows) -> None:
        for column, values in zip(self._columns, vars(rows).values(), strict=True):
            column.add(values)

    def finish(self) -> Rows:
        return Rows(*(column.finish() for column in self._columns))


class _TextSpool:
    def __init__(self, scratch: Scratch) -> None:
        self._data, self._offsets = scratch.spool(np.uint8), scratch.offsets()

    def add(self, texts: Texts) -> None:
        self._data.add(texts.data)
        self._offsets.add(np.diff(texts.offsets))

    def finish(self) -> Texts:
        return Texts(self._data.finish(), self._offsets.finish())


class _SentenceSpool:
    def __init__(self, scratch: Scratch) -> None:
        self._words: dict[str, int] = {}
        self._tokens, self._offsets = scratch.spool(np.int32), scratch.offsets()
        self._text, self._ids = _TextSpool(scratch), _TextSpool(scratch)
        self._document, self._start = scratch.spool(np.int32), scratch.spool(np.int64)
        self._last: tuple[int, str | None] = -1, None  # the latest document's number and id

    def __len__(self) -> int:
        return len(self._start)

    def add(self, sentences: Sentences, kept: Array) -> None:
        if len(self) + len(kept) > MAX_SENTENCES:
            raise InputError(f"More than {MAX_SENTENCES:,} sentences have a pair", "Divide the corpus")
        tokens, offsets = gather_parts(sentences.tokens, sentences.offsets, kept)
        first = np.full(len(sentences.words), len(tokens))
        np.minimum.at(first, tokens, np.arange(len(tokens)))
        used = np.argsort(first)[: np.count_nonzero(first < len(tokens))]
        numbers = np.zeros(len(first), np.int32)
        numbers[used] = [self._words.setdefault(sentences.words[i], len(self._words)) for i in used.tolist()]
        self._tokens.add(numbers[tokens])
        self._offsets.add(np.diff(offsets))
        self._text.add(sentences.text.take(kept))
        self._start.add(sentences.start[kept])
        documents, places = np.unique(sentences.document[kept], return_inverse=True)
        self._document.add(self._number(sentences.documents[document] for document in documents)[places])

    def _number(self, ids: Iterable[str]) -> Array:
        """The passages of a document follow each other, and share one entry."""
        numbers, new = [], []
        for id_ in ids:
            if id_ != self._last[1]:
                self._last = self._last[0] + 1, id_
                new.append(id_)
            numbers.append(self._last[0])
        self._ids.add(Texts.of(new))
        return np.array(numbers, np.int32)

    def finish(self) -> Sentences:
        parts = self._tokens, self._offsets, self._text, self._ids, self._document, self._start
        return Sentences(list(self._words), *(part.finish() for part in parts))  # type: ignore[arg-type]
