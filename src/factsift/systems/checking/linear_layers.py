"""A trained linear layer, in the fastest form that the device has."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import linear

from factsift.systems.kernels.quantized import CLIP_WEIGHTS, ZERO, finish_product, quantize_rows
from factsift.systems.networks.tensors import kernel_array

_FEATURES = torch.cpu.get_capabilities()
_ROW_STEP = 32  # oneDNN builds and keeps a routine for each shape


def weight_bits(device: torch.device) -> int:
    """Without VNNI a processor adds two products in 16 bits, which 8-bit weights would overflow."""
    if device.type == "cuda":
        return 16
    if not (torch.backends.mkldnn.is_available() and _FEATURES.get("avx2")):
        return 32
    return 8 if _FEATURES.get("avx512_vnni") or _FEATURES.get("avx_vnni") else 7


def linear_layer(weight: Tensor, bias: Tensor, bits: int) -> Callable[[Tensor], Tensor]:
    return _Quantized(weight, bias, bits) if bits <= 8 else partial(linear, weight=weight, bias=bias)


class _Quantized:
    """Sums of whole numbers are exact, so a row's result is the same in any batch."""

    def __init__(self, weight: Tensor, bias: Tensor, bits: int) -> None:
        sizes = weight.abs()
        limits = torch.minimum(sizes.amax(1), CLIP_WEIGHTS * sizes.mean(1)).clamp(min=1e-12)[:, None]
        outputs, inputs = (sizes > limits).nonzero(as_tuple=True)
        clipped, scales = weight.clamp(-limits, limits), limits / (2 ** (bits - 1) - 1)
        remainders = weight[outputs, inputs] - clipped[outputs, inputs]
        rounded = clipped.div_(scales).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self._unscaled = torch.ones(len(weight)), torch.zeros(len(weight), dtype=torch.long)
        self._arrays = tuple(map(kernel_array, (rounded.T, scales[:, 0], bias, outputs, inputs, remainders)))

    def __call__(self, inputs: Tensor) -> Tensor:
        n_rows, width = inputs.shape
        rounded = torch.empty(-(-n_rows // _ROW_STEP) * _ROW_STEP, width, dtype=torch.uint8)
        values, limits = kernel_array(inputs), torch.empty(n_rows).numpy()
        quantize_rows(values, rounded.numpy(), limits)
        products: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, ZERO, self._packed, *self._unscaled, None, 1.0, 0, torch.float32, "none", [], ""
        )
        finish_product(products.numpy(), values, limits, self._arrays)
        return products[:n_rows]
