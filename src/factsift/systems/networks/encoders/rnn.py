"""The bidirectional recurrent encoders."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from threading import Lock
from typing import Any, ClassVar, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from factsift.systems.batching.batch import Batch, InputTables
from factsift.systems.networks.encoders.base import Encoder
from factsift.systems.networks.encoders.recurrence import Schedule, Spare, run_both_ways
from factsift.systems.networks.encoders.word_attention import attention_pool, attention_weights
from factsift.systems.networks.products import precision_of
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.tensors import has_kernels, to_device_of
from factsift.systems.settings import Settings

_PRECISION = Lock()


class RecurrentEncoder(Encoder):
    """The two directions' states are added (Yang, Eq. 5), then pooled by word attention.

    The paper names no pooling for the system without word attention. Ours is the largest value of each
    unit, which is a far stronger baseline than the mean.
    """

    # The input side learns slowly at a low rate, and the recurrent matrices turn unstable at a high one.
    defaults = Settings(learning_rate=0.01, recurrent_rate_share=0.15)
    cell: ClassVar[type[nn.GRU | nn.LSTM]]
    batch_tokens = 6_000  # the buffers of a larger batch would come fresh from the system each time

    def __init__(self, settings: Settings, input_tables: InputTables, *, word_attention: bool) -> None:
        super().__init__(settings)
        self.width = settings.hidden_width
        self.rnn = self.cell(self.token_width, self.width, bidirectional=True)
        for by_input, _, input_bias, _ in self.rnn.all_weights:
            # torch scales these by the hidden width, which leaves the input too faint to learn from quickly.
            nn.init.normal_(by_input, std=self.token_width**-0.5)
            # The second gate of either cell keeps the state. It starts open, so that gradients reach far.
            input_bias.data[self.width : 2 * self.width] += 1
        self.query = nn.Parameter(torch.zeros(self.width)) if word_attention else None
        self._spare: Spare = {}

    def train(self, mode: bool = True) -> Self:
        self._spare.clear()
        return super().train(mode)

    def forward(self, batch: Batch, words: Tensor) -> Tensor:
        states = self._states(batch, words)
        if self.query is None:
            return Segments(batch.offsets, states).max(states)[:, : self.width]
        return attention_pool(states, batch.offsets, self.query)

    def word_weights(self, batch: Batch, words: Tensor) -> Tensor | None:
        if self.query is None:
            return None
        return attention_weights(self._states(batch, words), batch.offsets, self.query)

    def _states(self, batch: Batch, words: Tensor) -> Tensor:
        tokens, schedule = self.tokens(batch, words), Schedule.of(batch.offsets)
        if has_kernels(tokens):
            return run_both_ways(
                self.rnn, tokens, schedule, precision_of(training=self.training), self._spare
            )
        order = schedule.places[0]
        inputs = tokens.index_select(0, to_device_of(order, tokens))
        with nullcontext() if self.training else _full_precision():
            states = self.rnn(PackedSequence(inputs, torch.from_numpy(schedule.sizes)))[0].data
        both = states[:, : self.width] + states[:, self.width :]
        return torch.empty_like(both).index_copy(0, to_device_of(order, tokens), both)


@contextmanager
def _full_precision() -> Iterator[None]:
    """cuDNN's default is TF32, in which a score depends on the batch. All threads share the setting."""
    with _PRECISION:
        backend: Any = torch.backends.cudnn.rnn
        before, backend.fp32_precision = backend.fp32_precision, "ieee"
        try:
            yield
        finally:
            backend.fp32_precision = before


class BiGRUEncoder(RecurrentEncoder):
    """The GRU in torch's form, which cuDNN runs: the reset gate acts after the recurrent matrix.

    In Yang's Eq. 4 it acts before.
    """

    cell = nn.GRU


class BLSTMEncoder(RecurrentEncoder):
    cell = nn.LSTM
