"""A large network's pass over the parts of a batch, on all threads and in bounded memory."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from factsift.core.threads import n_threads, parallel_map


def side_by_side(
    parts: Sequence[Callable[[], Tensor]], weights: Sequence[Tensor], n_remembered: int
) -> tuple[Tensor, ...]:
    """The parts' results, with gradients for `weights` alone.

    Only the first `n_remembered` keep their activations. The others are run again for their gradients.
    """
    return _SideBySide.apply(parts, n_remembered, *weights)


class _SideBySide(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, parts: Sequence[Callable[[], Tensor]], n_remembered: int, *weights: Tensor
    ) -> tuple[Tensor, ...]:
        def run(number: int) -> Tensor:
            with torch.set_grad_enabled(number < n_remembered):
                return parts[number]()

        context.parts, context.weights = parts, weights
        context.results = parallel_map(run, range(len(parts)))
        return tuple(result.detach() for result in context.results)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        step = min(n_threads(), len(gradients))

        def sum_of_share(first: int) -> list[Tensor | None]:
            """Each thread has fixed parts, so that a seed fixes the sums."""
            totals: list[Tensor | None] = [None] * len(context.weights)
            for number in range(first, len(gradients), step):
                if not (result := context.results[number]).requires_grad:
                    with torch.enable_grad():
                        result = context.parts[number]()
                found = torch.autograd.grad(result, context.weights, gradients[number], allow_unused=True)
                totals = list(map(_add, totals, found, strict=True))
            return totals

        totals, *others = parallel_map(sum_of_share, range(step))
        for other in others:
            totals = list(map(_add, totals, other, strict=True))
        return None, None, *totals


def _add(total: Tensor | None, more: Tensor | None) -> Tensor | None:
    return more if total is None or more is None else total.add_(more)
