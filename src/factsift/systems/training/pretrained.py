"""The default word vectors: the input table of a small transformer, which needs no transformer to read."""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
lazy import huggingface_hub as hub

from factsift.core.records import Vectors

REPOSITORY, REVISION = "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"

_TABLE = "embeddings.word_embeddings.weight"
_FIRST_WORD = 2_000  # the rows before it are unused, or single characters


@cache
def fetch_pretrained() -> tuple[Path, Path] | None:
    """The tokenizer and the weights, from the hub's cache once they are there. None if out of reach."""

    def fetch(name: str) -> Path:
        if not hub.try_to_load_from_cache(REPOSITORY, name, revision=REVISION):
            # One quick try first: with no network, a download tries again for half a minute.
            hub.get_hf_file_metadata(
                hub.hf_hub_url(REPOSITORY, name, revision=REVISION), timeout=5, token=False
            )
        return Path(hub.hf_hub_download(REPOSITORY, name, revision=REVISION, token=False))

    try:
        return fetch("tokenizer.json"), fetch("model.safetensors")
    except Exception:  # the hub, its HTTP client and a proxy each raise their own
        return None


def read_pretrained(width: int) -> Vectors:
    """The table's `width` principal components, each of the same variance."""
    files = fetch_pretrained()
    assert files is not None
    with safe_open(files[1], "np") as weights:
        table = weights.get_tensor(_TABLE)
    table = table - table[_FIRST_WORD:].mean(0)
    variances, axes = np.linalg.eigh(table[_FIRST_WORD:].T @ table[_FIRST_WORD:])
    table = table @ (axes / np.sqrt(variances))[:, -width:]
    table /= np.linalg.norm(table[_FIRST_WORD:], axis=1).mean()
    return Vectors([], table, files[0].read_text("utf-8"))
