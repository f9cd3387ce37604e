"""The convolutional encoders of Zeng et al. 2014 and 2015."""

from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from factsift.core.arrays import Array, offsets_of
from factsift.core.threads import parallel_map, thread_ranges
from factsift.systems.batching.batch import Batch, InputTables
from factsift.systems.kernels.convolution import convolve_and_pool, pooled_gradients
from factsift.systems.kernels.simd import LANES, padded
from factsift.systems.networks.encoders.base import Encoder
from factsift.systems.networks.encoders.word_attention import attention_pool, attention_weights
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.tensors import has_kernels, kernel_array
from factsift.systems.settings import Settings

_WORTH_SHARING = 1_000  # tokens. Fewer are done before another thread has woken


class CNNEncoder(Encoder):
    """A zero-padded convolution, the largest value of each filter over the sentence, and tanh.

    With word attention, a weighted sum takes the place of the largest value.
    """

    cut_columns: ClassVar[list[int]] = [0, 3]
    batch_tokens = 50_000  # most of the work is for each distinct word, and a larger batch repeats more

    def __init__(self, settings: Settings, input_tables: InputTables, *, word_attention: bool) -> None:
        super().__init__(settings)
        self.width = settings.hidden_width * (len(self.cut_columns) - 1)
        # Small, because the largest of many values would start tanh where it is flat.
        bound = 0.3 * (settings.window * self.token_width) ** -0.5
        shape = (settings.hidden_width, settings.window, self.token_width)
        self.filters = nn.Parameter(torch.empty(shape).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(settings.hidden_width))
        self.query = nn.Parameter(torch.zeros(settings.hidden_width)) if word_attention else None

    def forward(self, batch: Batch, words: Tensor) -> Tensor:
        if self.query is not None:
            pooled = attention_pool(self._convolve(batch, words), self._pieces(batch), self.query).tanh()
        elif has_kernels(words):
            cuts = batch.cuts.take(self.cut_columns, 1)
            pooled = _ConvolveAndPool.apply(words, self.positions, self.filters, self.bias, batch.ids, cuts)
        else:
            pooled = Segments(self._pieces(batch), words).max(self._convolve(batch, words)).tanh()
        return pooled.reshape(len(batch.cuts), -1)

    def word_weights(self, batch: Batch, words: Tensor) -> Tensor | None:
        if self.query is None:
            return None
        return attention_weights(self._convolve(batch, words), self._pieces(batch), self.query)

    def _pieces(self, batch: Batch) -> Array:
        return np.append(batch.cuts[:, self.cut_columns[:-1]], len(batch.ids))

    def _convolve(self, batch: Batch, words: Tensor) -> Tensor:
        """`(n_tokens, hidden_width)`, in plain torch."""
        tokens, reach = self.tokens(batch, words), self.filters.shape[1] // 2
        # On the device: in numpy, finding the windows takes longer than a GPU takes to convolve them.
        sentences = Segments(batch.offsets, tokens).owners
        in_window = pad(sentences, (reach, reach), value=-1).unfold(0, 2 * reach + 1, 1)
        places = torch.arange(-reach, len(tokens) + reach, device=tokens.device).unfold(0, 2 * reach + 1, 1)
        windows = places.where(in_window == sentences[:, None], len(tokens))  # the row of zeros
        inputs = pad(tokens, (0, 0, 0, 1)).index_select(0, windows.flatten())
        return torch.addmm(self.bias, inputs.view(len(tokens), -1), self.filters.flatten(1).T)


class PCNNEncoder(CNNEncoder):
    """Pools three pieces apart: up to the end of the earlier mention, up to that of the later, and the rest.

    A piece with no token gives zeros.
    """

    cut_columns: ClassVar[list[int]] = [0, 1, 2, 3]


class _ConvolveAndPool(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, words: Tensor, positions: Tensor, filters: Tensor, bias: Tensor, ids: Array, cuts: Array
    ) -> Tensor:
        width, window, token_width = filters.shape
        spare = padded(width) - width
        blocks = pad(filters, (0, 0, 0, 0, 0, spare)).view(-1, LANES, window, token_width).permute(0, 2, 3, 1)
        weights = (
            tuple(range(-(window // 2), window // 2 + 1)),
            kernel_array(blocks),
            kernel_array(pad(bias, (0, spare))),
        )
        inputs = ((kernel_array(words), *kernel_array(positions)), ids, cuts)
        pooled, winners = np.empty((2, len(cuts), cuts.shape[1] - 1, width), np.float32)
        parts = thread_ranges(len(blocks)) if len(ids) >= _WORTH_SHARING else [(0, len(blocks))]
        parallel_map(lambda share: convolve_and_pool(*inputs, *weights, share, pooled, winners), parts)
        context.inputs, context.filters, context.outputs = inputs, filters.detach(), (pooled, winners)
        return torch.from_numpy(pooled)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (tables, ids, cuts), token_width = context.inputs, context.filters.shape[2]
        filters = kernel_array(pad(context.filters, (0, padded(token_width) - token_width)))
        rows, columns = (
            offsets_of(sizes).tolist() for sizes in zip(*(table.shape for table in tables), strict=True)
        )
        places = [np.s_[rows[i] : rows[i + 1], columns[i] : columns[i + 1]] for i in range(3)]
        parts = torch.zeros(rows[-1], filters.shape[2]).numpy()  # torch starts it on a cache line
        for table, place in zip(tables, places, strict=True):
            parts[place] = table

        inputs = parts, ids + np.int32(rows[:3]), cuts, filters, *context.outputs, kernel_array(gradient)
        totals, *others = parallel_map(
            lambda share: pooled_gradients(*inputs, share), thread_ranges(len(gradient))
        )
        for other in others:
            for total, own in zip(totals, other, strict=True):
                total += own
        part_gradient, filter_gradient, bias = map(torch.from_numpy, totals)
        words, *positions = (part_gradient[place] for place in places)
        return words, torch.stack(positions), filter_gradient[:, :, :token_width], bias, None, None
