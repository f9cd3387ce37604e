"""The keyword arguments that several verbs share. `docs/commands.md` explains each."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict, cast

from factsift.core.paths import Source
from factsift.dataset.from_records import RecordOptions
from factsift.dataset.sources import TextOptions
from factsift.systems.checking.checker import Checker
from factsift.systems.training.recipe import Config


class ListOptions(TypedDict, total=False):
    top: int | None
    mirrors: bool


class RecipeOptions(TypedDict, total=False):
    config: Config
    vectors: str | Path | None
    seed: int
    epochs: int | None


class ReadingOptions(TextOptions, total=False):
    """Those of every verb that reads a corpus and checks facts against it."""

    schema: Source | None
    checker: str | Path | Checker | None
    threads: int | None
    scheduler: str | None  # the address of a Dask cluster


class ExtractOptions(ReadingOptions, ListOptions):
    pass


class CheckOptions(ReadingOptions, RecordOptions, total=False):
    device: str


class RunOptions(ExtractOptions, RecipeOptions, total=False):
    system: str | None
    device: str


class TrainOptions(RecordOptions, RecipeOptions, total=False):
    threads: int | None
    device: str


def part_of[Part](options: Mapping[str, object], part: type[Part]) -> Part:
    """The options that one stage takes."""
    return cast(Part, {name: value for name, value in options.items() if name in part.__annotations__})
