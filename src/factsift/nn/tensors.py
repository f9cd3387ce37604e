"""Between torch's tensors and the arrays that kernels and batches have."""

import torch
from torch import Tensor

from factsift.arrays import Array


def has_kernels(tensor: Tensor) -> bool:
    """Kernels serve float32 on the CPU. Everything else goes to their plain torch twins."""
    return tensor.is_cpu and tensor.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")


def raw(tensor: Tensor) -> Array:
    """The tensor's memory, for a kernel. numpy has no bfloat16, so that goes as its bits."""
    tensor = (tensor.detach() if tensor.requires_grad else tensor).contiguous()
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def beside(array: Array, tensor: Tensor) -> Tensor:
    """The array as a tensor on the other tensor's device."""
    return torch.from_numpy(array).to(tensor.device)
