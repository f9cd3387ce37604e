"""A trained linear layer, in the fastest form that the device has."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import linear

from factsift.systems.kernels.byte_products import PANEL, multiply_bytes, pack_weights
from factsift.systems.kernels.quantized import CLIP_WEIGHTS, ZERO, finish_product, quantize_rows
from factsift.systems.kernels.simd import HAS_AVX2_ALONE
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
        is_own = HAS_AVX2_ALONE and bits == 7 and len(weight) % PANEL == 0
        self._multiply = (_own_product if is_own else _library_product)(rounded)
        self._arrays = tuple(map(kernel_array, (rounded.T, scales[:, 0], bias, outputs, inputs, remainders)))

    def __call__(self, inputs: Tensor) -> Tensor:
        n_rows, width = inputs.shape
        rounded = torch.empty(-(-n_rows // _ROW_STEP) * _ROW_STEP, width, dtype=torch.uint8)
        values, limits = kernel_array(inputs), torch.empty(n_rows).numpy()
        quantize_rows(values, rounded.numpy(), limits)
        products = self._multiply(rounded, n_rows)
        finish_product(products.numpy(), values, limits, self._arrays)
        return products[:n_rows]


def _library_product(weights: Tensor) -> Callable[[Tensor, int], Tensor]:
    packed = torch.ops.onednn.qlinear_prepack(weights, None)
    unscaled = torch.ones(len(weights)), torch.zeros(len(weights), dtype=torch.long)
    return lambda rounded, n_rows: torch.ops.onednn.qlinear_pointwise(
        rounded, 1.0, ZERO, packed, *unscaled, None, 1.0, 0, torch.float32, "none", [], ""
    )


def _own_product(weights: Tensor) -> Callable[[Tensor, int], Tensor]:
    """The same numbers, and faster where there is no VNNI."""
    n_outputs = len(weights)
    packed = pack_weights(
        weights.numpy(), np.random.default_rng(0).integers(2**31, size=n_outputs, dtype=np.int32)
    )

    def multiply(rounded: Tensor, n_rows: int) -> Tensor:
        products = torch.empty(n_rows, n_outputs)
        multiply_bytes(rounded.numpy()[:n_rows], packed, products.numpy())
        return products

    return multiply
