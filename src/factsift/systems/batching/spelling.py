"""Words as sums of rows of the word table, so that rare and unseen words have a vector too."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
lazy from tokenizers import Tokenizer

from factsift.core.arrays import Array, blocks, offsets_of, ranges, take_parts
from factsift.systems.kernels.packing import renumber

MAX_PIECES = 8  # of one word. The rest of a longer one is ignored
_AT_ONCE = 256  # words in one encoding. One for each word takes twice as long


@dataclass(frozen=True)
class Spelling:
    """Word `i` is the sum of `weights[j] * table[rows[j]]` for `j` in `offsets[i]:offsets[i + 1]`."""

    rows: Array
    weights: Array
    offsets: Array

    def take(self, words: Array, n_rows: int) -> tuple[Array, Spelling]:
        """The distinct rows that these words use, and their spelling in places among those rows."""
        places, offsets = take_parts(self.offsets, words)
        distinct, rows = renumber(self.rows[places], n_rows)
        return distinct, Spelling(rows, self.weights[places], offsets)


@lru_cache(maxsize=4)
def open_tokenizer(description: str) -> Tokenizer:
    """From the content of a `tokenizer.json`."""
    tokenizer = Tokenizer.from_str(description)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@lru_cache(maxsize=2)  # the folds of a dataset share its words
def split_words(description: str, words: tuple[str, ...]) -> tuple[Array, Array]:
    """The tokenizer's ids for each word's pieces, and their offsets. A word may have none."""
    # The space makes a byte-level tokenizer give the pieces that begin a word. Others ignore it.
    spaced, groups = [f" {word}" for word in words], list(blocks(len(words), _AT_ONCE))
    found = open_tokenizer(description).encode_batch(
        [spaced[group] for group in groups], is_pretokenized=True, add_special_tokens=False
    )
    pieces = np.fromiter(chain.from_iterable(encoding.ids for encoding in found), np.int32)
    owners = np.fromiter(chain.from_iterable(encoding.word_ids for encoding in found), np.int64)
    owners += _AT_ONCE * np.arange(len(found)).repeat(list(map(len, found)))
    sizes = np.bincount(owners, minlength=len(words))
    kept, offsets = ranges(offsets_of(sizes)[:-1], sizes.clip(max=MAX_PIECES))
    return pieces[kept], offsets
