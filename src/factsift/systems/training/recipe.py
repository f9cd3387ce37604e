"""What to train: a system, its settings, its word vectors and a seed, all checked before any work."""

import json
import operator
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

lazy from pydantic import TypeAdapter, ValidationError

from factsift.core.errors import InputError, SettingsError, unknown_name, warn
from factsift.core.paths import without_folder
from factsift.formats.lines import read_lines
from factsift.systems.catalogue import PRETRAINED, neural_systems
from factsift.systems.settings import LINEAR_NAMES, LinearSettings, Settings
from factsift.systems.training.pretrained import REPOSITORY, fetch_pretrained

Config = str | Path | Mapping[str, Any] | None

_SHIPPED = Path(__file__).parent / "configs"


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}


def read_config(config: Config) -> dict[str, Any]:
    if config is None or isinstance(config, Mapping):
        return dict(config or {})
    path, shipped = Path(config), shipped_configs()
    if not path.is_file() and path.stem == str(config):
        if path.stem.lower() not in shipped:
            raise unknown_name("config file or shipped config", path.stem, shipped)
        path = shipped[path.stem.lower()]
    text = "".join(read_lines(path, "utf-8"))
    try:
        table = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        fix = "Write one setting on each line, as in: hidden_width = 100"
        raise InputError(f"this is neither TOML nor JSON: {error}", fix, source=path) from error
    if not table:
        raise InputError("the file holds no setting", "Add one, as in: hidden_width = 100", source=path)
    return table


DEFAULT_SYSTEM = "sift"
CORPUS_VECTORS, NO_VECTORS = "corpus", "none"


@dataclass(frozen=True)
class Recipe:
    system: str
    settings: Settings | LinearSettings
    vectors: str | None  # a path, CORPUS_VECTORS or PRETRAINED
    seed: int
    first_pass: Recipe | None = None

    @property
    def samples_na(self) -> bool:
        return self.system not in LINEAR_NAMES and neural_systems()[self.system].method.strategy.samples_na

    @property
    def table_epochs(self) -> int:
        """The most that the document stage trains for. Only `sift` and `sift-deep` have one."""
        return self.settings.table_epochs if isinstance(self.settings, Settings) and self.samples_na else 0

    def describe(self) -> dict[str, Any]:
        """For a report or a saved model, so without the folder that the vectors lay in."""
        vectors = self.vectors and Path(self.vectors).name
        settings = self.settings.describe() if isinstance(self.settings, Settings) else asdict(self.settings)
        if parser := settings.get("parser"):
            settings["parser"] = without_folder(parser)
        return {"system": self.system, "vectors": vectors, "seed": self.seed, **settings}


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
    chosen = neural_systems()[system]
    vectors, defaults = _choose_vectors(vectors, chosen.vectors), chosen.encoder.defaults
    if vectors == CORPUS_VECTORS and defaults.names is None and not chosen.encoder.has_backbone:
        given.setdefault("names", "joined")
    recipe = Recipe(system, change_settings(defaults, given), vectors, seed)
    if chosen.first_pass:
        first = choose_recipe(chosen.first_pass, None, vectors or NO_VECTORS, seed, given.get("epochs"))
        return replace(recipe, first_pass=first)
    return recipe


def _choose_vectors(given: str | Path | None, default: str | None) -> str | None:
    vectors = default if given is None else given
    if vectors != PRETRAINED or fetch_pretrained():
        return None if vectors in (None, NO_VECTORS) else str(vectors)
    problem = f"The word vectors of {REPOSITORY} cannot be fetched from the Hugging Face hub"
    if given is not None:
        raise SettingsError(f"{problem}. Check the network, or use --vectors corpus.")
    warn(f"{problem}, so vectors are learnt from the corpus.")
    return CORPUS_VECTORS


def change_settings[AnySettings: (Settings, LinearSettings)](
    defaults: AnySettings, given: dict[str, Any]
) -> AnySettings:
    """The defaults with the given values, whose types are checked."""
    if not given:
        return defaults
    values = asdict(defaults)
    if foreign := [name for name in given if name not in values]:
        warn(f"These settings belong to other systems and have no effect here: {', '.join(foreign)}.")
    try:
        return TypeAdapter(type(defaults)).validate_python(values | given)
    except ValidationError as error:
        first = error.errors()[0]
        raise SettingsError(
            f"The setting {first['loc'][0]} cannot be {first['input']!r}. {first['msg']}."
        ) from error
