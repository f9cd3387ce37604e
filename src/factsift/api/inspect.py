"""`inspect`: what a dataset or a model holds."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any, Unpack

import numpy as np
import polars as pl

from factsift.core.errors import SettingsError
from factsift.core.paths import Source, as_path, is_path
from factsift.core.records import Dataset
from factsift.core.tally import Tally
from factsift.dataset import statistics as survey
from factsift.dataset.from_records import RecordOptions
from factsift.dataset.opening import open_data, require_a_use
from factsift.dataset.overlap import OVERLAP, overlap_of
from factsift.dataset.statistics import relation_table
lazy from factsift.api.model import Model, load

_TABLES = ("relations", "samples", "unmatched_names", "frequent_names", "bag_sizes")


@dataclass(frozen=True)
class Inspection:
    """The tables after `relations` are made when first asked for, and are empty for a model."""

    name: str
    summary: dict[str, Any]
    relations: pl.DataFrame
    tally: Tally
    dataset: Dataset | None = field(default=None, repr=False)
    others: list[Inspection] = field(default_factory=list, repr=False)  # the further splits

    @cached_property
    def samples(self) -> pl.DataFrame:
        """A few sentences for each relation, NA included, with the spans of head and tail."""
        return survey.sample_sentences(self.dataset) if self.dataset else pl.DataFrame()

    @cached_property
    def unmatched_names(self) -> pl.DataFrame:
        """The entities that are in no pair, those with the most known facts first."""
        return survey.unmatched_names(self.dataset) if self.dataset else pl.DataFrame()

    @cached_property
    def frequent_names(self) -> pl.DataFrame:
        """The entities that are in so many sentences that their name may also mean something else."""
        return survey.frequent_names(self.dataset) if self.dataset else pl.DataFrame()

    @cached_property
    def bag_sizes(self) -> pl.DataFrame:
        """How many pairs have 1 sentence, 2, 3 to 4, 5 to 8 and so on."""
        return survey.bag_sizes(self.dataset) if self.dataset else pl.DataFrame()

    @cached_property
    def overlap(self) -> pl.DataFrame:
        """For each two splits, how much of the later one is also in the earlier one."""
        splits = [(split.name, split.dataset) for split in (self, *self.others) if split.dataset]
        rows = [
            (later_name, earlier_name, *row)
            for (earlier_name, earlier), (later_name, later) in combinations(splits, 2)
            for row in overlap_of(later, earlier)
        ]
        return pl.DataFrame(rows, {"split": pl.String, "also_in": pl.String, **OVERLAP}, orient="row")

    def as_dict(self) -> dict[str, Any]:
        """Everything, for JSON."""
        found = {"name": self.name, **self.summary, **vars(self.tally)}
        found |= {name: getattr(self, name).to_dicts() for name in _TABLES[: None if self.dataset else 1]}
        if self.others:
            found |= {
                "others": [other.as_dict() for other in self.others],
                "overlap": self.overlap.to_dicts(),
            }
        return found


def inspect(
    source: Source | Dataset | Model, *others: Source | Dataset, **reading: Unpack[RecordOptions]
) -> Inspection:
    """Describe a model, its folder, or anything that `train` takes as data. `others` are further splits."""
    require_a_use(reading, *(sources := (source, *others)))
    names = [str(given) if is_path(given) else f"data {place}" for place, given in enumerate(sources, 1)]
    if any(
        hasattr(given, "scorer") or (is_path(given) and (as_path(given) / "model.json").is_file())
        for given in sources
    ):
        if others:
            raise SettingsError("A model is inspected on its own. `evaluate` tells what data shares with it.")
        return _inspect_model(source, names[0])
    first, *rest = (
        _inspect_data(open_data(given, **reading), name) for given, name in zip(sources, names, strict=True)
    )
    first.others.extend(rest)
    return first


def _inspect_data(dataset: Dataset, name: str) -> Inspection:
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
    return Inspection(name, summary, relation_table(dataset), dataset.tally, dataset)


def _inspect_model(source: Any, name: str) -> Inspection:
    model = load(source) if is_path(source) else source
    summary = {
        "kind": "model",
        "folds": len(model.scorers),
        "entities": len(model.entities.ids),
        "threshold": model.threshold,
        **{f"dev {name}": figure for name, figure in (model.training["dev"] or {}).items()},
        **model.training["settings"],
        **model.scorers[0].state()[0].get("features", {}),
    }
    return Inspection(name, summary, pl.DataFrame({"relation": model.relations[1:]}), Tally())
