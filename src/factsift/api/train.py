"""`train`: labelled data to a model."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Unpack

import numpy as np

from factsift.api.model import Model
from factsift.api.options import RecipeOptions, TrainOptions, part_of
from factsift.core.arrays import distinct
from factsift.core.devices import choose_device
from factsift.core.errors import require_known, warn
from factsift.core.output.staging import output_folder
from factsift.core.paths import Source
from factsift.core.records import Dataset
from factsift.core.threads import n_threads, thread_pool
from factsift.core.work.job import start_job
from factsift.dataset.from_records import RecordOptions
from factsift.dataset.opening import require_a_use
from factsift.dataset.split import count_pairs_among, pair_keys
from factsift.evaluation.held_out import Gold
from factsift.evaluation.labelled_data import warn_of_overlap
from factsift.systems.storage import MODEL_FILES, write_model
from factsift.systems.training.data import open_training_data
from factsift.systems.training.recipe import choose_recipe
from factsift.systems.training.trainer import Trainer, resuming_trainer

_THRESHOLD_WITHOUT_DEV = 0.5


def train(
    data: Source | Dataset,
    *,
    out: str | Path | None = None,
    dev: Source | Dataset | None = None,
    system: str | None = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """Train a system. The epoch and the threshold are chosen on `dev`, or else on a tenth of the pairs."""
    require_known(options, TrainOptions)
    reading, chosen = part_of(options, RecordOptions), part_of(options, RecipeOptions)
    require_a_use(reading, data, dev)
    recipe, place = choose_recipe(system, **chosen), choose_device(options.get("device", "cpu"))
    with (
        output_folder(out, MODEL_FILES) as folder,
        thread_pool(options.get("threads")),
        start_job(folder, n_threads()) as job,
    ):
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
        device=str(trainer.device),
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
