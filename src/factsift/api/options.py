"""The keyword arguments that several verbs share. `docs/commands.md` explains each."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict, cast

from factsift.dataset.from_records import RecordOptions
from factsift.dataset.sources import TextOptions
from factsift.systems.training.recipe import Config


class ListOptions(TypedDict, total=False):
    top: int | None
    mirrors: bool


class RecipeOptions(TypedDict, total=False):
    config: Config
    vectors: str | Path | None
    seed: int
    epochs: int | None


class ExtractOptions(TextOptions, ListOptions, total=False):
    threads: int | None
    scheduler: str | None  # the address of a Dask cluster


class RunOptions(ExtractOptions, RecipeOptions, total=False):
    system: str | None
    device: str


class TrainOptions(RecordOptions, RecipeOptions, total=False):
    threads: int | None
    device: str


def part_of[Part](options: Mapping[str, object], part: type[Part]) -> Part:
    """The options that one stage takes."""
    return cast(Part, {name: value for name, value in options.items() if name in part.__annotations__})
