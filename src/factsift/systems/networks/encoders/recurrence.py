"""Both directions of a GRU or LSTM on the CPU, each on its own core. The twin is `torch.nn.GRU` or `LSTM`.

The input projection and the weights' gradients are one matrix product each, outside the time loop. A step
is one product and one kernel. Biases ride along as the weights of a constant 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from factsift.core.arrays import Array, offsets_of, owners_of
from factsift.core.threads import parallel_map
from factsift.systems.kernels import recurrent
from factsift.systems.kernels.simd import padded
from factsift.systems.networks.products import Precision, across, times
from factsift.systems.networks.tensors import kernel_array

# torch builds and keeps a routine for each shape of bfloat16 product, so sizes are rounded up to these.
_ROW_STEP, _TOKEN_STEP = 8, 256

type Spare = dict[tuple[int, str], Tensor]
"""The last step's buffers, by direction and use. Fresh memory would take a sixth of a step to map."""


@dataclass(frozen=True)
class Cell:
    n_gates: int
    step: Callable[..., None]
    step_back: Callable[..., None]
    one_gradient: bool  # whether the input's and the state's share of a gate have the same gradient


CELLS = {
    "GRU": Cell(3, recurrent.gru_step, recurrent.gru_step_back, one_gradient=False),
    "LSTM": Cell(4, recurrent.lstm_step, recurrent.lstm_step_back, one_gradient=True),
}


@dataclass(frozen=True)
class Schedule:
    """The tokens of a batch step by step, longest sentence first, as in a `PackedSequence`."""

    sizes: Array  # (n_steps,) the sentences that have not ended
    places: tuple[Array, Array]  # (n_tokens,) into sentence order, read forwards and read backwards

    @classmethod
    def of(cls, offsets: Array) -> Schedule:
        lengths = np.diff(offsets)
        order = np.argsort(-lengths, kind="stable")
        sizes = np.cumsum(np.bincount(lengths)[::-1])[::-1][1:].copy()
        starts = offsets_of(sizes)
        steps = owners_of(starts)
        sentences = order[np.arange(len(steps)) - starts[steps]]
        return cls(sizes, (offsets[sentences] + steps, offsets[sentences + 1] - 1 - steps))

    def steps(self) -> list[tuple[int, int, int]]:
        """For each step: its first token, its size, and the size of the next."""
        sizes = self.sizes.tolist()
        return list(zip(offsets_of(sizes).tolist(), sizes, [*sizes[1:], 0], strict=False))


def run_both_ways(
    rnn: nn.RNNBase, tokens: Tensor, schedule: Schedule, precision: Precision, spare: Spare
) -> Tensor:
    """The sum of the two directions' states. Columns past `rnn.hidden_size` are padding, not zeros."""
    cell, width = CELLS[rnn.mode], padded(rnn.hidden_size + 1)
    inputs = pad(tokens, (0, padded(tokens.shape[1] + 1) - tokens.shape[1]), value=1)

    def widen(weight: Tensor, bias: Tensor, columns: int) -> Tensor:
        joined = torch.cat([weight, bias[:, None]], 1).view(cell.n_gates, rnn.hidden_size, -1)
        return pad(joined, (0, columns - joined.shape[2], 0, width - rnn.hidden_size)).view(-1, columns)

    weights = []
    for by_input, by_state, input_bias, state_bias in rnn.all_weights:
        weights += [widen(by_input, input_bias, inputs.shape[1]), widen(by_state, state_bias, width)]
    directions = [_Direction(cell, schedule, way, rnn.hidden_size, precision, spare) for way in range(2)]
    return _BothWays.apply(directions, inputs, *weights)


