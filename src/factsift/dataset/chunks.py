"""A run of pairs as a small dataset of its own, to be scored here or sent to a worker."""

from dataclasses import replace

import numpy as np

from factsift.core.arrays import Array, distinct, gather_parts
from factsift.core.records import Dataset, Pairs, Sentences
from factsift.core.tally import Tally


def chunk_of(dataset: Dataset, pairs: slice) -> Dataset:
    """Only the sentences, words and entities of these pairs, and no facts or aliases: scoring needs none."""
    part = dataset.view(pairs)
    kept, sentence = np.unique(part.rows.sentence, return_inverse=True)
    entities = distinct(np.append(part.pairs.head, part.pairs.tail))
    head, tail = (entities.searchsorted(side).astype(np.int32) for side in (part.pairs.head, part.pairs.tail))
    return Dataset(
        replace(dataset.entities, aliases=[], kinds={}).take(entities),
        dataset.relations,
        take_sentences(dataset.sentences, kept),
        replace(part.rows, sentence=sentence.astype(np.int32)),
        Pairs(head, tail, part.pairs.offsets),
        dataset.facts[:0],
        part.records,
        Tally(),
    )


def take_sentences(whole: Sentences, kept: Array) -> Sentences:
    """With only their own words and documents."""
    tokens, offsets = gather_parts(whole.tokens, whole.offsets, kept)
    is_used = np.zeros(len(whole.words), bool)
    is_used[tokens] = True
    documents, document = np.unique(whole.document[kept], return_inverse=True)
    return Sentences(
        [whole.words[word] for word in np.flatnonzero(is_used).tolist()],
        (np.cumsum(is_used, dtype=np.int32) - 1)[tokens],
        offsets,
        whole.text.take(kept),
        whole.documents.take(documents),
        document.astype(np.int32),
        whole.start[kept],
    )
