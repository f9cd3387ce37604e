"""A model's scores on labelled data, and the figures that follow."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import polars as pl

from factsift.core.arrays import Array, distinct_rows, owners_of
from factsift.core.errors import InputError, unknown_name, warn
from factsift.core.records import Dataset
from factsift.evaluation.held_out import Gold, with_sentences
from factsift.evaluation.ranking import RankMetrics

Level = Literal["pair", "sentence"]
SentenceChoice = Literal["one", "two", "all"]


@dataclass(frozen=True)
class Evaluation:
    """`metrics` has the figures, `curve` the precision-recall curve, and `predictions` every score."""

    level: Level
    dataset: Dataset = field(repr=False)
    relations: list[str] = field(repr=False)
    scores: Array = field(repr=False)  # (n_pairs or n_rows, n_relations)
    threshold: float
    n_trained_pairs: int  # of the dataset's pairs, those that the model trained on

    @cached_property
    def gold(self) -> Gold:
        return (Gold.of_pairs if self.level == "pair" else Gold.of_rows)(self.dataset, self.relations)

    @cached_property
    def ranking(self) -> RankMetrics:
        return self.gold.rank(self.scores, self.threshold)

    @cached_property
    def metrics(self) -> dict[str, Any]:
        figures = self.ranking.as_dict()
        if self.level == "sentence":
            figures |= {**self.gold.micro_f1(self.scores), "threshold": None}
        return figures | {
            "level": self.level,
            "pairs": len(self.dataset.pairs),
            "rows": len(self.dataset.rows),
            "pairs_seen_in_training": self.n_trained_pairs,
            "unseen_relations": self.gold.unseen,
        }

    @property
    def curve(self) -> pl.DataFrame:
        return pl.DataFrame(vars(self.ranking.curve))

    @cached_property
    def predictions(self) -> pl.DataFrame:
        """`head, relation, tail, score`, after `row`, the number of the input's record, at sentence level."""
        dataset, n_relations = self.dataset, len(self.relations) - 1
        items = pairs = np.arange(len(self.scores))
        columns = {}
        if self.level == "sentence":
            numbers = items
            if len(dataset.records):
                numbers, items = distinct_rows(dataset.records[:, :2]).T
            columns["row"], pairs = numbers.repeat(n_relations), owners_of(dataset.pairs.offsets)[items]
        ids = pl.Series(dataset.entities.ids, dtype=pl.String)
        return pl.DataFrame(
            {
                **columns,
                "head": ids.gather(dataset.pairs.head[pairs].repeat(n_relations)),
                "relation": pl.Series(self.relations[1:]).gather(np.tile(np.arange(n_relations), len(pairs))),
                "tail": ids.gather(dataset.pairs.tail[pairs].repeat(n_relations)),
                "score": self.scores[items, 1:].ravel(),
            }
        )


def bags_to_judge(dataset: Dataset, level: Level, sentences: SentenceChoice | None, seed: int) -> Dataset:
    """The whole dataset, or its One, Two or All form."""
    if level not in get_args(Level):
        raise unknown_name("level", level, get_args(Level))
    if sentences is None:
        return dataset
    if sentences not in get_args(SentenceChoice):
        raise unknown_name("choice of sentences", sentences, get_args(SentenceChoice))
    dataset = with_sentences(dataset, {"one": 1, "two": 2, "all": None}[sentences], seed)
    if not len(dataset.pairs):
        raise InputError("No pair has two sentences, which One, Two and All need", "Leave out --sentences")
    return dataset


def warn_of_overlap(subject: str, n_pairs: int) -> None:
    if n_pairs:
        warn(f"{subject} share {n_pairs:,} pairs with the training data, which flatters the figures.")
