"""A recipe to a trained scorer, whether neural or linear."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from factsift.core.devices import place_among_processes
from factsift.core.errors import TrainingError
from factsift.core.paths import stamps_in
from factsift.core.records import Dataset, Scorer, StorableScorer, Vectors
from factsift.core.threads import n_threads
from factsift.core.work.job import Job
from factsift.evaluation.held_out import Gold
from factsift.systems.catalogue import neural_systems
from factsift.systems.networks.cascade import Cascade
from factsift.systems.networks.network import Network
from factsift.systems.settings import Settings
from factsift.systems.training.loop import Epoch, train_network
from factsift.systems.training.recipe import Recipe
from factsift.systems.training.vectors import VectorSource
lazy from factsift.systems.linear.systems import train_linear

_CHECKED_PAIRS = 500


@dataclass(frozen=True)
class Trainer:
    """Trains one recipe on a dataset or its parts. The word vectors are made once, for them all."""

    recipe: Recipe
    vectors: Vectors | None
    device: torch.device
    checkpoints: Path | None = None  # a folder for this recipe and data alone. Training goes on from it

    @property
    def leaves_cores_idle(self) -> bool:
        """Whether trainings gain from running side by side: half of a small network's step is one core's."""
        system = neural_systems().get(self.recipe.system)
        is_alone = self.device.type == "cpu" and place_among_processes()[1] == 1
        return is_alone and system is not None and not system.encoder.has_backbone

    def fit(self, dataset: Dataset, dev: Dataset | None, title: str) -> tuple[StorableScorer, list[Epoch]]:
        recipe = self.recipe
        if not len(dataset.labels):
            raise TrainingError(
                "No training pair has a relation, so a model could only predict NA. Add facts."
            )
        scorer: StorableScorer
        if isinstance(recipe.settings, Settings):
            # A second pass never sees most of dev, and reading it all after each epoch would be slow.
            network, history = self._fit_network(recipe, dataset, None if recipe.first_pass else dev, title)
            scorer = network
            if recipe.first_pass:
                first, _ = self._fit_network(recipe.first_pass, dataset, dev, f"{title}, first pass")
                scorer = Cascade(first, network)
        else:
            scorer = train_linear(
                recipe.system, dataset, recipe.settings, seed=recipe.seed, threads=n_threads()
            )
            history = []
        _require_learning(scorer, dataset, recipe.system)
        return scorer, history

    def _fit_network(
        self, recipe: Recipe, dataset: Dataset, dev: Dataset | None, title: str
    ) -> tuple[Network, list[Epoch]]:
        assert isinstance(recipe.settings, Settings)
        return train_network(
            neural_systems()[recipe.system],
            dataset,
            recipe.settings,
            dev=dev,
            vectors=self.vectors,
            seed=recipe.seed,
            device=self.device,
            title=title,
            checkpoint=self.checkpoints and self.checkpoints / f"{title}.safetensors",
        )


def _require_learning(scorer: Scorer, dataset: Dataset, system: str) -> None:
    """Refuse a model that says NA even of the facts that it trained on, and ranks them no higher for it."""
    labelled = np.unique(dataset.labels[:, 0])
    kinds = (labelled, np.setdiff1d(np.arange(len(dataset.pairs)), labelled))
    sample = dataset.select(np.concatenate([pairs[:: len(pairs) // _CHECKED_PAIRS + 1] for pairs in kinds]))
    scores, gold = scorer.score(sample), Gold.of_pairs(sample, scorer.relations)
    if gold.decide(scores.pairs)[0].any() or scores.rows.argmax(1).any():
        return
    # A model that only knows how common each relation is reaches this.
    blind = gold.auc(np.broadcast_to(np.append(0, gold.hits.sum(0)), scores.pairs.shape))
    if gold.auc(scores.pairs) < blind + 0.1 * (1 - blind):
        raise TrainingError(
            f"The trained {system} predicts only NA, even for the facts that it trained on, so no model was "
            "saved. Give it more facts or more epochs, or another learning_rate."
        )


def resuming_trainer(
    recipe: Recipe, device: torch.device, job: Job, training: Dataset, dev: Dataset | None = None
) -> Trainer:
    """One that goes on from the epochs of an earlier attempt at the very same training."""
    vectors = VectorSource(training, dev).vectors_for(recipe)
    checkpoints = job.checkpoints(str(device), *training_inputs(recipe, vectors, training, dev))
    return Trainer(recipe, vectors, device, checkpoints=checkpoints)


def training_inputs(
    recipe: Recipe, vectors: Vectors | None, training: Dataset, dev: Dataset | None
) -> tuple[object, ...]:
    """What a fingerprint of a training takes in. Vectors count by their content, wherever their file lies."""
    pretrained = [stamps_in(getattr(recipe.settings, name, None)) for name in ("backbone", "parser")]
    return recipe.describe(), pretrained, vectors, training.content, dev and dev.content
