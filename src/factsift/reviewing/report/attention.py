"""A page that shows what a model attends to for one pair: words, sentences, relations and bags."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from factsift.core.arrays import Array
from factsift.reviewing.report.rendering import render, role_at


@dataclass(frozen=True)
class _Word:
    text: str
    role: str
    weight: float | None
    shade: float


def write_attention_page(path: Path, view: dict[str, Any]) -> None:
    """Write the page for an `AttentionView` as a dict. What the system does not compute is left out."""
    sentences = view["sentences"]
    page = render(
        "attention.html",
        view=view,
        words=[_words(sentence) for sentence in sentences],
        similarities=_heat_map(view, "similarities"),
        weights=_heat_map(view, "weights"),
    )
    path.write_text(page, encoding="utf-8")


def _words(sentence: dict[str, Any]) -> list[_Word]:
    tokens, weights = sentence["tokens"], sentence["word_weights"]
    shades = _shades(np.array(weights or [0] * len(tokens)))
    return [
        _Word(token, role_at(index, sentence["head"], sentence["tail"]), weight, shade)
        for index, (token, weight, shade) in enumerate(
            zip(tokens, weights or [None] * len(tokens), shades, strict=True)
        )
    ]


def _heat_map(view: dict[str, Any], key: str) -> list[tuple[str, list[tuple[float, float]]]]:
    """A row for each relation, since their names are long, with each sentence's (value, shade)."""
    columns = [sentence[key] for sentence in view["sentences"]]
    if not columns or None in columns:
        return []
    values = np.transpose(columns)
    return [
        (relation, list(zip(row, shades, strict=True)))
        for relation, row, shades in zip(view["relations"], values, _shades(values), strict=True)
    ]


def _shades(values: Array) -> Array:
    """From 0 to 1: the largest value is 1, and 0 is zero or, if some value is negative, the smallest."""
    lifted = values - values.min(initial=0)
    return lifted / (lifted.max(initial=0) or 1)
