"""Sums and softmaxes over segments of a flat tensor: the sentences of a bag, or the tokens of a sentence."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor

from factsift.core.arrays import Array, owners_of
from factsift.systems.kernels.rows import weighted_sums, weighted_sums_back
from factsift.systems.networks.tensors import has_kernels, kernel_array, to_device_of


class Segments:
    """Segment `i` is the items `offsets[i]:offsets[i + 1]` along the first axis."""

    def __init__(self, offsets: Array, like: Tensor) -> None:
        self.offsets, self._like = offsets, like

    @cached_property
    def owners(self) -> Tensor:
        return to_device_of(owners_of(self.offsets), self._like)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def repeat(self, values: Tensor) -> Tensor:
        """Each segment's value for each of its items."""
        return values.index_select(0, self.owners)

    def sum(self, values: Tensor) -> Tensor:
        return values.new_zeros(len(self), *values.shape[1:]).index_add_(0, self.owners, values)

    def max(self, values: Tensor) -> Tensor:
        owners = self.owners.view(-1, *[1] * (values.dim() - 1)).expand_as(values)
        largest = values.new_zeros(len(self), *values.shape[1:])
        return largest.scatter_reduce_(0, owners, values, "amax", include_self=False)

    def logsumexp(self, values: Tensor) -> Tensor:
        largest = self.max(values.detach())
        return self.sum((values - self.repeat(largest)).exp()).log() + largest

    def softmax(self, values: Tensor) -> Tensor:
        mass = (values - self.repeat(self.max(values.detach()))).exp()
        return mass / self.repeat(self.sum(mass))

    def weighted_sum(self, values: Tensor, weights: Tensor) -> Tensor:
        """`(n_items, width)` and `(n_items,)` to `(n_segments, width)`."""
        if has_kernels(values):
            return _WeightedSum.apply(values, weights, self.offsets)
        return self.sum(values * weights[:, None])

    def mean(self, values: Tensor) -> Tensor:
        """`(n_items, width)` to `(n_segments, width)`."""
        sizes = np.diff(self.offsets)
        return self.weighted_sum(values, to_device_of(1 / sizes.repeat(sizes), values).to(values.dtype))


class _WeightedSum(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Tensor, weights: Tensor, offsets: Array) -> Tensor:
        context.inputs = (kernel_array(values), kernel_array(weights), offsets)
        return torch.from_numpy(weighted_sums(*context.inputs))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return *map(torch.from_numpy, weighted_sums_back(*context.inputs, kernel_array(gradient))), None
