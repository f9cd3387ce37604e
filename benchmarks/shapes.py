"""Invented inputs of awkward shapes. No setting was chosen on them."""

import gzip
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

SYLLABLES = [
    first + vowel + last for first in "bcdfghjklmnprstvwz" for vowel in "aeiou" for last in ["", *"lnrs"]
]
HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 3_000)]
SMALL = 50
"""A small input has this many times fewer sentences than a large one."""

_WORDS = 50_000


@dataclass(frozen=True)
class Shape:
    """Of the sentences that name a pair, half state a fact, and a fifth of those facts are not known."""

    sentences: int
    words: int = 22  # in a sentence, on average
    in_a_document: int = 10
    with_a_pair: float = 0.3
    relations: int = 20
    in_one_bag: float = 0  # the share of the pairs' sentences that are about the same pair
    chinese: bool = False


SHAPES = {
    "prose": Shape(100_000),
    "short prose": Shape(20_000),
    "long sentences": Shape(10_000, words=300, with_a_pair=1),
    "500 relations": Shape(40_000, with_a_pair=1, relations=500),
    "giant bag": Shape(105_000, with_a_pair=1, in_one_bag=0.95),
    "tiny documents": Shape(1_000_000, words=6, in_a_document=1, with_a_pair=0.03),
    "Chinese": Shape(100_000, chinese=True),
}


def write_inputs(name: str, size: str, folder: Path) -> None:
    """`corpus.jsonl.gz`, `known.csv` and `entities.csv`, for a shape that is `small` or `large`."""
    shape, rng = SHAPES[name], np.random.default_rng(0)
    if size == "small":
        n_sentences = max(shape.sentences // SMALL, round(600 / shape.with_a_pair))
        shape = replace(shape, sentences=n_sentences, in_one_bag=shape.in_one_bag / 2)
    n_named = round(shape.sentences * shape.with_a_pair)
    n_pairs = round(n_named * (1 - shape.in_one_bag) / 2)
    words, names = _invent(_WORDS, shape, rng), _names(n_pairs // 2, shape, rng)

    head, step = rng.integers(len(names), size=n_pairs), rng.integers(1, len(names), size=n_pairs)
    tail = (head + step) % len(names)
    relation = _zipf(shape.relations, n_pairs, rng, skew=2) * (np.arange(n_pairs) % 2 == 0)
    pair = rng.integers(n_pairs, size=n_named) * (rng.random(n_named) >= shape.in_one_bag)
    cue = 5_000 + relation[pair]  # the word on either side between the two names

    lengths = rng.integers(max(4, shape.words // 2), shape.words * 3 // 2 + 1, size=shape.sentences)
    tokens = _zipf(_WORDS, lengths.sum(), rng) - 1
    named = np.sort(rng.choice(shape.sentences, n_named, replace=False))
    first = (np.cumsum(lengths) - lengths)[named] + rng.integers(lengths[named] // 2 - 1)
    last = first + 2 + rng.integers(lengths[named] // 2 - 1)
    tokens[first], tokens[last] = _WORDS + head[pair], _WORDS + tail[pair]
    tokens[first + 1] = tokens[last - 1] = cue

    folder.mkdir(parents=True)
    with gzip.open(folder / "corpus.jsonl.gz", "wb", 6) as file:
        _documents(pl.concat([words, names]).gather(tokens), lengths, shape).write_ndjson(file)
    ids = "e" + pl.int_range(len(names), eager=True).cast(pl.String)
    facts = {"head": ids.gather(head), "relation": "r" + pl.Series(relation).cast(pl.String)}
    is_known = (relation > 0) & (np.arange(n_pairs) % 10 != 8)
    pl.DataFrame(facts | {"tail": ids.gather(tail)}).filter(is_known).write_csv(folder / "known.csv")
    pl.DataFrame({"id": ids, "name": names}).write_csv(folder / "entities.csv")


def _zipf(highest: int, size: int, rng: np.random.Generator, skew: int = 1) -> np.ndarray:
    """Numbers from 1, each about as common as one over itself. A `skew` favours the first still more."""
    return ((highest + 1) ** rng.random(size) ** skew).astype(int)


def _invent(n_words: int, shape: Shape, rng: np.random.Generator) -> pl.Series:
    """Distinct words, the shortest first."""
    parts = HAN if shape.chinese else SYLLABLES
    numbers = np.append(np.arange(len(parts)), len(parts) + rng.choice(len(parts) ** 2, n_words, False))
    spelt = [(parts[n // len(parts) - 1] if n >= len(parts) else "") + parts[n % len(parts)] for n in numbers]
    return pl.Series(spelt[:n_words])


def _names(n_names: int, shape: Shape, rng: np.random.Generator) -> pl.Series:
    parts = rng.choice(HAN if shape.chinese else SYLLABLES, (n_names, 5))
    if shape.chinese:
        return pl.Series(["".join(own[:3]) for own in parts])
    return pl.Series([f"{''.join(own[:2])} {''.join(own[2:])}".title() for own in parts])


def _documents(tokens: pl.Series, lengths: np.ndarray, shape: Shape) -> pl.DataFrame:
    space, stop = ("", "。") if shape.chinese else (" ", ".")
    table = pl.DataFrame({"sentence": np.arange(len(lengths)).repeat(lengths), "text": tokens})
    text, document = pl.col("text"), pl.col("sentence") // shape.in_a_document
    return (
        table.group_by("sentence", maintain_order=True)
        .agg(text.str.join(space))
        .with_columns(text.str.head(1).str.to_uppercase() + text.str.slice(1) + stop)
        .group_by(pl.format("d{}", document).alias("id"), maintain_order=True)
        .agg(text.str.join(space))
    )
