"""The transformers library, for backbones and taggers."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

lazy import huggingface_hub as hub
lazy from huggingface_hub.errors import LocalEntryNotFoundError, RepositoryNotFoundError
lazy from huggingface_hub.utils import disable_progress_bars

from factsift.core.errors import FactsiftError, SettingsError, import_extra
from factsift.core.progress import step

_MODEL_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]


def model_folder(name: str, revision: str | None = None) -> Path:
    """The folder of this name, or else that of the hub's model in its cache. No code or pickle is fetched.

    The user's token is sent only for a model that the hub refuses without it.
    """
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    fetch = partial(
        hub.snapshot_download, name, revision=revision, allow_patterns=_MODEL_FILES, ignore_patterns="*/*"
    )
    if revision:  # a pinned model never changes, so the hub is asked only if it is not here
        with suppress(LocalEntryNotFoundError):
            return Path(fetch(local_files_only=True, token=False))
        # One quick try first: with no network, a download tries again for half a minute.
        hub.get_hf_file_metadata(
            hub.hf_hub_url(name, "config.json", revision=revision), timeout=5, token=False
        )
    with step(f"Fetching {name}"), disable_progress_bars():
        try:
            return Path(fetch(token=False))
        except RepositoryNotFoundError:  # private or gated
            return Path(fetch())


def pinned_folder(name: str, revision: str) -> Path | None:
    """`model_folder` for a model that the work can do without. None if it is out of reach."""
    try:
        return model_folder(name, revision)
    except Exception:  # the hub, its HTTP client and a proxy each raise their own
        return None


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


def load_tokenizer(library: Any, folder: Path) -> Any:
    """Inside `loading`. With no files for it, transformers makes a tokenizer that knows no word."""
    tokenizer = library.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if not any(
        (folder / name).is_file() for name in ("tokenizer.json", *tokenizer.vocab_files_names.values())
    ):
        raise FileNotFoundError("it has no tokenizer. Save that in the model's folder too")
    return tokenizer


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
