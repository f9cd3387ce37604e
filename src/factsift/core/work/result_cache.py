"""Finished work as bytes, kept under its fingerprint for the next run into the same output.

Results are JSON and safetensors, so nothing in them is run as code.
"""

import json
import shutil
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from factsift.core.arrays import Array
from factsift.core.work.fingerprints import code_fingerprint, fingerprint


class ResultCache:
    """Its user holds the output's lock. Without a folder it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self.keeps = folder, folder is not None
        self._before = set(folder.iterdir()) if folder and folder.is_dir() else set()
        self._lasting: set[Path] = set()

    def get(self, key: str, *, lasting: bool = False) -> bytes | None:
        """None also for a result that a crash has damaged, which is then computed again."""
        file = self.place(key, lasting=lasting)
        if file is None or not file.is_file():
            return None
        stored = file.read_bytes()
        return result if stored[:4] == _check_of(result := stored[4:]) and result else None

    def put(self, key: str, result: bytes, *, lasting: bool = False) -> None:
        if file := self.place(key, lasting=lasting):
            file.parent.mkdir(exist_ok=True)
            with file.open("wb") as stream:
                stream.writelines([_check_of(result), result])

    def place(self, key: str, *, lasting: bool = False) -> Path | None:
        """What is `lasting` is kept after a success too."""
        if self._folder is None:
            return None
        place = self._folder / fingerprint(code_fingerprint(), key)
        if lasting:
            self._lasting.add(place)
        return place

    def finish(self) -> None:
        self._keep_only(self._lasting)

    def undo(self) -> None:
        self._keep_only(self._before)

    def _keep_only(self, kept: Iterable[Path]) -> None:
        if self._folder and self._folder.is_dir():
            for entry in set(self._folder.iterdir()).difference(kept):
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
            if not any(self._folder.iterdir()):
                self._folder.rmdir()


def _check_of(result: bytes) -> bytes:
    return zlib.crc32(result).to_bytes(4, "little")


def to_bytes(arrays: Mapping[str, Array], description: Any = None) -> bytes:
    text = np.frombuffer(json.dumps(description).encode(), np.uint8)
    return save({name: np.ascontiguousarray(array) for name, array in arrays.items()} | {"json": text})


def from_bytes(serialized: bytes) -> tuple[dict[str, Array], Any]:
    arrays = load(serialized)
    return arrays, json.loads(arrays.pop("json").tobytes())
