"""The pair table's optimiser: Muon (Jordan et al. 2024) for the hidden matrices, and AdamW for the rest.

Muon steps along the momentum with all its singular values set near 1, and so needs fewer epochs.
"""

from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

from factsift.systems.documents.network import WIDTH, PairTable

_MATRIX_RATE, _OTHER_RATE, _DECAY, _MOMENTUM, _LONGEST_GRADIENT = 0.02, 0.004, 0.2, 0.9, 0.5
_NEWTON_SCHULZ, _N_ITERATIONS = (3.4445, -4.775, 2.0315), 5
_ADAM: dict[str, Any] = {
    "beta1": 0.9,
    "beta2": 0.99,
    "eps": 1e-8,
    "amsgrad": False,
    "maximize": False,
    "weight_decay": 0,
    "fused": True,
}


class TableOptimizer:
    """The weights become views of one tensor, so that a step is a few operations. `state` holds all of it."""

    def __init__(self, table: PairTable) -> None:
        matrices = table.hidden_matrices()
        others = [weight for weight in table.parameters() if not any(weight is each for each in matrices)]
        self._weights = [*matrices, *others]
        sizes = [weight.numel() for weight in self._weights]
        flat = torch.cat([weight.detach().flatten() for weight in self._weights])
        self._gradients, self._directions = torch.zeros_like(flat), torch.zeros_like(flat)
        for weight, own, gradient in zip(
            self._weights, flat.split(sizes), self._gradients.split(sizes), strict=True
        ):
            weight.data, weight.grad = own.view_as(weight), gradient.view_as(weight)
        self._n_in_matrices = sum(sizes[: len(matrices)])
        views = (
            own.view_as(each) for each, own in zip(matrices, self._directions.split(sizes), strict=False)
        )
        self._wide = [view if len(view) <= view.shape[1] else view.T for view in views]
        moments = {name: torch.zeros_like(flat) for name in ("first", "second")}
        self.state = moments | {"weights": flat, "steps": flat.new_zeros(())}

    def step(self, share: float) -> None:
        """At this share of the full rates."""
        gradients, state = self._gradients, self.state
        gradients.div_((gradients.norm() / _LONGEST_GRADIENT).clamp_(min=1))
        own, rest = slice(self._n_in_matrices), slice(self._n_in_matrices, None)
        momentum = state["first"][own].lerp_(gradients[own], 1 - _MOMENTUM)
        torch.lerp(gradients[own], momentum, _MOMENTUM, out=self._directions[own])
        orthogonalize(self._wide)
        rate = share * _MATRIX_RATE
        state["weights"][own].mul_(1 - rate * _DECAY).sub_(self._directions[own], alpha=rate)
        weights, first, second = ([state[name][rest]] for name in ("weights", "first", "second"))
        adam(weights, [gradients[rest]], first, second, [], [state["steps"]], lr=share * _OTHER_RATE, **_ADAM)
        gradients.zero_()

    def release(self) -> None:
        for weight in self._weights:
            weight.data, weight.grad = weight.data.clone(), None


def orthogonalize(matrices: list[Tensor]) -> None:
    """In place. None has more rows than columns, or than `WIDTH`.

    The iteration `X = (a + b A + c A A) X`, with `A = X X'`, runs on the small `A` of all of them at once.
    """
    a, b, c = _NEWTON_SCHULZ
    grams = matrices[0].new_zeros(len(matrices), WIDTH, WIDTH)
    for gram, matrix in zip(grams, matrices, strict=True):
        gram[: len(matrix), : len(matrix)] = matrix @ matrix.T
    squared_norms = grams.diagonal(0, 1, 2).sum(1)[:, None, None] + 1e-20
    grams, product = grams / squared_norms, None
    for iteration in range(_N_ITERATIONS):
        factors = torch.baddbmm(grams, grams, grams, beta=b, alpha=c)
        factors.diagonal(0, 1, 2).add_(a)
        product = factors * squared_norms.rsqrt() if product is None else factors @ product
        if iteration < _N_ITERATIONS - 1:
            grams = factors @ grams @ factors
    assert product is not None
    for own, matrix in zip(product, matrices, strict=True):
        matrix.copy_(own[: len(matrix), : len(matrix)] @ matrix)
