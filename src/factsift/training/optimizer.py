"""The update of a network's weights: dense for its layers, sparse for its words."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from factsift.kernels.rows import adagrad_rows
from factsift.nn.network import Network
from factsift.nn.segments import beside, has_kernels, raw
from factsift.records import Array

# Where a word's sum of squares starts, so that a rare word does not take a full step on a faint gradient.
_FIRST_SQUARE = 1e-8

_DENSE: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": partial(torch.optim.Adam, fused=True),
    "adadelta": partial(torch.optim.Adadelta, rho=0.95),
    "sgd": torch.optim.SGD,
}


class Optimizer:
    """The layers follow the `optimizer` setting. The words of a batch get row-wise Adagrad at `word_rate`."""

    def __init__(self, network: Network, learning_rate: float) -> None:
        self._settings, self._table = network.settings, network.table
        self._squares = self._table.new_full((len(self._table),), _FIRST_SQUARE)
        weights = list(network.named_parameters())
        groups = [
            {
                "params": [weight for name, weight in weights if ("weight_hh" in name) == recurrent],
                "full_rate": learning_rate * share,
            }
            for recurrent, share in ((False, 1), (True, self._settings.recurrent_rate_share))
        ]
        self._dense = _DENSE[self._settings.optimizer](groups, weight_decay=self._settings.weight_decay)

    def step(self, words: Array, word_gradient: Tensor, scale: float) -> None:
        """One update, with both rates times `scale`."""
        for group in self._dense.param_groups:
            group["lr"] = group["full_rate"] * scale
        self._dense.step()
        self._dense.zero_grad()
        update_rows(self._table, self._squares, words, word_gradient, self._settings.word_rate * scale)


def update_rows(table: Tensor, squares: Tensor, rows: Array, gradient: Tensor, rate: float) -> None:
    if has_kernels(table):
        adagrad_rows(raw(table), raw(squares), rows, raw(gradient), float(rate))
    else:
        index = beside(rows, table)
        squares.index_add_(0, index, gradient.square().mean(1))
        table.index_add_(0, index, gradient * squares[index, None].rsqrt(), alpha=-rate)
