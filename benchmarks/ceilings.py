"""What this machine can do at best, and the least time that a job could take on it."""

import timeit
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from factsift.core.threads import choose_threads


@dataclass(frozen=True)
class Work:
    """What a job cannot avoid, or how much of each the machine does in a second."""

    float32: float = 0  # operations of dense matrix products
    bfloat16: float = 0
    memory: float = 0  # bytes copied
    gzip: float = 0  # bytes of text that come out of gzip or go into it

    def __add__(self, other: Work) -> Work:
        return Work(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __mul__(self, times: float) -> Work:
        return Work(*(amount * times for amount in vars(self).values()))

    def seconds_at(self, rates: Work) -> float:
        return sum(a / rate for a, rate in zip(vars(self).values(), vars(rates).values(), strict=True))


def measure_ceilings(packed: bytes) -> Work:
    """Products and copies on all cores. Unpacking the gzip file `packed` on one, as it has to be."""
    import torch  # here, so that the cases that need none do not have it in memory

    from factsift.systems.kernels.simd import HAS_BFLOAT16

    torch.set_num_threads(choose_threads(None))

    def products(dtype: torch.dtype) -> float:
        matrix = torch.randn(1536, 1536, dtype=dtype)
        # On AMD's processors oneDNN is twice as fast as torch's default.
        forms = [matrix, matrix.to_mkldnn()] if torch.backends.mkldnn.is_available() else [matrix]
        return 2 * 1536**3 / min(_fastest(partial(torch.nn.functional.linear, each, each)) for each in forms)

    source, target = torch.ones(2, 1 << 28, dtype=torch.uint8)
    return Work(
        products(torch.float32),
        products(torch.bfloat16 if HAS_BFLOAT16 else torch.float32),
        len(source) / _fastest(lambda: target.copy_(source)),
        len(zlib.decompress(packed, 31)) / _fastest(lambda: zlib.decompress(packed, 31)),
    )


def work_of_system(system: str, lengths: np.ndarray, n_relations: int, *, training: bool) -> Work:
    """One pass over rows of these lengths, as the usual dense products, at the default widths.

    The convolutions here skip most of those, so they can beat this time. A linear system reads a weight for
    each relation and each of a row's features, which are about one for each token.
    """
    encoder, n_tokens = system.partition("+")[0], float(lengths.clip(max=128).sum())
    if encoder in ("mintz", "multir", "mimlre"):
        return Work(memory=4 * n_relations * n_tokens) * (2 if training else 1)
    convolution, sift, backbone = 2 * 230 * 3 * 60, 2 * 230 * 3 * 106, 2 * 10.6e6
    by_token = {"bigru": 2 * 2 * 3 * 230 * 290, "blstm": 2 * 2 * 4 * 230 * 290, "transformer": backbone}
    by_token |= {"cnn": convolution, "pcnn": convolution, "sift": sift, "sift-deep": sift + backbone}
    by_row = 2 * 690 * n_relations + (2 * 512 * (384 + 2 * n_relations) if "sift" in system else 0)
    operations = by_token[encoder] * n_tokens + by_row * len(lengths)
    if not training:
        return Work(float32=operations)
    if encoder in ("cnn", "pcnn", "sift"):
        return Work(float32=operations * (6 if encoder == "sift" else 3))  # sift learns each batch twice
    return Work(bfloat16=operations * 3)


def _fastest(call: Callable[[], object]) -> float:
    return min(timeit.repeat(call, number=1, repeat=7))
