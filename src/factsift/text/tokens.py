"""The one tokenizer. It works on whole columns of sentences."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl
import regex

from factsift.arrays import Array, distinct, offsets_of

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc"
"""The scripts that put no spaces between words. Each of their characters is a token."""

is_in_word = cache(regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]", regex.V1).match)
"""For one character: whether a name that stood beside it would be part of a longer word."""

_TOKEN = rf"[\w--[{UNSPACED}]]+|\S\p{{M}}*"
_BATCH = 50_000


@dataclass(frozen=True)
class Tokens:
    words: list[str]  # distinct, in order of first appearance
    tokens: Array  # (n_tokens,) int32, into `words`
    offsets: Array  # (n_sentences + 1,) int64


def number_tokens(sentences: pl.Series) -> Tokens:
    """Number the words of sentences that are already lists of tokens."""
    sizes = sentences.list.len()
    flat = sentences.explode(empty_as_null=False, keep_nulls=False)
    flat = flat.fill_null("") if flat.null_count() else flat
    words = flat.unique(maintain_order=True)
    tokens = flat.cast(pl.Enum(words)).to_physical().to_numpy().astype(np.int32)
    return Tokens(words.to_list(), tokens, offsets_of(sizes.to_numpy()))


def tokenize(texts: pl.Series, sentence: Array, edges: Array) -> tuple[Tokens, Array]:
    """Split texts into runs of letters and digits, and single other characters.

    `edges[i]`, of shape `(n, k)`, are code points of `texts[sentence[i]]` at which a token must begin or
    end. Returns the tokens, and the same edges counted in tokens from the start of their sentence.
    """
    lengths = texts.str.len_chars().to_numpy()
    # One number line for all texts, with a gap so that the end of one is not the start of the next.
    starts = offsets_of(lengths + 1)
    places = starts[sentence, None] + edges
    cuts = distinct(np.concatenate([starts[:-1], places.ravel()]))
    owner = np.searchsorted(starts, cuts, side="right") - 1
    pieces = pl.DataFrame(
        {"text": texts[owner], "start": cuts - starts[owner], "size": np.diff(cuts, append=starts[-1])}
    )
    split = pl.col("text").str.slice(pl.col("start"), pl.col("size")).str.extract_all(_TOKEN)
    batches = (pieces.slice(start, _BATCH) for start in range(0, len(pieces) + 1, _BATCH))
    found = number_tokens(pl.concat(batch.select_seq(split).to_series() for batch in batches))
    offsets = found.offsets[np.searchsorted(cuts, starts)]
    token_edges = found.offsets[np.searchsorted(cuts, places)] - offsets[sentence, None]
    return Tokens(found.words, found.tokens, offsets), token_edges.astype(np.int32)
