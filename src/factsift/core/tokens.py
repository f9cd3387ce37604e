"""The one tokenizer. It works on whole columns of sentences."""

from dataclasses import dataclass
from functools import cache, reduce

import numpy as np
import polars as pl
import regex

from factsift.core.arrays import Array, blocks, distinct, joined_keys, offsets_of

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc"
"""The scripts that put no spaces between words. Each of their characters is a token."""

is_in_word = cache(regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]", regex.V1).match)
"""For one character: whether a name that stood beside it would be part of a longer word."""

_TOKEN = rf"[\w--[{UNSPACED}]]+|\S\p{{M}}*"
_SPLIT = pl.col("text").str.slice(pl.col("start"), pl.col("size")).str.extract_all(_TOKEN)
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
    # One number line for all texts. A part that runs on to the next text's start ends with its own.
    starts, places = joined_keys(np.arange(len(texts) + 1), 0), joined_keys(sentence[:, None], edges)
    cuts = distinct(np.append(starts[:-1], places))
    parts = pl.DataFrame(
        [
            texts[cuts >> 32].alias("text"),
            pl.Series("start", cuts & 0xFFFFFFFF),
            pl.Series("size", np.diff(cuts, append=starts[-1])),
        ]
    )
    found = [
        parts.slice(batch.start, _BATCH).select_seq(_SPLIT).to_series()
        for batch in blocks(max(1, len(parts)), _BATCH)
    ]
    tokens = number_tokens(reduce(pl.Series.append, found))
    offsets = tokens.offsets[cuts.searchsorted(starts)]
    token_edges = tokens.offsets[cuts.searchsorted(places)] - offsets[sentence, None]
    return Tokens(tokens.words, tokens.tokens, offsets), token_edges.astype(np.int32)
