"""Pairs that share no sentence, as bags whose rows are a few sentences to be read together."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from factsift.core.arrays import Array, blocks, gather_parts, offsets_of, owners_of, run_starts
from factsift.core.records import ELLIPSIS, Dataset, Pairs, Rows, Sentences, Texts, Windows
from factsift.core.work.scratch import Scratch
from factsift.dataset.spools import RowSpool, SentenceSpool

_AT_ONCE = 1 << 13  # rows


def with_distant_pairs(dataset: Dataset, mentions: Array, with_context: Array, scratch: Scratch) -> Dataset:
    """The dataset, followed by a row for each of `mentions`: a head's and a tail's, in one of its windows.

    The rows of a pair must lie together. A row joins the sentences of its two mentions, and `with_context`
    a third: the window's first, which names the subject, or else the one before the later mention.
    """
    windows = dataset.windows
    assert windows is not None
    sentences, rows, parts = SentenceSpool(scratch), RowSpool(scratch), [np.empty((0, 4), np.int64)]
    for block in blocks(len(dataset.sentences), _AT_ONCE):
        sentences.add(dataset.sentences, np.arange(block.start, block.stop))
    for block in blocks(len(dataset.rows)):
        rows.add(dataset.rows.take(block))
    for block in blocks(len(mentions), _AT_ONCE):
        joined, own_rows, own_parts = _joined(windows, mentions[block], with_context[block])
        rows.add(replace(own_rows, sentence=len(sentences) + own_rows.sentence))
        parts.append(own_parts + np.array([len(sentences), 0, 0, 0]))
        sentences.add(joined, np.arange(len(joined)))
    head, tail = windows.mentions.entity[mentions].T
    starts, old = np.union1d(run_starts(head), run_starts(tail)), dataset.pairs
    pairs = Pairs(
        scratch.joined(old.head, head[starts]),
        scratch.joined(old.tail, tail[starts]),
        scratch.joined(old.offsets[:-1], len(dataset.rows) + np.append(starts, len(mentions))),
    )
    return replace(
        dataset, sentences=sentences.finish(), rows=rows.finish(), pairs=pairs, parts=np.concatenate(parts)
    )


def context_of(windows: Windows, mentions: Array) -> Array:
    """For each two mentions the third sentence to read with theirs, or -1 if there is none."""
    own = _sentences_of(windows, mentions)
    earlier, later = own.min(1), own.max(1)
    first = windows.offsets[windows.offsets.searchsorted(earlier, "right") - 1]
    return np.where(earlier > first, first, np.where(later - 1 > earlier, later - 1, -1))


def _sentences_of(windows: Windows, mentions: Array) -> Array:
    return windows.mentions.offsets.searchsorted(mentions, "right") - 1


def _joined(windows: Windows, mentions: Array, with_context: Array) -> tuple[Sentences, Rows, Array]:
    """The rows' distinct runs of sentences, each as one sentence, then the rows, and `Dataset.parts`."""
    whole, own = windows.sentences, _sentences_of(windows, mentions)
    wanted = np.column_stack([own, np.where(with_context, context_of(windows, mentions), -1)])
    groups, group = np.unique(np.sort(wanted), axis=0, return_inverse=True)
    members, offsets = groups[groups >= 0], offsets_of((groups >= 0).sum(1))
    owners, firsts = owners_of(offsets), members[offsets[:-1]]
    texts = [whole.text[member] for member in members.tolist()]
    tokens, token_offsets = gather_parts(whole.tokens, whole.offsets, members)
    joined = Sentences(
        whole.words,
        tokens,
        token_offsets[offsets],
        Texts.of([ELLIPSIS.join(texts[start:end]) for start, end in pairwise(offsets)]),
        whole.documents,
        whole.document[firsts],
        whole.start[firsts],
    )
    lengths = np.array(list(map(len, texts)))
    text_offsets = offsets_of(lengths + len(ELLIPSIS))
    token_starts, text_starts = (each[:-1] - each[offsets[owners]] for each in (token_offsets, text_offsets))
    part = offsets[group, None] + ((groups[group, None] < own[:, :, None]) & (groups[group, None] >= 0)).sum(
        2
    )
    rows = Rows(
        group,
        (windows.mentions.token_spans[mentions] + token_starts[part, None]).reshape(-1, 4),
        (windows.mentions.text_spans[mentions] + text_starts[part, None]).reshape(-1, 4),
    )
    return joined, rows, np.column_stack([owners, text_starts, text_starts + lengths, whole.start[members]])
