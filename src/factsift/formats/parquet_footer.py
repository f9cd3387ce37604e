"""The sizes that a Parquet file states for its columns, which polars does not tell.

The footer is in Thrift's compact protocol. The numbers of its fields are those of `parquet.thrift`.
"""

import io
import os
from collections import Counter
from typing import IO, Any

_BYTES_PER_VALUE = 8  # even a null or a repeat takes room once it is read
_ROW_GROUPS, _CHUNKS, _CHUNK_METADATA = 4, 1, 3
_PATH, _N_VALUES, _UNPACKED_SIZE = 3, 5, 6
_TRUE, _FALSE, _BYTE, _I16, _I32, _I64, _DOUBLE, _BINARY, _LIST, _SET, _MAP, _STRUCT = range(1, 13)


def column_sizes(file: IO[bytes]) -> Counter[str]:
    """About how many bytes each column takes when it is unpacked. A damaged footer is a `ValueError`."""
    sizes = Counter[str]()
    end = file.seek(-8, os.SEEK_END)
    length = int.from_bytes(file.read(4), "little")
    file.seek(end - length)
    try:
        for group in _struct(io.BytesIO(file.read(length))).get(_ROW_GROUPS, []):
            for chunk in group[_CHUNKS]:
                stated = chunk[_CHUNK_METADATA]
                size = max(stated[_UNPACKED_SIZE], _BYTES_PER_VALUE * stated[_N_VALUES])
                sizes[stated[_PATH][0].decode()] += size
    except (LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ValueError("the footer is damaged") from error
    file.seek(0)
    return sizes


def _struct(data: io.BytesIO) -> dict[int, Any]:
    fields, number = {}, 0
    while header := data.read(1)[0]:
        step, kind = divmod(header, 16)
        number = number + step if step else _value(data, _I16)
        fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else _value(data, kind)
    return fields


def _value(data: io.BytesIO, kind: int) -> Any:
    if kind in (_I16, _I32, _I64):
        zigzag = _varint(data)
        return (zigzag >> 1) ^ -(zigzag & 1)
    if kind == _STRUCT:
        return _struct(data)
    if kind == _BINARY:
        return data.read(_varint(data))
    if kind in (_LIST, _SET):
        size, inner = divmod(data.read(1)[0], 16)
        return [_value(data, inner) for _ in range(_varint(data) if size == 15 else size)]
    if kind in (_TRUE, _FALSE, _BYTE, _DOUBLE):
        return data.read(8 if kind == _DOUBLE else 1)[0]  # only passed over
    raise ValueError(f"the footer has a value of the unknown kind {kind}")


def _varint(data: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = data.read(1)[0]
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number
    raise ValueError("the footer has an endless number")
