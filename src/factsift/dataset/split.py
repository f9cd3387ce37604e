"""Which fold a pair is in. A saved model relies on this rule, so its values must never change.

The rule looks only at the two ids, in either order: a pair and its reverse share their sentences, so
they must not end up on different sides of a split.
"""

import hashlib

import numpy as np

from factsift.core.arrays import Array, mix_bits
from factsift.core.records import Dataset, Entities


def pair_keys(dataset: Dataset) -> Array:
    """`(n_pairs,)` uint64: a hash of each unordered pair of entity ids."""
    keys = entity_keys(dataset.entities)
    return _joined(keys[dataset.pairs.head], keys[dataset.pairs.tail])


def entity_keys(entities: Entities) -> Array:
    digests = (hashlib.blake2b(id_.encode(), digest_size=8).digest() for id_ in entities.ids)
    return np.frombuffer(b"".join(digests), "<u8")


def _joined(head: Array, tail: Array) -> Array:
    return mix_bits(mix_bits(np.minimum(head, tail)) + np.maximum(head, tail))


def count_pairs_among(dataset: Dataset, keys: Array) -> int:
    """How many of the dataset's pairs have one of these keys, which are stored as int64."""
    return int(np.isin(pair_keys(dataset).view(np.int64), keys).sum())


def folds_of(dataset: Dataset, n_folds: int) -> Array:
    """`(n_pairs,)`: each pair's fold, from the low half of its key."""
    keys = entity_keys(dataset.entities)
    return folds_between(keys[dataset.pairs.head], keys[dataset.pairs.tail], n_folds)


def folds_between(head_keys: Array, tail_keys: Array, n_folds: int) -> Array:
    """`folds_of`, for any pairs of `entity_keys`."""
    return (_joined(head_keys, tail_keys) & np.uint64(0xFFFFFFFF)).astype(np.int64) % n_folds


def dev_mask(dataset: Dataset, share: float = 0.1) -> Array:
    """`(n_pairs,)` bool: about `share` of the pairs, whatever their fold: it uses the key's high half."""
    return (pair_keys(dataset) >> np.uint64(32)).astype(np.int64) < share * 2**32
