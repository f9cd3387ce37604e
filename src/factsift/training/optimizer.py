"""The update of a network's weights: dense for its layers, sparse for its words."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adadelta import adadelta
from torch.optim.adam import adam
from torch.optim.sgd import sgd

from factsift.arrays import Array
from factsift.kernels.rows import adagrad_rows
from factsift.nn.network import Network
from factsift.nn.tensors import beside, has_kernels, raw
from factsift.runtime import place_among_processes
from factsift.training.parallel import average_gradients, join_processes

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
        adagrad_rows(raw(table), raw(squares), rows, raw(gradient), float(rate))
    else:
        index = beside(rows, table)
        squares.index_add_(0, index, gradient.square().mean(1))
        table.index_add_(0, index, gradient * squares[index, None].rsqrt(), alpha=-rate)
