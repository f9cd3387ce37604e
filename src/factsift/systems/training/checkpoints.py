"""Where a training stands after an epoch, so that a run that was stopped goes on from there."""

import json
import time
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, distributed

from factsift.core.devices import is_leader, place_among_processes

_SHARE_OF_TIME = 0.03  # the most that saving may take. Epochs that are too quick for that are skipped


class Checkpoint:
    """Groups of named tensors, and notes. Without a `path` nothing is kept."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._next_time = path, time.perf_counter() + 1

    def read(self) -> tuple[dict[str, dict[str, Tensor]], Any] | None:
        """Under `torchrun`, every process gets what the leader finds."""
        found = [self._read_file() if is_leader() else None]
        if place_among_processes()[1] > 1:
            distributed.broadcast_object_list(found)
        return found[0]

    def _read_file(self) -> tuple[dict[str, dict[str, Tensor]], Any] | None:
        if self._path is None:
            return None
        groups: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(self._path, "pt") as file:
                for key in file.keys():  # noqa: SIM118
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
                return groups, json.loads(file.metadata()["notes"])
        except FileNotFoundError, SafetensorError:
            return None

    def write(self, groups: dict[str, dict[str, Tensor]], notes: Any, *, is_last: bool) -> None:
        start = time.perf_counter()
        if self._path is None or not is_leader() or (start < self._next_time and not is_last):
            return
        tensors = {
            f"{group}/{name}": tensor.detach().cpu().contiguous().clone()
            for group, own in groups.items()
            for name, tensor in own.items()
        }
        self._path.parent.mkdir(parents=True, exist_ok=True)
        aside = self._path.with_suffix(".part")
        aside.write_bytes(save(tensors, {"notes": json.dumps(notes)}))
        aside.replace(self._path)
        self._next_time = start + (time.perf_counter() - start) / _SHARE_OF_TIME
