"""The one training loop of the neural systems."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from factsift.core.devices import place_among_processes
from factsift.core.errors import TrainingError
from factsift.core.progress import step
from factsift.core.records import Dataset, Vectors
from factsift.core.threads import parallel_pair, pause_point
from factsift.evaluation.held_out import Gold
from factsift.systems.batching.batch import Bags, Batch
from factsift.systems.catalogue import NeuralSystem
from factsift.systems.networks.network import Network, spell
from factsift.systems.settings import Settings
from factsift.systems.training.checkpoints import Checkpoint
from factsift.systems.training.optimizer import Optimizer
from factsift.systems.training.strategies.base import Strategy

# Without `epochs`, training takes about this many steps, within `fewest_epochs` and this many epochs.
_STEPS, _MOST_EPOCHS = 500, 50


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
    checkpoint: Path | None = None,
) -> tuple[Network, list[Epoch]]:
    """Returns the network as it was after its best epoch on `dev`, or after the last without one."""
    network = system.start(dataset, vectors, settings, seed).to(device)
    strategy = system.method.strategy(network, network.packer(dataset), np.random.default_rng(seed))
    optimizer, saved = Optimizer(network, strategy.rate_share), Checkpoint(checkpoint)
    judge = None if dev is None else (network.packer(dev), Gold.of_pairs(dev, network.relations))
    steps_per_epoch = math.ceil(strategy.bags_per_epoch / strategy.batch_size)
    n_epochs = settings.epochs or max(
        settings.fewest_epochs, min(round(_STEPS / steps_per_epoch), _MOST_EPOCHS)
    )

    history, best_auc, best_weights = [], -1.0, {}
    if found := saved.read():
        groups, (epochs, best_auc) = found
        history, best_weights = [Epoch(**epoch) for epoch in epochs], groups.get("best", {})
        network.load_state_dict(groups["weights"])
        optimizer.load_state(groups["optimizer"])
        strategy.memory = {name: tensor.to(device) for name, tensor in groups.get("strategy", {}).items()}
    with step(title, n_epochs) as advance:
        advance(len(history))
        for epoch in range(len(history), n_epochs):
            start = time.perf_counter()
            loss, n_rows = _train_epoch(strategy, optimizer, seed, epoch, n_epochs, advance)
            auc = judge[1].auc(network.score_packed(judge[0]).pairs) if judge else None
            if auc is not None and auc >= best_auc and not strategy.warming_up:
                best_auc, best_weights = auc, network.copy_weights()
            history.append(Epoch(loss, auc, n_rows, time.perf_counter() - start))
            groups = {"weights": network.state_dict(), "best": best_weights}
            groups |= {"optimizer": optimizer.state(), "strategy": strategy.memory}
            saved.write(groups, (list(map(asdict, history)), best_auc), is_last=epoch == n_epochs - 1)
    if best_weights:
        network.load_state_dict(best_weights)
    return network.eval().with_graph(None), history  # so that it scores as it will once it is saved


def _train_epoch(
    strategy: Strategy,
    optimizer: Optimizer,
    seed: int,
    epoch: int,
    n_epochs: int,
    advance: Callable[[float], None],
) -> tuple[float, int]:
    network, (rank, n_processes) = strategy.network, place_among_processes()
    # An epoch's draws depend on nothing before it, so a checkpoint needs no generator's state. All processes
    # draw the same batches, and each its own dropout.
    strategy.rng, noise = np.random.default_rng([seed, epoch]), np.random.default_rng([seed, epoch, rank + 1])
    batches, total = strategy.start_epoch(epoch, n_epochs), 0.0
    n_steps = math.ceil(len(batches) / n_processes)
    network.seed_dropout(noise)
    network.train()
    own = [batches[(number * n_processes + rank) % len(batches)] for number in range(n_steps)]
    batch = strategy.packer.pack(own[0][0], noise)
    for number, (_, bags) in enumerate(own):
        entries = network.table_rows(batch).requires_grad_()
        total += _add_gradients(strategy, batch, bags, spell(batch, entries))
        if not math.isfinite(total):
            raise _diverged("loss", epoch)
        done = (epoch + number / n_steps) / n_epochs
        update = partial(optimizer.step, batch.words, entries.grad, done, strategy.rate_factor)
        # The update leaves the other threads idle, so one of them packs the next batch meanwhile.
        next_batch = partial(strategy.packer.pack, own[(number + 1) % n_steps][0], noise)
        _, batch = parallel_pair(update, next_batch)
        advance(1 / n_steps)
        pause_point()
    strategy.end_epoch()
    # Max pooling passes over a NaN, so a finite loss does not prove finite weights.
    if not all(weight.sum().isfinite() for weight in network.state_dict().values()):
        raise _diverged("weights", epoch)
    return total / n_steps, sum(len(rows) for rows, _ in batches)


def _add_gradients(strategy: Strategy, batch: Batch, bags: Bags, words: Tensor) -> float:
    """Returns the loss. With `adversarial_step`, the batch is learnt a second time, each of its words moved
    that far in the direction that hurts most (Miyato et al. 2017)."""
    network, distance = strategy.network, strategy.settings.adversarial_step

    def learn(vectors: Tensor) -> float:
        # No autocast: cuDNN's recurrent layers would run in float16, where small gradients vanish.
        loss = strategy.loss(network.selector.logits(network.encoder(batch, vectors), bags), bags)
        loss.backward()
        return loss.item()

    if not distance:
        return learn(words)
    vectors = words.detach().requires_grad_()
    loss = learn(vectors)
    if vectors.grad is not None:  # a transformer has words of its own
        learn(vectors + distance * normalize(vectors.grad, dim=1))
        (words * vectors.grad).sum().backward()  # given a gradient, `backward` would import sympy
    return loss


def _diverged(what: str, epoch: int) -> TrainingError:
    return TrainingError(
        f"The {what} stopped being finite in epoch {epoch + 1}, so no model was saved. "
        "Lower learning_rate or word_rate in the config file."
    )
