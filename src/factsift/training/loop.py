"""The one training loop of the neural systems."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch

from factsift.errors import TrainingError
from factsift.evaluation.held_out import Gold
from factsift.inputs.vocabulary import start_words
from factsift.nn.network import Network
from factsift.progress import step
from factsift.records import Dataset, Vectors
from factsift.settings import Settings
from factsift.training.optimizer import Optimizer
from factsift.training.strategies.base import Strategy
from factsift.training.systems import NeuralSystem

# Without `epochs`, training takes about this many steps, within these numbers of epochs.
_STEPS, _FEWEST_EPOCHS, _MOST_EPOCHS = 500, 6, 50


@dataclass(frozen=True)
class Epoch:
    loss: float
    dev_auc: float | None
    n_rows: int
    seconds: float


def train_network(
    system: NeuralSystem,
    dataset: Dataset,
    settings: Settings,
    *,
    dev: Dataset | None = None,
    vectors: Vectors | None = None,
    seed: int = 0,
    device: torch.device | str = "cpu",
    title: str = "Training",
) -> tuple[Network, list[Epoch]]:
    """Returns the network as it was after its best epoch on `dev`, or after the last without one."""
    rng = np.random.default_rng(seed)
    vocabulary, table = start_words(dataset, vectors, settings, rng)
    settings = replace(settings, word_width=table.shape[1])
    network = system.build(vocabulary, table, dataset.relations, settings, seed).to(device)
    strategy = system.method.strategy(network, network.packer(dataset), rng)
    optimizer = Optimizer(network, strategy.learning_rate)
    judge = None if dev is None else (network.packer(dev), Gold.of_pairs(dev, network.relations))
    steps_per_epoch = math.ceil(strategy.bags_per_epoch / strategy.batch_size)
    n_epochs = settings.epochs or int(np.clip(round(_STEPS / steps_per_epoch), _FEWEST_EPOCHS, _MOST_EPOCHS))

    history, best_auc, best_weights = [], -1.0, None
    with step(title, n_epochs) as advance:
        for epoch in range(n_epochs):
            start = time.perf_counter()
            loss, n_rows = _train_epoch(strategy, optimizer, epoch, n_epochs, advance)
            auc = judge[1].auc(network.score_packed(judge[0]).pairs) if judge else None
            if auc is not None and auc >= best_auc and not strategy.warming_up:
                best_auc, best_weights = auc, network.copy_weights()
            history.append(Epoch(loss, auc, n_rows, time.perf_counter() - start))
    if best_weights:
        network.load_state_dict(best_weights)
    return network.eval(), history


def _train_epoch(
    strategy: Strategy, optimizer: Optimizer, epoch: int, n_epochs: int, advance: Callable[[float], None]
) -> tuple[float, int]:
    network, batches, total = strategy.network, strategy.start_epoch(epoch, n_epochs), 0.0
    network.train()
    for number, (rows, bags) in enumerate(batches):
        batch = strategy.packer.pack(rows, strategy.rng)
        words = network.word_vectors(batch).requires_grad_()
        loss = strategy.loss(network.selector.logits(network.encoder(batch, words), bags), bags)
        total += loss.item()
        if not math.isfinite(total):
            raise _diverged("loss", epoch)
        loss.backward()
        assert words.grad is not None
        share_left = 1 - (epoch + number / len(batches)) / n_epochs if network.settings.falling_rate else 1
        optimizer.step(batch.words, words.grad, share_left * strategy.rate_factor)
        advance(1 / len(batches))
    strategy.end_epoch()
    # Max pooling passes over a NaN, so a finite loss does not prove finite weights.
    if not all(weight.sum().isfinite() for weight in network.state_dict().values()):
        raise _diverged("weights", epoch)
    return total / len(batches), sum(len(rows) for rows, _ in batches)


def _diverged(what: str, epoch: int) -> TrainingError:
    return TrainingError(
        f"The {what} stopped being finite in epoch {epoch + 1}, so no model was saved. "
        "Lower learning_rate or word_rate in the config file."
    )
