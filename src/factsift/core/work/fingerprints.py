"""Names for work: equal for equal input, in any process, and different otherwise."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np


def fingerprint(*parts: Any) -> str:
    """Of arrays, dataclasses and tuples of them, and whatever JSON can hold."""
    digest = hashlib.sha256()
    for piece in _pieces(parts):
        digest.update(len(piece).to_bytes(8, "little"))
        digest.update(piece)
    return digest.hexdigest()[:32]


def text_key(text: str) -> int:
    """64 bits. Python's own `hash` differs from process to process."""
    return int.from_bytes(hashlib.sha1(text.encode(), usedforsecurity=False).digest()[:8], "little")


@cache
def code_fingerprint() -> str:
    """Other code may compute other results, even under the same version number."""
    return fingerprint(*(file.read_bytes() for file in sorted(Path(__file__).parents[2].rglob("*.py"))))


def _pieces(part: Any) -> Iterator[Any]:
    if isinstance(part, bytes):
        yield part
    elif isinstance(part, np.ndarray):
        yield f"{part.dtype} {part.shape}".encode()
        yield np.ascontiguousarray(part).reshape(-1).view(np.uint8)
    elif is_dataclass(part):
        yield from _pieces(tuple(getattr(part, field.name) for field in fields(part)))
    elif isinstance(part, tuple):
        yield f"({len(part)}".encode()
        for item in part:
            yield from _pieces(item)
    else:
        yield json.dumps(part, default=str).encode()
