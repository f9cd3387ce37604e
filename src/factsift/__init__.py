"""Distantly supervised relation extraction: text and a partial knowledge base in, ranked new facts out."""

from factsift.core.errors import (
    FactsiftError,
    FactsiftWarning,
    InputError,
    MissingExtraError,
    OutputError,
    SettingsError,
    TrainingError,
)
from factsift.core.progress import show_progress
lazy from factsift.api.align import align
lazy from factsift.api.calibrate import calibrate
lazy from factsift.api.check import check
lazy from factsift.api.compare import compare
lazy from factsift.api.demo import demo
lazy from factsift.api.evaluate import evaluate
lazy from factsift.api.inspect import inspect
lazy from factsift.api.model import Model, extract, load
lazy from factsift.api.review import review
lazy from factsift.api.run import run
lazy from factsift.api.train import train
lazy from factsift.api.tune import tune

__version__ = "0.1.0"

__all__ = [
    "FactsiftError",
    "FactsiftWarning",
    "InputError",
    "MissingExtraError",
    "Model",
    "OutputError",
    "SettingsError",
    "TrainingError",
    "align",
    "calibrate",
    "check",
    "compare",
    "demo",
    "evaluate",
    "extract",
    "inspect",
    "load",
    "review",
    "run",
    "show_progress",
    "train",
    "tune",
]
