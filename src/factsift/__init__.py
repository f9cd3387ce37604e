"""Distantly supervised relation extraction: text and a partial knowledge base in, ranked new facts out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from factsift.errors import (
    FactsiftError,
    InputError,
    MissingExtraError,
    OutputError,
    SettingsError,
    TrainingError,
)
from factsift.progress import show_progress

if TYPE_CHECKING:
    from factsift.api.align import align
    from factsift.api.calibrate import calibrate
    from factsift.api.compare import compare
    from factsift.api.demo import demo
    from factsift.api.inspect import inspect
    from factsift.api.run import run
    from factsift.api.train import train
    from factsift.api.tune import tune
    from factsift.api.use import evaluate, extract
    from factsift.extractor.model import Model, load

__version__ = "0.1.0"

__all__ = [
    "FactsiftError",
    "InputError",
    "MissingExtraError",
    "Model",
    "OutputError",
    "SettingsError",
    "TrainingError",
    "align",
    "calibrate",
    "compare",
    "demo",
    "evaluate",
    "extract",
    "inspect",
    "load",
    "run",
    "show_progress",
    "train",
    "tune",
]

_HOMES = {"evaluate": "api.use", "extract": "api.use", "load": "extractor.model", "Model": "extractor.model"}


def __getattr__(name: str) -> Any:
    """Import a verb when it is first used, since torch alone takes over a second."""
    if name not in __all__:
        raise AttributeError(f"module 'factsift' has no attribute {name!r}")
    return getattr(import_module(f"factsift.{_HOMES.get(name, f'api.{name}')}"), name)


def __dir__() -> list[str]:
    return __all__
