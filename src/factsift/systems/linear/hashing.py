"""Features as 64-bit keys.

Stored models hold these keys, so no result of this module may ever change. That is why it rests on BLAKE2b
and on integer arithmetic alone, and on no hash that Python or a library is free to replace.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from factsift.core.arrays import Array, mix_bits, places_in

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # the step of SplitMix64


@dataclass(frozen=True)
class Occurrences:
    """Features found in rows, in any order."""

    rows: Array  # (n,) int
    keys: Array  # (n,) uint64


def hash_texts(texts: Iterable[str]) -> Array:
    """A uint64 key for each text."""
    return np.frombuffer(b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts), "<u8")


def conjoin(*parts: str | Array) -> Array:
    """One key for several parts in order. Arrays of keys or of small numbers broadcast against each other."""
    keys = np.zeros(1, np.uint64)
    for part in parts:
        values = hash_texts([part]) if isinstance(part, str) else part.astype(np.uint64, copy=False)
        keys = mix_bits(keys + values + _GOLDEN_RATIO)
    return keys


def hash_ranges(keys: Array, starts: Array, ends: Array) -> Array:
    """One key for each sequence `keys[start:end]`: the sum of its items, each conjoined with its place."""
    owners, places = places_in(ends - starts)
    sums = np.zeros(len(starts), np.uint64)
    np.add.at(sums, owners, conjoin(places, keys[starts[owners] + places]))
    return sums
