"""The content of `metrics.json`. `docs/outputs.md` and `docs/review.md` explain it."""

from typing import NotRequired, TypedDict

from factsift.core.records import TrainingRecord
from factsift.reviewing.sampling import Draw


class RelationFigures(TypedDict):
    relation: str
    label: NotRequired[str]  # what a graph calls it
    facts: int
    matched: int
    sentences: int
    too_few: bool
    auc: float | None
    new: int
    wordings: list[str]  # none if the relation is unchecked
    taught: int  # the facts that the checker found to learn from
    verdicts: int
    would_help: str  # most, if anything
    curve: dict[str, list[float]]


class Export(TypedDict):
    file: str
    precision: float
    top: int
    facts: int
    estimate: NotRequired[float]
    low: NotRequired[float]
    high: NotRequired[float]


class ReviewFigures(TypedDict, total=False):
    """What the verdicts show."""

    reviewed: dict[str, dict[str, int]]
    reviewed_precision: dict[str, dict[str, float]]
    trusted: int  # the length of the longest top that is 90% right
    unstated: dict[str, float]


class RunMetrics(TrainingRecord, ReviewFigures):
    system: str
    checker: str | None
    new_facts: int
    examples: dict[str, list[str]]
    relations: list[RelationFigures]
    curve: dict[str, list[float]]
    review: Draw
    run_number: NotRequired[int]  # from 1, among the runs into one folder
    # From `calibrate`
    export: NotRequired[Export]
    # From `demo`
    notice: NotRequired[str]
    hidden_facts: NotRequired[int]
    hidden_facts_found: NotRequired[int]
