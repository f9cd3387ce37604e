"""The transformers library, for backbones and taggers."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

lazy import huggingface_hub as hub

from factsift.core.errors import FactsiftError, SettingsError, import_extra

_MODEL_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]


def model_folder(name: str) -> str:
    """The folder of this name, or else that of the hub's model in its cache. No code or pickle is fetched.

    The user's token is sent only for a model that the hub refuses without it.
    """
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder)
    fetch = partial(hub.snapshot_download, name, allow_patterns=_MODEL_FILES, ignore_patterns="*/*")
    try:
        return str(fetch(token=False))
    except hub.errors.RepositoryNotFoundError:  # private or gated
        return str(fetch())


@contextmanager
def quiet_transformers(purpose: str) -> Iterator[Any]:
    """The library, without its bars and its reports on the heads that we do not use."""
    library = import_extra("transformers", extra="transformers", purpose=purpose)
    level, had_bars = library.logging.get_verbosity(), library.logging.is_progress_bar_enabled()
    library.logging.set_verbosity(logging.ERROR)
    library.logging.disable_progress_bar()
    try:
        yield library
    finally:
        library.logging.set_verbosity(level)
        if had_bars:
            library.logging.enable_progress_bar()


@contextmanager
def loading(subject: str, fix: str) -> Iterator[None]:
    """Turn whatever the hub, the tokenizers or safetensors raise into one message about `subject`."""
    try:
        yield
    except FactsiftError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise SettingsError(f"{subject} cannot be loaded: {cause}. {fix}.") from error
