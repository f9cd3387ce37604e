"""Arrays of any size. Small ones stay in memory, and large ones move to a mapped file.

The files have no name, so even a kill leaves none behind.
"""

import tempfile
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from factsift.core.arrays import Array, blocks

IN_MEMORY = 2 << 20
"""The bytes that one array may hold before it moves to a file."""

_ROWS_AT_ONCE = 1 << 14


class Spool:
    """An array that grows at its end."""

    def __init__(self, dtype: DTypeLike, item: tuple[int, ...], folder: Path | None) -> None:
        self._dtype, self._item, self._length = np.dtype(dtype), item, 0
        # Not closed by a block: it lives until its array is taken.
        self._file: Any = tempfile.SpooledTemporaryFile(IN_MEMORY, dir=str(folder) if folder else None)  # noqa: SIM115
        self._close = weakref.finalize(self, _discard, self._file)

    def __len__(self) -> int:
        return self._length

    def add(self, items: Any) -> None:
        self._file.write(np.ascontiguousarray(items, self._dtype).reshape(-1).view(np.uint8).data)
        self._length += len(items)

    def finish(self) -> Array:
        shape, n_bytes = (self._length, *self._item), self._file.tell()
        self._file.seek(0)
        if n_bytes > IN_MEMORY:
            array = np.asarray(np.memmap(self._file, self._dtype, "r+", shape=shape))
        else:
            array = np.frombuffer(bytearray(self._file.read()), self._dtype).reshape(shape)
        self._close()
        return array


class OffsetSpool:
    """The offsets of parts whose sizes come one batch after another."""

    def __init__(self, folder: Path | None) -> None:
        self._offsets, self._end = Spool(np.int64, (), folder), 0
        self._offsets.add([0])

    def add(self, sizes: Array) -> None:
        self._offsets.add(self._end + np.cumsum(sizes, dtype=np.int64))
        self._end += int(sizes.sum())

    def finish(self) -> Array:
        return self._offsets.finish()


@dataclass(frozen=True)
class Scratch:
    folder: Path | None = None  # default: the system's folder for temporary files

    def spool(self, dtype: DTypeLike, *item: int) -> Spool:
        return Spool(dtype, item, self.folder)

    def offsets(self) -> OffsetSpool:
        return OffsetSpool(self.folder)

    def joined(self, *arrays: Array) -> Array:
        """`np.concatenate`, in the first array's type."""
        spool = self.spool(arrays[0].dtype, *arrays[0].shape[1:])
        for array in arrays:
            for block in blocks(len(array), _ROWS_AT_ONCE):
                spool.add(array[block])
        return spool.finish()

    def zeros(self, length: int, dtype: DTypeLike) -> Array:
        """Really written, since a full disk under a sparse mapped file ends the process with no message."""
        spool = self.spool(dtype)
        for block in blocks(length):
            spool.add(np.zeros(block.stop - block.start, dtype))
        return spool.finish()


def _discard(file: Any) -> None:
    try:
        file.close()
    except OSError:  # the last bytes did not fit on a full disk, which has been reported
        return
