"""Names from a trained tagger: a spaCy pipeline, or a Hugging Face token classifier."""

import re
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from factsift.core.errors import SettingsError, import_extra
from factsift.mentions.mention import Span
lazy from factsift.mentions.token_classifier import TokenClassifier

Tagger = Callable[[list[str]], list[list[Span]]]
"""For each text its spans, in order, none overlapping."""

_SPACY_PACKAGE = re.compile(r"[a-z]{2,3}_\w+")
_ON_THE_HUB = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_NOT_FOR_NAMES = ["lemmatizer", "parser", "textcat", "textcat_multilabel"]


def load_tagger(name: str, threads: int = 1) -> Tagger:
    """spaCy's folders have a `config.cfg`, and its packages are named like `en_core_web_sm`."""
    path = Path(name).expanduser()
    if (path / "config.cfg").is_file():
        return partial(_tag_with_spacy, _load_spacy(str(path)))
    if path.is_dir():
        name = str(path)
    elif _SPACY_PACKAGE.fullmatch(name):
        return partial(_tag_with_spacy, _load_spacy(name))
    elif not name or name.startswith(("/", ".", "~")) or path.exists():
        raise SettingsError(f"The tagger {name!r} is no folder. Give a model's folder, or its name.")
    return TokenClassifier(name, threads)


def can_load_by_name(name: str) -> bool:
    """For the tagger that a model names. Of a folder it has only the last part, which leads nowhere."""
    return bool(_ON_THE_HUB.fullmatch(name) or (_SPACY_PACKAGE.fullmatch(name) and find_spec(name)))


def _load_spacy(name: str) -> Any:
    spacy = import_extra("spacy", extra="spacy", purpose="A spaCy tagger")
    try:
        pipeline = spacy.load(name, disable=_NOT_FOR_NAMES)
    except (OSError, ValueError) as error:
        raise SettingsError(
            f"The tagger {name!r} is neither an installed spaCy pipeline nor the folder of one. Install it "
            "(python -m spacy download NAME), or give a Hugging Face model as OWNER/NAME."
        ) from error
    if not any("doc.ents" in pipeline.get_pipe_meta(part).assigns for part in pipeline.pipe_names):
        raise SettingsError(
            f"The spaCy pipeline {name!r} finds no entities. Choose one that does, such as en_core_web_sm."
        )
    return pipeline


def _tag_with_spacy(pipeline: Any, texts: list[str]) -> list[list[Span]]:
    return [
        [Span(found.start_char, found.end_char, found.label_) for found in doc.ents]
        for doc in pipeline.pipe(texts, batch_size=32)
    ]
