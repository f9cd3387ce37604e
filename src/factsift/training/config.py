"""Config files: a flat table of settings in TOML or JSON, or the name of one that ships with factsift."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from factsift.errors import InputError, unknown_name
from factsift.formats.lines import read_lines

Config = str | Path | Mapping[str, Any] | None

_SHIPPED = Path(__file__).parents[1] / "configs"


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