class _Direction:
    """One pass over the batch, and what its gradient needs. `kernels.recurrent` describes the arrays."""

    def __init__(
        self, cell: Cell, schedule: Schedule, way: int, ones_column: int, precision: Precision, spare: Spare
    ) -> None:
        self.cell, self.ones_column, self.precision = cell, ones_column, precision
        self.dtype = torch.bfloat16 if precision == "bfloat16" else torch.float32
        self.way, self.spare = way, spare
        self.taken: Spare = {}
        self.steps, self.places = schedule.steps(), schedule.places[way]
        self.n_rows = _round_up(int(schedule.sizes[0]), _ROW_STEP)
        self.n_tokens = _round_up(len(self.places) + _ROW_STEP, _TOKEN_STEP)

    def forward(self, inputs: Tensor, by_input: Tensor, by_state: Tensor) -> Tensor:
        self.by_input, self.by_state = by_input.detach().to(self.dtype), by_state.detach().to(self.dtype)
        width, n = by_state.shape[1], len(self.places)
        ordered = inputs.detach().to(self.dtype).index_select(0, torch.from_numpy(self.places))
        self.inputs = pad(ordered, (0, 0, 0, self.n_tokens - n))
        self.gates = self._buffer("gates", len(by_input))
        times(self.by_input.T, self.precision)(self.inputs, self.gates)
        self.entering, self.memory = self._buffer("entering", width), self._buffer("memory", width)
        self.entering[: self.n_rows] = 0
        product, states = self.gates.new_empty(self.n_rows, len(by_state)), torch.empty(n, width)
        arrays, recur = self._arrays(product, states), times(self.by_state.T, self.precision)
        ones, one = (
            kernel_array(self.entering)[:, self.ones_column],
            kernel_array(torch.ones(1, dtype=self.dtype)),
        )
        for start, size, next_size in self.steps:
            rows = _round_up(size, _ROW_STEP)
            ones[start : start + size] = one
            recur(self.entering[start : start + rows], product[:rows])
            self.cell.step(start, size, next_size, *arrays)
        return states

    def backward(self, state_gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The gradients of the inputs and of the two weights."""
        recurrent_gates = (
            self.gates if self.cell.one_gradient else self._buffer("recurrent", len(self.by_state))
        )
        product = self.gates.new_empty(self.n_rows, self.entering.shape[1])
        arrays = (*self._arrays(product, state_gradient), kernel_array(recurrent_gates))
        recur = times(self.by_state, self.precision)
        for start, size, next_size in reversed(self.steps):
            rows = _round_up(size, _ROW_STEP)
            self.cell.step_back(start, size, next_size, *arrays)
            recur(recurrent_gates[start : start + rows], product[:rows])
        times(self.by_input, self.precision)(self.gates, ordered := torch.empty_like(self.inputs))
        ordered = ordered[: len(self.places)].float()
        inputs = torch.empty_like(ordered).index_copy_(0, torch.from_numpy(self.places), ordered)
        by_input = across(self.inputs, self.gates, self.precision).T
        by_state = across(self.entering, recurrent_gates, self.precision).T
        self.spare |= self.taken
        return inputs, by_input, by_state

    def _buffer(self, use: str, width: int) -> Tensor:
        buffer = self.spare.pop((self.way, use), None)
        if buffer is None or len(buffer) < self.n_tokens or buffer.dtype != self.dtype:
            buffer = torch.empty(self.n_tokens * 5 // 4, width, dtype=self.dtype)
        self.taken[self.way, use], buffer = buffer, buffer[: self.n_tokens]
        buffer[len(self.places) :] = 0
        return buffer

    def _arrays(self, product: Tensor, states: Tensor) -> tuple[Array, ...]:
        carried = torch.zeros(self.n_rows, self.entering.shape[1])
        return *map(
            kernel_array, (self.gates, product, self.entering, self.memory, carried, states)
        ), self.places


class _BothWays(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, directions: list[_Direction], inputs: Tensor, *weights: Tensor) -> Tensor:
        context.directions = directions
        ahead, back = parallel_map(
            lambda way: directions[way].forward(inputs, *weights[2 * way : 2 * way + 2]), (0, 1)
        )
        return ahead.add_(back)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        # The pass overwrites the gates, so it can run only once.
        directions, context.directions = context.directions, None
        ahead, back = parallel_map(lambda direction: direction.backward(gradient), directions)
        return None, ahead[0] + back[0], *ahead[1:], *back[1:]


def _round_up(size: int, step: int) -> int:
    return -(-size // step) * step
