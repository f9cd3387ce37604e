"""Word attention (Yang, Eq. 6 to 8): `a = softmax(w . tanh(h))` over a sentence's tokens, `s = sum(a h)`."""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from factsift.core.arrays import Array
from factsift.core.threads import parallel_map, thread_ranges
from factsift.systems.kernels.simd import padded
from factsift.systems.kernels.word_attention import attend, attend_back
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.tensors import has_kernels, kernel_array


def attention_weights(states: Tensor, offsets: Array, query: Tensor) -> Tensor:
    """`(n_tokens,)`. Columns of `states` beyond the query's width are padding."""
    return Segments(offsets, states).softmax(states[:, : len(query)].tanh() @ query)


def attention_pool(states: Tensor, offsets: Array, query: Tensor) -> Tensor:
    """`(n_segments, len(query))`. An empty segment gives zeros."""
    width = len(query)
    if not has_kernels(states):
        weights = attention_weights(states, offsets, query)
        return Segments(offsets, states).weighted_sum(states[:, :width], weights)
    if states.shape[1] != padded(states.shape[1]):
        states = pad(states, (0, padded(width) - width))
    return _AttentionPool.apply(states, pad(query, (0, states.shape[1] - width)), offsets)[:, :width]


class _AttentionPool(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, query: Tensor, offsets: Array) -> Tensor:
        weights, pooled = torch.empty(len(states)), torch.zeros(len(offsets) - 1, len(query))
        inputs = context.inputs = (kernel_array(states), offsets, kernel_array(query))
        outputs = context.outputs = (kernel_array(weights), kernel_array(pooled))
        parallel_map(lambda share: attend(*inputs, share, *outputs), thread_ranges(len(pooled)))
        return pooled

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs, state_gradient = context.inputs, torch.empty(context.inputs[0].shape)
        outputs = (*context.outputs, kernel_array(gradient), kernel_array(state_gradient))
        parts = parallel_map(
            lambda share: attend_back(*inputs, share, *outputs), thread_ranges(len(gradient))
        )
        return state_gradient, torch.from_numpy(sum(parts)), None
