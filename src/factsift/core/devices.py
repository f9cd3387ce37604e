"""Where this process computes: its device, and its place among those that `torchrun` started."""

import os

lazy import torch

from factsift.core.errors import SettingsError


def place_among_processes() -> tuple[int, int]:
    """This process's rank, and how many `torchrun` started."""
    if "TORCHELASTIC_RUN_ID" not in os.environ:
        return 0, 1
    return int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])


def is_leader() -> bool:
    """Whether this is the process that writes the results."""
    return place_among_processes()[0] == 0


def choose_device(name: str) -> torch.device:
    kind, _, index = name.partition(":")
    if name != "cpu" and not (kind == "cuda" and (name == kind or index.isdecimal())):
        raise SettingsError(f"There is no device {name!r}. Use cpu, cuda or cuda:N.")
    if name == "cuda" and place_among_processes()[1] > 1:
        index = os.environ["LOCAL_RANK"]
        name = f"cuda:{index}"
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise SettingsError(f"torch finds no GPU {name!r} here. Use --device cpu, or a CUDA build of torch.")
    return torch.device(name)
