"""Large matrix products on a CPU. Training rounds them to whatever the processor multiplies fastest.

Scoring stays in float32, or a score would depend a little on the batch.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import torch
from torch import Tensor
from torch.nn.functional import linear, pad
from torch.overrides import TorchFunctionMode

from factsift.systems.kernels.integer_products import multiply, multiply_across, pack
from factsift.systems.kernels.simd import HAS_AVX2_ALONE, HAS_BFLOAT16
from factsift.systems.networks.tensors import has_kernels, kernel_array

type Precision = Literal["float32", "bfloat16", "int16"]
type Times = Callable[[Tensor, Tensor], object]

FASTEST: Precision = "bfloat16" if HAS_BFLOAT16 else "int16" if HAS_AVX2_ALONE else "float32"
_LARGE = 5_000_000  # multiplications. Below that, converting costs what it saves
_STEP = 32  # torch builds and keeps a routine for each shape in bfloat16, so sizes are rounded up to this


def precision_of(*, training: bool) -> Precision:
    return FASTEST if training else "float32"


def product(inputs: Tensor, weight: Tensor, *, training: bool) -> Tensor:
    """`inputs @ weight.T`, with gradients. For a single layer over a batch, int16 gains nothing."""
    is_large = has_kernels(inputs) and len(inputs) * weight.numel() >= _LARGE
    if precision_of(training=training and is_large) != "bfloat16":
        return inputs @ weight.T
    rounded = pad(inputs.bfloat16(), (0, 0, 0, -len(inputs) % _STEP))
    return (rounded @ weight.bfloat16().T)[: len(inputs)].float()


def times(right: Tensor, precision: Precision) -> Times:
    """What writes `left @ right` to a contiguous `out`, with no gradients."""
    if precision == "int16":
        packed = pack(kernel_array(right))
        return lambda left, out: multiply(kernel_array(left), packed, out.numpy())
    right = right.contiguous()
    return lambda left, out: torch.mm(left, right, out=out)


def across(left: Tensor, right: Tensor, precision: Precision) -> Tensor:
    """`left.T @ right`, with no gradients."""
    if precision == "int16":
        return torch.from_numpy(multiply_across(kernel_array(left), kernel_array(right)))
    return (left.T @ right).float()


class IntegerLayers(TorchFunctionMode):
    """What autocast is for bfloat16: in the block, linear layers multiply in int16.

    A weight is rounded once for all blocks and threads, so it must not change while this object lives.
    """

    def __init__(self) -> None:
        self._rounded: dict[Tensor, tuple[Times, Times]] = {}

    def __torch_function__(
        self, function: Any, types: Any, arguments: Sequence[Any] = (), options: Any = None
    ) -> Any:
        if function is not linear or len(arguments) != 3 or not isinstance(arguments[1], torch.nn.Parameter):
            return function(*arguments, **options or {})
        inputs, weight, bias = arguments
        if weight not in self._rounded:
            self._rounded[weight] = times(weight.T, "int16"), times(weight, "int16")
        outputs = _IntegerLayer.apply(inputs.flatten(0, -2), weight, bias, *self._rounded[weight])
        return outputs.unflatten(0, inputs.shape[:-1])


class _IntegerLayer(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None, ahead: Times, back: Times
    ) -> Tensor:
        context.save_for_backward(inputs)
        context.back = back
        ahead(inputs, outputs := torch.empty(len(inputs), len(weight)))
        return outputs if bias is None else outputs.add_(bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (inputs,), gradient = context.saved_tensors, gradient.contiguous()
        context.back(gradient, input_gradient := torch.empty(inputs.shape))
        bias_gradient = gradient.sum(0) if context.needs_input_grad[2] else None
        return input_gradient, across(gradient, inputs, "int16"), bias_gradient, None, None
