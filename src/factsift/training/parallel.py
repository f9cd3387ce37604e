"""Data-parallel training under `torchrun`: each process takes a part of every batch."""

import atexit
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, distributed

from factsift.arrays import Array
from factsift.nn.tensors import beside


def join_processes(device: torch.device) -> None:
    if not distributed.is_initialized():
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        atexit.register(distributed.destroy_process_group)


def average_gradients(
    dense: Sequence[Tensor], rows: Array, gradient: Tensor, n_rows: int
) -> tuple[Array, Tensor]:
    """Average the `dense` gradients in place. Returns the table rows of any process, and their gradient."""
    is_used = gradient.new_zeros(n_rows, dtype=torch.uint8).index_fill_(0, beside(rows, gradient), 1)
    distributed.all_reduce(is_used, distributed.ReduceOp.MAX)
    all_rows = np.flatnonzero(is_used.cpu().numpy())
    merged = gradient.new_zeros(len(all_rows), gradient.shape[1])
    merged[beside(np.searchsorted(all_rows, rows), gradient)] = gradient
    parts = [*dense, merged]
    flat = torch.cat([part.flatten() for part in parts]) / distributed.get_world_size()
    distributed.all_reduce(flat)
    for part, mean in zip(parts, flat.split([part.numel() for part in parts]), strict=True):
        part.copy_(mean.view_as(part))
    return all_rows, merged
