"""What a recipe trains on, and what it is judged on meanwhile."""

from copy import deepcopy
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from factsift.core.arrays import Array, joined_keys
from factsift.core.errors import InputError
from factsift.core.records import Dataset
from factsift.core.tally import Tally
from factsift.dataset.from_records import RecordOptions
from factsift.dataset.opening import open_data
from factsift.dataset.sampling import dev_sample, training_sample
from factsift.dataset.split import dev_mask
from factsift.evaluation.held_out import Gold
from factsift.systems.training.recipe import Recipe


def sample_for(recipe: Recipe | None, dataset: Dataset, tally: Tally) -> Dataset:
    """The papers' systems train on every NA pair, as their authors did."""
    all_na = recipe is None or not recipe.samples_na
    return training_sample(dataset, tally, all_na=all_na, seed=recipe.seed if recipe else 0)


def open_training_data(
    data: Any, dev: Any, recipe: Recipe | None = None, **reading: Unpack[RecordOptions]
) -> tuple[Dataset, Dataset | None]:
    whole = open_data(data, **reading)
    tally = deepcopy(whole.tally)
    sample = sample_for(recipe, whole, tally)
    training = sample if sample is whole else replace(sample, tally=tally)
    if dev is None:
        training, held_out = hold_out(training)
        if held_out is not None and sample is not whole:
            # With too few NA pairs in dev, the threshold would be too low.
            fair = dev_sample(whole, held_out=True, seed=0)
            held_out = fair if len(fair.labels) else held_out
        return training, held_out
    held_out = dev_sample(open_data(dev, **reading), held_out=False, seed=0)
    if len(training.labels) and not Gold.of_pairs(held_out, training.relations).hits.any():
        raise InputError(
            "The dev data has no fact with a relation of the training data",
            "Give dev data that has some, or leave out --dev",
        )
    return training, held_out


def training_part(dataset: Dataset, is_held_out: Array) -> Dataset:
    """The other pairs, and no fact about a held-out pair, since a network may read the known facts."""
    head, tail, facts = dataset.pairs.head[is_held_out], dataset.pairs.tail[is_held_out], dataset.facts
    hidden = np.append(joined_keys(head, tail), joined_keys(tail, head))
    facts = facts[~np.isin(joined_keys(facts[:, 0], facts[:, 2]), hidden)]
    return replace(dataset.select(np.flatnonzero(~is_held_out)), facts=facts)


def hold_out(dataset: Dataset) -> tuple[Dataset, Dataset | None]:
    """Training and dev pairs. Data so small that one of them would have no fact is not split."""
    is_dev = dev_mask(dataset)
    training, dev = training_part(dataset, is_dev), dataset.select(np.flatnonzero(is_dev))
    return (training, dev) if len(training.labels) and len(dev.labels) else (dataset, None)
