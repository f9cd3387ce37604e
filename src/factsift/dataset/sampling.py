"""A sample of a dataset for training, whose size does not grow with the corpus."""

from collections.abc import Callable

import numpy as np

from factsift.core.arrays import Array, blocks, sample_parts, sizes_of
from factsift.core.records import Dataset
from factsift.core.tally import Tally
from factsift.dataset.split import dev_mask

MAX_ROWS = 400_000
"""No bag of a smaller dataset is cut. A larger one gets about so many labelled rows, and as many NA rows."""

BAG_SIZES = (1_000, 500, 250, 125, 64, 32)
"""Bags are cut to the first of these that brings the labelled rows within `MAX_ROWS`, or else the last."""

NA_PAIRS, NA_FOR_EACH = 150_000, 20
"""Of the NA pairs, so many are kept, or so many for each labelled pair if that is more."""

_WHOLE = 2**62  # a limit that cuts no bag


def training_sample(dataset: Dataset, tally: Tally, *, all_na: bool, seed: int) -> Dataset:
    """Every pair with a label or a verdict, and `all_na` pairs or a random share. Facts stay whole."""
    trusted = np.union1d(dataset.labels[:, 0], dataset.locate(dataset.verdicts[:, :3])[:, 0])
    sizes, limit = sizes_of(dataset.pairs.offsets, trusted), _bag_limit(dataset, trusted)
    n_na, n_rows, share = len(dataset.pairs) - len(trusted), int(sizes.clip(max=limit).sum()), 1.0
    if n_na and not all_na:
        n_na_rows = _count_rows(dataset, limit) - n_rows
        share = min(max(NA_PAIRS, NA_FOR_EACH * len(trusted)) / n_na, max(MAX_ROWS, n_rows) / n_na_rows)
    if share >= 1 and limit == _WHOLE:
        return dataset
    rng = np.random.default_rng(seed)
    pairs = np.union1d(trusted, _chosen(dataset, lambda part: rng.random(len(part.pairs)) < share))
    sample = dataset.regroup(pairs, *sample_parts(dataset.pairs.offsets, pairs, limit, rng))
    tally.drop("NA pairs that training did not sample", len(dataset.pairs) - len(pairs))
    tally.drop(
        "rows of large bags that training did not sample",
        sizes_of(dataset.pairs.offsets, pairs).sum() - len(sample.rows),
    )
    return sample


def dev_sample(dataset: Dataset, *, held_out: bool, seed: int) -> Dataset:
    """Of all pairs, or the `held_out` ones. Each has the same chance, so precision keeps its meaning."""
    rng = np.random.default_rng(seed)
    limit = _bag_limit(dataset, np.unique(dataset.labels[:, 0]))
    share = MAX_ROWS / max(1, _count_rows(dataset, limit, dev_mask if held_out else None))
    if share >= 1 and limit == _WHOLE and not held_out:
        return dataset
    pairs = _chosen(
        dataset, lambda part: (rng.random(len(part.pairs)) < share) & (not held_out or dev_mask(part))
    )
    return dataset.regroup(pairs, *sample_parts(dataset.pairs.offsets, pairs, limit, rng))


def _bag_limit(dataset: Dataset, labelled: Array) -> int:
    """The same for NA bags, or the size of a bag would give its label away."""
    if len(dataset.rows) <= MAX_ROWS:
        return _WHOLE
    sizes = sizes_of(dataset.pairs.offsets, labelled)
    return next((limit for limit in BAG_SIZES if sizes.clip(max=limit).sum() <= MAX_ROWS), BAG_SIZES[-1])


def _count_rows(dataset: Dataset, limit: int, among: Callable[[Dataset], Array] | None = None) -> int:
    parts = map(dataset.view, blocks(len(dataset.pairs)))
    return sum(
        int(np.diff(part.pairs.offsets).clip(max=limit).sum(where=among(part) if among else True))
        for part in parts
    )


def _chosen(dataset: Dataset, choose: Callable[[Dataset], Array]) -> Array:
    chosen = [
        block.start + np.flatnonzero(choose(dataset.view(block))) for block in blocks(len(dataset.pairs))
    ]
    return np.concatenate([np.empty(0, np.int64), *chosen])
