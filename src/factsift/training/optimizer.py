"""The update of a network's weights: dense for its layers, sparse for its words."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from factsift.arrays import Array
from factsift.kernels.rows import adagrad_rows
from factsift.nn.network import Network
from factsift.nn.segments import beside, has_kernels, raw
from factsift.runtime import place_among_processes
from factsift.training.parallel import average_gradients, join_processes

# Where a word's sum of squares starts, so that a rare word does not take a full step on a faint gradient.
_FIRST_SQUARE = 1e-8
_WARMUP = 0.1  # the share of training over which the rate of a backbone rises

_DENSE: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": partial(torch.optim.Adam, fused=True),
    "adadelta": partial(torch.optim.Adadelta, rho=0.95),
    "sgd": torch.optim.SGD,
}


class Optimizer:
    """The layers follow the `optimizer` setting. The words of a batch get row-wise Adagrad at `word_rate`."""

    def __init__(self, network: Network, rate_share: float) -> None:
        settings = self._settings = network.settings
        self._table, self._is_shared = network.table, place_among_processes()[1] > 1
        self._squares = self._table.new_full((len(self._table),), _FIRST_SQUARE)
        rates = {
            ".backbone.": settings.backbone_rate,
            "weight_hh": settings.learning_rate * settings.recurrent_rate_share,
            "": settings.learning_rate,
        }
        self._weights: dict[str, list[Tensor]] = {part: [] for part in rates}
        for name, weight in network.named_parameters():
            self._weights[next(part for part in rates if part in name)].append(weight)
        groups = [{"params": self._weights[part], "full_rate": rates[part] * rate_share} for part in rates]
        self._dense = _DENSE[settings.optimizer](groups, weight_decay=settings.weight_decay)
        if self._is_shared:
            join_processes(self._table.device)

    def step(self, words: Array, word_gradient: Tensor | None, done: float, factor: float) -> None:
        """One update, with all rates times `factor`, when the share `done` of the training is over."""
        scale = factor * (1 - done if self._settings.falling_rate else 1)
        if word_gradient is None:
            words, word_gradient = words[:0], self._table[:0]
        if self._is_shared:
            dense = [
                weight.grad for own in self._weights.values() for weight in own if weight.grad is not None
            ]
            words, word_gradient = average_gradients(dense, words, word_gradient, len(self._table))
        for group in self._dense.param_groups:
            group["lr"] = group["full_rate"] * scale
        if backbone := self._weights[".backbone."]:
            # The layers above it start at random, and their first gradients would wreck what it knows.
            self._dense.param_groups[0]["lr"] *= min(1, done / _WARMUP)
            torch.nn.utils.clip_grad_norm_(backbone, 1, foreach=True)
        self._dense.step()
        self._dense.zero_grad()
        update_rows(self._table, self._squares, words, word_gradient, self._settings.word_rate * scale)

    def state(self) -> dict[str, Tensor]:
        states = self._dense.state_dict()["state"].items()
        dense = {f"{number}.{name}": value for number, own in states for name, value in own.items()}
        return dense | {"squares": self._squares}

    def load_state(self, state: dict[str, Tensor]) -> None:
        self._squares.copy_(state.pop("squares"))
        dense: dict[int, dict[str, Tensor]] = {}
        for key, value in state.items():
            number, _, name = key.partition(".")
            dense.setdefault(int(number), {})[name] = value
        self._dense.load_state_dict(self._dense.state_dict() | {"state": dense})


def update_rows(table: Tensor, squares: Tensor, rows: Array, gradient: Tensor, rate: float) -> None:
    if has_kernels(table):
        adagrad_rows(raw(table), raw(squares), rows, raw(gradient), float(rate))
    else:
        index = beside(rows, table)
        squares.index_add_(0, index, gradient.square().mean(1))
        table.index_add_(0, index, gradient * squares[index, None].rsqrt(), alpha=-rate)
