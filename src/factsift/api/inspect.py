"""`inspect`: what a dataset or a model holds."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from factsift.bags.data import open_data
from factsift.formats.files import is_path
from factsift.records import Dataset, Tally

FEW_FACTS = 20
"""A relation with fewer facts in the text is flagged as too rare to learn well."""


@dataclass(frozen=True)
class Inspection:
    summary: dict[str, Any]
    relations: pl.DataFrame
    tally: Tally


def inspect(source: Any, *, na: str | None = None, encoding: str = "utf-8") -> Inspection:
    """Describe a model, its folder, or anything that `train` takes as data."""
    if hasattr(source, "scorer") or (is_path(source) and Path(source, "model.json").is_file()):
        return _inspect_model(source)
    dataset = open_data(source, na=na, encoding=encoding)
    sizes = np.diff(dataset.pairs.offsets)
    summary = {
        "kind": "dataset",
        "entities": len(dataset.entities.ids),
        "sentences": len(dataset.sentences),
        "rows": len(dataset.rows),
        "pairs": len(sizes),
        "pairs with a known fact": len(np.unique(dataset.labels[:, 0])),
        "pairs with one sentence": int(np.sum(sizes == 1)),
        "largest bag": int(sizes.max(initial=0)),
    }
    return Inspection(summary, relation_table(dataset), dataset.tally)


def relation_table(dataset: Dataset) -> pl.DataFrame:
    """For each relation: its known facts, those whose pair is in the text, and those pairs' sentences."""
    pairs, relations = dataset.labels.T
    n_relations = len(dataset.relations)
    counts = {
        "relation": dataset.relations,
        "facts": np.bincount(dataset.facts[:, 1], minlength=n_relations),
        "matched": np.bincount(relations, minlength=n_relations),
        "sentences": np.bincount(relations, np.diff(dataset.pairs.offsets)[pairs], n_relations).astype(int),
    }
    return pl.DataFrame(counts)[1:].with_columns(too_few=pl.col("matched") < FEW_FACTS)


def _inspect_model(source: Any) -> Inspection:
    # Here, so that inspecting data does not wait for torch.
    from factsift.extractor.model import load

    model = load(Path(source)) if is_path(source) else source
    summary = {
        "kind": "model",
        "folds": len(model.scorers),
        "entities": len(model.entities.ids),
        "threshold": model.threshold,
        **{f"dev {name}": figure for name, figure in (model.training["dev"] or {}).items()},
        **model.training["settings"],
        **model.scorers[0].state()[0].get("features", {}),
    }
    return Inspection(summary, pl.DataFrame({"relation": model.relations[1:]}), Tally())
