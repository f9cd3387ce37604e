"""Knowing a training again, so that what it has finished is not done twice."""

import torch

from factsift.paths import stamps_in
from factsift.records import Dataset, Vectors
from factsift.training.recipe import Recipe
from factsift.training.trainer import Trainer
from factsift.training.vectors import VectorSource
from factsift.work.job import Job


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
    pretrained = [stamps_in(getattr(recipe.settings, name, None)) for name in ("backbone", "parser")]
    return recipe.describe(), pretrained, vectors, training.content, dev and dev.content
