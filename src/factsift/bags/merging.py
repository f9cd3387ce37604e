"""Aligned shards to one set of sentences and bags, with only a shard or a block in memory at a time.

The result depends on the order of the documents, and not on where the shards end.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from factsift.bags.shard import AlignedShard
from factsift.bags.split import mix
from factsift.errors import InputError
from factsift.mentions.census import Census, without_unused
from factsift.records import Array, Entities, Pairs, Rows, Sentences, Tally, Texts, blocks, gather_parts
from factsift.work.scratch import Scratch
from factsift.work.sorting import first_occurrences, run_starts, sorted_places

MAX_SENTENCES = 2**31 - 1


class Merger:
    def __init__(self, census: Census, tally: Tally, scratch: Scratch) -> None:
        self._census, self._tally, self._scratch = census, tally, scratch
        self._packed, self._ends = scratch.spool(np.uint8), [0]
        self._document_keys, self._link_keys = scratch.spool(np.uint64), scratch.spool(np.uint64)
        self._entities = scratch.spool(np.int32, 2)
        tally.count("documents", 0)
        tally.count("characters", 0)

    def add(self, packed: bytes) -> None:
        shard = AlignedShard.unpack(packed)
        entities = self._census.add(shard.findings, shard.link_entities)
        self._tally.add(shard.tally)
        self._entities.add(entities)
        self._document_keys.add(shard.document_keys)
        # By pair, because the same words can mean other entities in another document.
        self._link_keys.add(shard.wordings[shard.link_sentence] + mix(_keys_of(entities).view(np.uint64)))
        self._packed.add(np.frombuffer(packed, np.uint8))
        self._ends.append(len(self._packed))

    def finish(self) -> tuple[Entities, Sentences, Rows, Pairs]:
        scratch, linked, entities = self._scratch, self._entities.finish(), self._census.entities()
        is_used = np.zeros(len(entities.ids), bool)
        for block in blocks(len(linked)):
            is_used[linked[block]] = True
        entities, numbers = without_unused(entities, is_used)

        sentences, links, keys = _SentenceSpool(scratch), _RowSpool(scratch), scratch.spool(np.int64)
        for shard, pairs, is_new in self._without_repeats(linked):
            kept, sentence = np.unique(shard.link_sentence[is_new], return_inverse=True)
            links.add(Rows(len(sentences) + sentence, shard.token_spans[is_new], shard.text_spans[is_new]))
            sentences.add(shard.sentences, kept)
            pairs = numbers[pairs[is_new]]
            keys.add(np.column_stack([_keys_of(pairs), _keys_of(pairs[:, ::-1])]).ravel())
        return entities, sentences.finish(), *_bags(links.finish(), keys.finish(), scratch)

    def _without_repeats(self, linked: Array) -> Iterator[tuple[AlignedShard, Array, Array]]:
        """Each shard again, with its links' entities and whether each link is the first of its kind."""
        tally, packed, n_documents, n_links = self._tally, self._packed.finish(), 0, 0
        new_documents = first_occurrences(self._document_keys.finish(), self._scratch)
        new_links = first_occurrences(self._link_keys.finish(), self._scratch)
        for start, end in pairwise(self._ends):
            shard = AlignedShard.unpack(packed[start:end].tobytes())
            sentences = shard.sentences
            own = slice(n_links, n_links := n_links + len(shard.link_sentence))
            is_first = new_documents[n_documents : (n_documents := n_documents + len(shard.document_keys))]
            is_counted = is_first[sentences.document]
            is_new = new_links[own] & is_counted[shard.link_sentence]
            for what, n in zip(
                ("documents", "characters"), shard.document_sizes[is_first].sum(0), strict=True
            ):
                tally.count(what, n)
            repeats = np.flatnonzero(~is_first)
            tally.drop(
                "duplicate documents", len(repeats), examples=[sentences.documents[i] for i in repeats[:3]]
            )
            is_counted[shard.link_sentence[is_new]] = False
            repeats = np.flatnonzero(is_counted)
            tally.drop(
                "duplicate sentences", len(repeats), examples=[sentences.text[i][:80] for i in repeats[:3]]
            )
            yield shard, linked[own], is_new


def _keys_of(pairs: Array) -> Array:
    return pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1]


def _bags(links: Rows, keys: Array, scratch: Scratch) -> tuple[Rows, Pairs]:
    """Key `2 i` is the pair of link `i`, and key `2 i + 1` its reverse."""
    rows, offsets = _RowSpool(scratch), scratch.offsets()
    head, tail = scratch.spool(np.int32), scratch.spool(np.int32)
    for ordered, places in sorted_places(keys, scratch):
        starts = run_starts(ordered)
        head.add(ordered[starts] >> 32)
        tail.add(ordered[starts] & 0xFFFFFFFF)
        offsets.add(np.diff(starts, append=len(ordered)))
        for block in blocks(len(places)):
            taken, is_reversed = links.take(places[block] // 2), places[block] % 2 == 1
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
        used, numbers = (
            pl.Series(tokens).unique(maintain_order=True),
            np.zeros(len(sentences.words), np.int32),
        )
        numbers[used.to_numpy()] = [
            self._words.setdefault(sentences.words[word], len(self._words)) for word in used.to_list()
        ]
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
        self._ids.add(Texts.pack(new))
        return np.array(numbers, np.int32)

    def finish(self) -> Sentences:
        parts = self._tokens, self._offsets, self._text, self._ids, self._document, self._start
        return Sentences(list(self._words), *(part.finish() for part in parts))  # type: ignore[arg-type]
