"""The content of `metrics.json`. `docs/outputs.md` and `docs/review.md` explain it."""

from typing import NotRequired, TypedDict

from factsift.core.records import TrainingRecord
from factsift.reviewing.sampling import Draw


class RelationFigures(TypedDict):
    relation: str
    facts: int
    matched: int
    sentences: int
    too_few: bool
    auc: float | None
    new: int
    wordings: list[str]  # none if the relation is unchecked
    curve: dict[str, list[float]]


class Export(TypedDict):
    file: str
    precision: float
    top: int
    facts: int
    estimate: NotRequired[float]
    low: NotRequired[float]
    high: NotRequired[float]


class RunMetrics(TrainingRecord):
    system: str
    checker: str | None
    new_facts: int
    examples: dict[str, list[str]]
    relations: list[RelationFigures]
    curve: dict[str, list[float]]
    review: Draw
    # From `calibrate`
    reviewed: NotRequired[dict[str, dict[str, int]]]
    reviewed_precision: NotRequired[dict[str, dict[str, float]]]
    unstated: NotRequired[dict[str, float]]
    export: NotRequired[Export]
    # From `demo`
    notice: NotRequired[str]
    hidden_facts: NotRequired[int]
    hidden_facts_found: NotRequired[int]
