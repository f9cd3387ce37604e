"""`train`: labelled data to a model."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from factsift.arrays import distinct
from factsift.bags.from_records import RecordOptions
from factsift.bags.split import count_pairs_among, pair_keys
from factsift.errors import warn
from factsift.evaluation.held_out import Gold
from factsift.extractor.evaluation import warn_of_overlap
from factsift.extractor.model import Model
from factsift.extractor.storage import MODEL_FILES, write_model
from factsift.output.staging import optional_folder
from factsift.records import Dataset
from factsift.runtime import choose_device
from factsift.threads import computing, n_threads
from factsift.training.config import Config
from factsift.training.data import open_training_data
from factsift.training.recipe import choose_recipe
from factsift.training.resuming import resuming_trainer
from factsift.training.trainer import Trainer
from factsift.work.job import working

_THRESHOLD_WITHOUT_DEV = 0.5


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


def train_model(trainer: Trainer, training: Dataset, dev: Dataset | None) -> Model:
    recipe, start = trainer.recipe, time.perf_counter()
    scorer, history = trainer.fit(training, dev, f"Training {recipe.system}")
    seconds, trained_pairs = time.perf_counter() - start, distinct(pair_keys(training).view(np.int64))
    threshold, figures = _THRESHOLD_WITHOUT_DEV, None
    if dev is not None:
        ranking = Gold.of_pairs(dev, scorer.relations).rank_at_best(scorer.score(dev).pairs)
        n_shared = count_pairs_among(dev, trained_pairs)
        threshold, figures = ranking.best_threshold, ranking.as_dict() | {"pairs_seen_in_training": n_shared}
        warn_of_overlap("The dev data", n_shared)
    else:
        warn(f"Too few facts to hold any out, so no dev figures, and a threshold of {threshold}.")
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
