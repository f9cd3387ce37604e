"""`train`: labelled data to a model."""

import time
from copy import deepcopy
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import torch

from factsift.bags.data import open_data
from factsift.bags.from_records import RecordOptions
from factsift.bags.sampling import dev_sample, training_sample
from factsift.bags.split import count_pairs_among, pair_keys
from factsift.errors import InputError
from factsift.evaluation.held_out import Gold
from factsift.extraction.scoring import content_of
from factsift.extractor.model import Model
from factsift.extractor.storage import MODEL_FILES, write_model
from factsift.output import optional_folder
from factsift.paths import stamps_in
from factsift.records import Dataset, Tally, Vectors
from factsift.runtime import choose_device, computing, n_threads
from factsift.training.config import Config
from factsift.training.recipe import Recipe, choose_recipe
from factsift.training.trainer import Trainer, hold_out
from factsift.training.vectors import VectorSource
from factsift.work.job import Job, working

_THRESHOLD_WITHOUT_DEV = 0.5
_SAMPLING_NA = ("sift", "sift-deep")


def train(
    data: Any,
    *,
    out: str | Path | None = None,
    dev: Any = None,
    system: str | None = None,
    config: Config = None,
    vectors: str | Path | None = None,
    seed: int = 0,
    epochs: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    **reading: Unpack[RecordOptions],
) -> Model:
    """Train a system. The epoch and the threshold are chosen on `dev`, or else on a tenth of the pairs."""
    recipe, place = choose_recipe(system, config, vectors, seed, epochs), choose_device(device)
    with optional_folder(out, MODEL_FILES) as folder, computing(threads), working(folder, n_threads()) as job:
        training, held_out = open_training_data(data, dev, recipe, **reading)
        trainer = resuming_trainer(recipe, place, job, training, held_out)
        model = train_model(trainer, training, held_out)
        if folder:
            write_model(model, folder)
    return model


def resuming_trainer(
    recipe: Recipe, device: torch.device, job: Job, training: Dataset, dev: Dataset | None = None
) -> Trainer:
    """One that goes on from the epochs of an earlier attempt at the very same training."""
    vectors = VectorSource(training, dev).vectors_for(recipe)
    checkpoints = job.checkpoints(str(device), *what_decides(recipe, vectors, training, dev))
    return Trainer(recipe, vectors, device, checkpoints=checkpoints)


def what_decides(
    recipe: Recipe, vectors: Vectors | None, training: Dataset, dev: Dataset | None
) -> tuple[object, ...]:
    """What a fingerprint of a training takes in. Vectors count by their content, wherever their file lies."""
    backbone = stamps_in(getattr(recipe.settings, "backbone", None))
    return recipe.describe(), backbone, vectors, content_of(training), dev and content_of(dev)


def sample_for(recipe: Recipe | None, dataset: Dataset, tally: Tally) -> Dataset:
    """The papers' systems train on every NA pair, as their authors did."""
    all_na = recipe is None or recipe.system not in _SAMPLING_NA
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


def train_model(trainer: Trainer, training: Dataset, dev: Dataset | None) -> Model:
    recipe, start = trainer.recipe, time.perf_counter()
    scorer, history = trainer.fit(training, dev, f"Training {recipe.system}")
    seconds, trained_pairs = time.perf_counter() - start, np.unique(pair_keys(training).view(np.int64))
    threshold, figures = _THRESHOLD_WITHOUT_DEV, None
    if dev is not None:
        ranking = Gold.of_pairs(dev, scorer.relations).rank_at_best(scorer.score(dev).pairs)
        n_shared = count_pairs_among(dev, trained_pairs)
        threshold, figures = ranking.best_threshold, ranking.as_dict() | {"pairs_seen_in_training": n_shared}
    return Model(
        system=recipe.system,
        scorer=scorer,
        entities=training.entities,
        threshold=threshold,
        trained_pairs=trained_pairs,
        training={
            "settings": recipe.describe(),
            "counts": training.tally.counts,
            "dropped": training.tally.dropped,
            "dev": figures,
            "epochs": [asdict(epoch) for epoch in history],
            "seconds": seconds,
        },
    )
