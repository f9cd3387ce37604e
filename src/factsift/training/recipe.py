"""What to train: a system, its settings, its word vectors and a seed, all checked before any work."""

from __future__ import annotations

import operator
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

from factsift.errors import SettingsError, unknown_name
from factsift.linear.settings import LinearSettings
from factsift.progress import note
from factsift.settings import Settings
from factsift.training.config import Config, read_config
from factsift.training.systems import neural_systems

DEFAULT_SYSTEM = "sift"
CORPUS_VECTORS = "corpus"
LINEAR_NAMES = ("mintz", "multir", "mimlre")  # named here, so that only their users wait for scipy

AnySettings = TypeVar("AnySettings", Settings, LinearSettings)


@dataclass(frozen=True)
class Recipe:
    system: str
    settings: Settings | LinearSettings
    vectors: str | None  # a path, or CORPUS_VECTORS
    seed: int

    def describe(self) -> dict[str, Any]:
        """For a report or a saved model, so without the folder that the vectors lay in."""
        vectors = self.vectors and Path(self.vectors).name
        return {"system": self.system, "vectors": vectors, "seed": self.seed, **asdict(self.settings)}


def choose_recipe(
    system: str | None = None,
    config: Config = None,
    vectors: str | Path | None = None,
    seed: int = 0,
    epochs: int | None = None,
) -> Recipe:
    """An argument goes before the config's entry, and that before the system's default."""
    given = read_config(config)
    named_system, named_vectors = given.pop("system", DEFAULT_SYSTEM), given.pop("vectors", None)
    system = str(named_system if system is None else system).strip().lower()
    vectors = named_vectors if vectors is None else vectors
    seed = operator.index(seed)
    if epochs is not None:
        given["epochs"] = epochs
    if not 0 <= seed < 2**32:
        raise SettingsError(f"The seed must be from 0 to {2**32 - 1}, not {seed}.")
    valid = [field.name for kind in (Settings, LinearSettings) for field in fields(kind)]
    for name in given:
        if name not in valid:
            raise unknown_name("setting", name, ["system", "vectors", *dict.fromkeys(valid)])

    if system in LINEAR_NAMES:
        return Recipe(system, change_settings(LinearSettings(), given), None, seed)
    if system not in neural_systems():
        raise unknown_name("system", system, [*neural_systems(), *LINEAR_NAMES])
    defaults = neural_systems()[system].encoder.defaults
    if vectors == CORPUS_VECTORS and defaults.names is None:
        given.setdefault("names", "joined")
    return Recipe(system, change_settings(defaults, given), None if vectors is None else str(vectors), seed)


def change_settings(defaults: AnySettings, given: dict[str, Any]) -> AnySettings:
    """The defaults with the given values, whose types are checked."""
    if not given:
        return defaults
    from pydantic import TypeAdapter, ValidationError

    values = asdict(defaults)
    if foreign := [name for name in given if name not in values]:
        note(f"These settings belong to other systems and have no effect here: {', '.join(foreign)}.")
    try:
        return TypeAdapter(type(defaults)).validate_python(values | given)
    except ValidationError as error:
        first = error.errors()[0]
        raise SettingsError(
            f"The setting {first['loc'][0]} cannot be {first['input']!r}. {first['msg']}."
        ) from error
