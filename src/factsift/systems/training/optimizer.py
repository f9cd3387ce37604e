"""The update of a network's weights: dense for its layers, sparse for its words.

Under `torchrun` each process takes a part of every batch, and their gradients are averaged.
"""

import atexit
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed
from torch.optim.adadelta import adadelta
from torch.optim.adam import adam
from torch.optim.sgd import sgd

from factsift.core.arrays import Array
from factsift.core.devices import place_among_processes
from factsift.systems.kernels.rows import adagrad_rows
from factsift.systems.networks.network import Network
from factsift.systems.networks.tensors import has_kernels, kernel_array, to_device_of

# Where a word's sum of squares starts, so that a rare word does not take a full step on a faint gradient.
_FIRST_SQUARE = 1e-8
_BACKBONE = ".backbone."
_WARMUP = 0.1  # the share of training over which the rate of a backbone rises

_MEMORIES = "first", "second", "steps"  # what Adam and Adadelta keep for each weight


class Optimizer:
    """The layers follow the `optimizer` setting. The words of a batch get row-wise Adagrad at `word_rate`."""

    def __init__(self, network: Network, rate_share: float) -> None:
        settings = self._settings = network.settings
        self._table, self._is_shared = network.table, place_among_processes()[1] > 1
        self._rates = {
            _BACKBONE: settings.backbone_rate * rate_share,
            "weight_hh": settings.learning_rate * rate_share * settings.recurrent_rate_share,
            "": settings.learning_rate * rate_share,
        }
        self._groups: dict[str, dict[str, Tensor]] = {part: {} for part in self._rates}
        self._memory = {"squares": self._table.new_full((len(self._table),), _FIRST_SQUARE)}
        for name, weight in network.named_parameters():
            if weight.requires_grad:
                self._groups[next(part for part in self._rates if part in name)][name] = weight
                for kind in _MEMORIES:
                    self._memory[f"{kind}.{name}"] = weight.new_zeros(() if kind == "steps" else weight.shape)
        if self._is_shared:
            join_processes(self._table.device)

    @torch.no_grad()
    def step(self, words: Array, word_gradient: Tensor | None, done: float, factor: float) -> None:
        """One update, with all rates times `factor`, when the share `done` of the training is over."""
        scale = factor * (1 - done if self._settings.falling_rate else 1)
        if word_gradient is None:
            words, word_gradient = words[:0], self._table[:0]
        if self._is_shared:
            weights = (weight for own in self._groups.values() for weight in own.values())
            words, word_gradient = average_gradients(
                _gradients(weights), words, word_gradient, len(self._table)
            )
        for part, own in self._groups.items():
            rate = self._rates[part] * scale
            used = {name: weight for name, weight in own.items() if weight.grad is not None}
            if used and part == _BACKBONE:
                # The layers above it start at random, and their first gradients would wreck what it knows.
                rate *= min(1, done / _WARMUP)
                torch.nn.utils.clip_grad_norm_(used.values(), 1, foreach=True)
            if used:
                self._update(used, rate)
        rate = self._settings.word_rate * scale
        update_rows(self._table, self._memory["squares"], words, word_gradient, rate)

    def state(self) -> dict[str, Tensor]:
        return self._memory

    def load_state(self, state: dict[str, Tensor]) -> None:
        for name, tensor in self._memory.items():
            tensor.copy_(state[name])

    def _update(self, weights: dict[str, Tensor], rate: float) -> None:
        """By torch's functions. Its optimiser classes would import the compiler, which takes a second."""
        first, second, steps = ([self._memory[f"{kind}.{name}"] for name in weights] for kind in _MEMORIES)
        given = list(weights.values()), _gradients(weights.values())
        shared: dict[str, Any] = {"lr": rate, "weight_decay": self._settings.weight_decay, "maximize": False}
        match self._settings.optimizer:
            case "adam":
                shared |= {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "fused": True}
                adam(*given, first, second, [], steps, **shared)
            case "adadelta":
                adadelta(*given, first, second, steps, rho=0.95, eps=1e-6, **shared)
            case "sgd":
                sgd(*given, [None] * len(weights), momentum=0, dampening=0, nesterov=False, **shared)
        for weight in weights.values():
            weight.grad = None


def _gradients(weights: Iterable[Tensor]) -> list[Tensor]:
    return [weight.grad for weight in weights if weight.grad is not None]


def update_rows(table: Tensor, squares: Tensor, rows: Array, gradient: Tensor, rate: float) -> None:
    if has_kernels(table):
        adagrad_rows(kernel_array(table), kernel_array(squares), rows, kernel_array(gradient), float(rate))
    else:
        index = to_device_of(rows, table)
        squares.index_add_(0, index, gradient.square().mean(1))
        table.index_add_(0, index, gradient * squares[index, None].rsqrt(), alpha=-rate)


def join_processes(device: torch.device) -> None:
    if not distributed.is_initialized():
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        atexit.register(distributed.destroy_process_group)


def average_gradients(
    dense: Sequence[Tensor], rows: Array, gradient: Tensor, n_rows: int
) -> tuple[Array, Tensor]:
    """Average the `dense` gradients in place. Returns the table rows of any process, and their gradient."""
    is_used = gradient.new_zeros(n_rows, dtype=torch.uint8).index_fill_(0, to_device_of(rows, gradient), 1)
    distributed.all_reduce(is_used, distributed.ReduceOp.MAX)
    all_rows = np.flatnonzero(is_used.cpu().numpy())
    merged = gradient.new_zeros(len(all_rows), gradient.shape[1])
    merged[to_device_of(np.searchsorted(all_rows, rows), gradient)] = gradient
    parts = [*dense, merged]
    flat = torch.cat([part.flatten() for part in parts]) / distributed.get_world_size()
    distributed.all_reduce(flat)
    for part, mean in zip(parts, flat.split([part.numel() for part in parts]), strict=True):
        part.copy_(mean.view_as(part))
    return all_rows, merged
