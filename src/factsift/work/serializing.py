"""A task's result as bytes, to be sent and kept: JSON and safetensors, so nothing in it is run as code."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from safetensors.numpy import load, save

from factsift.arrays import Array


def to_bytes(arrays: Mapping[str, Array], description: Any = None) -> bytes:
    text = np.frombuffer(json.dumps(description).encode(), np.uint8)
    return save({name: np.ascontiguousarray(array) for name, array in arrays.items()} | {"json": text})


def from_bytes(serialized: bytes) -> tuple[dict[str, Array], Any]:
    arrays = load(serialized)
    return arrays, json.loads(arrays.pop("json").tobytes())
