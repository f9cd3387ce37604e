"""The default word vectors: the input table of a small transformer, which needs no transformer to read."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open

from factsift.core.model_hub import pinned_folder
from factsift.core.records import Vectors

REPOSITORY, REVISION = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"

_TABLE = "embeddings.word_embeddings.weight"
_FIRST_WORD = 2_000  # the rows before it are unused, or single characters


@cache
def fetch_pretrained() -> Path | None:
    return pinned_folder(REPOSITORY, REVISION)


def read_pretrained(width: int) -> Vectors:
    """The table's `width` principal components, each of the same variance."""
    folder = fetch_pretrained()
    assert folder is not None
    with safe_open(folder / "model.safetensors", "np") as weights:
        table = weights.get_tensor(_TABLE)
    table = table - table[_FIRST_WORD:].mean(0)
    variances, axes = np.linalg.eigh(table[_FIRST_WORD:].T @ table[_FIRST_WORD:])
    table = table @ (axes / np.sqrt(variances))[:, -width:]
    table /= np.linalg.norm(table[_FIRST_WORD:], axis=1).mean()
    return Vectors([], table, (folder / "tokenizer.json").read_text("utf-8"))
