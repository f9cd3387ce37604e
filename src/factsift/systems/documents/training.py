"""Training the pair tables, each without the pairs of its fold."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from factsift.core.arrays import Array
from factsift.core.devices import place_among_processes
from factsift.core.errors import TrainingError
from factsift.core.progress import step
from factsift.core.threads import n_threads, parallel_tasks, pause_point, thread_pool
from factsift.core.work.job import Job
from factsift.systems.documents.blending import DEFAULT_WEIGHTS
from factsift.systems.documents.chunks import WindowChunk
from factsift.systems.documents.network import Noise, PairTable
from factsift.systems.documents.optimizer import TableOptimizer
from factsift.systems.documents.packing import TableBatch, TablePacker
from factsift.systems.documents.stage import DocumentStage, new_table, word_vectors
from factsift.systems.networks.network import Network
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.training.checkpoints import Checkpoint
from factsift.systems.training.recipe import Recipe
from factsift.systems.training.strategies.pairs import TRUST

KNOWN_SHARE = 0.6
"""The loss takes a stated fact to be known with this chance, so a good pair that is NA costs little."""

_BATCH_CELLS, _MAX_TYPES = 2_048, 28
_WARMUP = 0.08


class Course(NamedTuple):
    n_epochs: int
    distant_share: float = KNOWN_SHARE  # of the stated facts whose pair shares no sentence


def train_tables(
    recipe: Recipe, readers: list[Network], chunk: WindowChunk, course: Course, job: Job
) -> DocumentStage:
    """Goes on from the epochs of an earlier attempt."""
    names, counts = np.unique(chunk.entities.types, return_counts=True)
    types = sorted(names[np.argsort(-counts, kind="stable")[:_MAX_TYPES]].tolist())
    packer = TablePacker(chunk, types, len(readers))
    batches = [packer.pack(group) for group in packer.groups(_BATCH_CELLS)]
    n_tables = len(readers)
    vectors = [word_vectors(reader, chunk) for reader in readers]
    device = vectors[0].device
    tables = [new_table(readers[0], types, recipe.seed * n_tables + k).to(device) for k in range(n_tables)]
    inputs = chunk, *(each.cpu().numpy() for each in vectors)
    folder = job.checkpoints(str(device), recipe.seed, n_tables, *course, *inputs)

    def train(fold: int) -> None:
        path, seed = folder and folder / f"table {fold}.safetensors", [recipe.seed, fold]
        train_table(tables[fold], batches, vectors[fold], fold, seed, course, path, advance)

    # Under `torchrun` every process trains them all, and they must reach each checkpoint in one order.
    is_alone = device.type == "cpu" and place_among_processes()[1] == 1
    with (
        step("Training on documents", n_tables * course.n_epochs * len(batches)) as advance,
        thread_pool(n_threads() if is_alone else 1),
    ):
        parallel_tasks(train, range(n_tables))
    return DocumentStage(tables, readers, types, list(DEFAULT_WEIGHTS))


def train_table(
    table: PairTable,
    batches: list[TableBatch],
    vectors: Tensor,
    fold: int,
    seed: list[int],
    course: Course,
    path: Path | None,
    advance: Callable[[float], None],
) -> None:
    """The folds of `batches` are read only to leave out the pairs of `fold`."""
    optimizer, saved, n_done = TableOptimizer(table), Checkpoint(path), 0
    state, n_epochs = optimizer.state, course.n_epochs
    if found := saved.read():
        groups, n_done = found
        for name, tensor in state.items():
            tensor.copy_(groups["state"][name])
    else:
        table.output.bias.data.copy_(_prior_logits(batches, fold, table.output.out_features))
    advance(n_done * len(batches))
    for epoch in range(n_done, n_epochs):
        # An epoch's draws depend on nothing before it, so a checkpoint needs no generator's state.
        rng = np.random.default_rng([*seed, epoch])
        noise = Noise(rng)
        for number, chosen in enumerate(rng.permutation(len(batches)), 1):
            batch, done = batches[chosen], (epoch + (number - 0.5) / len(batches)) / n_epochs
            cells, facts, trusted = _taught(batch, fold)
            shares = np.full((batch.is_pair.size, 1), course.distant_share, np.float32)
            shares[batch.bag_cells] = KNOWN_SHARE
            labels = (to_device_of(each, vectors) for each in (shares[cells], facts, trusted))
            logits = table(batch, vectors, cells, noise)
            gradient = loss_gradient(logits.detach(), *labels)
            # Given the gradient, `backward` would import sympy.
            ((logits * gradient).sum() / _BATCH_CELLS).backward()
            optimizer.step(min(done / _WARMUP, (1 - done) / (1 - _WARMUP)))
            advance(1)
            pause_point()
        if not math.isfinite(state["weights"].sum()):
            raise TrainingError("The document stage diverged. Try another seed, or set table_epochs = 0.")
        saved.write({"state": state}, epoch + 1, is_last=epoch == n_epochs - 1)
    optimizer.release()


def loss_gradient(logits: Tensor, shares: Tensor, facts: Tensor, trusted: Tensor) -> Tensor:
    """Of the labels' negative log likelihood, where `shares * sigmoid(logit)` is the chance of a known
    fact. `facts` has the row and column of each, and `trusted` of each label that is surely right. The loss
    itself would take a tenth of a step."""
    stated, known, judged = logits.sigmoid(), tuple(facts.T), tuple(trusted.T)
    gradient = stated * (1 - stated) / (1 / shares - stated)
    gradient[judged] = stated[judged]
    gradient[known] = stated[known] - 1
    gradient[judged] *= TRUST
    return gradient


def _taught(batch: TableBatch, fold: int) -> tuple[Array, ...]:
    """The cells of the other folds, and their facts and trusted labels with a place among those cells."""
    cells = np.flatnonzero(batch.is_pair & (batch.folds != fold))
    labels = (each[batch.folds.flat[each[:, 0]] != fold] for each in (batch.facts, batch.trusted))
    return cells, *(np.column_stack([cells.searchsorted(each[:, 0]), each[:, 1]]) for each in labels)


def _prior_logits(batches: list[TableBatch], fold: int, n_relations: int) -> Tensor:
    """Somewhat below each relation's rate, which most cells are."""
    cells, facts, _ = zip(*(_taught(batch, fold) for batch in batches), strict=True)
    counts = np.bincount(np.concatenate(facts)[:, 1], minlength=n_relations)
    return torch.from_numpy(np.log((counts + 5) / (sum(map(len, cells)) + 5)) - 1.4)
