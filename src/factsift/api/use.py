"""`evaluate` and `extract`, for a model or its folder."""

from pathlib import Path
from typing import Any

from factsift.extractor.evaluation import Evaluation
from factsift.extractor.fact_lists import Extraction
from factsift.extractor.model import Model, load


def evaluate(model: Model | str | Path, data: Any, *, device: str = "cpu", **options: Any) -> Evaluation:
    """`Model.evaluate`. A folder is loaded onto `device` first."""
    return _opened(model, device).evaluate(data, **options)


def extract(model: Model | str | Path, corpus: Any, *, device: str = "cpu", **options: Any) -> Extraction:
    """`Model.extract`. A folder is loaded onto `device` first."""
    return _opened(model, device).extract(corpus, **options)


def _opened(model: Model | str | Path, device: str) -> Model:
    return model if isinstance(model, Model) else load(model, device=device)
