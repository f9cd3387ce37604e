"""The transformers library, for backbones and taggers."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from factsift.errors import FactsiftError, SettingsError, import_extra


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
