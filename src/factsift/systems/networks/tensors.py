"""Between torch's tensors and the arrays that kernels and batches have."""

import torch
from torch import Tensor

from factsift.core.arrays import Array


def has_kernels(tensor: Tensor) -> bool:
    """Kernels serve float32 on the CPU. Everything else goes to their plain torch twins."""
    return tensor.is_cpu and tensor.dtype == torch.float32


def has_bfloat16(device: torch.device) -> bool:
    """A GPU older than Ampere only emulates it, which is slower than its float32."""
    return torch.cuda.get_device_capability(device)[0] >= 8


def kernel_array(tensor: Tensor) -> Array:
    """The tensor's memory, for a kernel. numpy has no bfloat16, so that goes as its bits."""
    tensor = (tensor.detach() if tensor.requires_grad else tensor).contiguous()
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def to_device_of(array: Array, tensor: Tensor) -> Tensor:
    """The array as a tensor on the other tensor's device.

    A blocking copy would wait for all the work that a GPU has queued. This one waits only until the driver
    has read the array, which is not pinned, so the caller may change it at once.
    """
    return torch.from_numpy(array).to(tensor.device, non_blocking=True)
