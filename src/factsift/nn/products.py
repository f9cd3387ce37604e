"""Large matrix products in training, in bfloat16 on a processor that does those several times faster."""

from torch import Tensor
from torch.nn.functional import pad

from factsift.kernels.simd import HAS_BFLOAT16
from factsift.nn.tensors import has_kernels

_LARGE = 5_000_000  # multiplications. Below that, converting costs what it saves
_STEP = 32  # torch builds and keeps a routine for each shape, so sizes are rounded up to this


def product(inputs: Tensor, weight: Tensor, *, training: bool) -> Tensor:
    """`inputs @ weight.T`. Scoring stays in float32, or a score would depend a little on the batch."""
    if not (training and HAS_BFLOAT16 and has_kernels(inputs) and len(inputs) * weight.numel() >= _LARGE):
        return inputs @ weight.T
    rounded = pad(inputs.bfloat16(), (0, 0, 0, -len(inputs) % _STEP))
    return (rounded @ weight.bfloat16().T)[: len(inputs)].float()
