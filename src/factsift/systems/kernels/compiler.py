"""The decorator of every kernel. It keeps the machine code on disk where it can."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from numba import njit

from factsift.core.errors import warn


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Compile `function` at its first call. The `options` are numba's."""
    compile_with = partial(njit, nogil=True, error_model="numpy", **options)
    try:
        return compile_with(cache=True)(function)
    except RuntimeError as error:
        if "no locator available" not in str(error):
            raise
    # A shared folder such as /tmp is no way out: the cache is pickled, so whoever writes it can run code.
    _warn_once()
    return compile_with(cache=False)(function)


@cache
def _warn_once() -> None:
    warn(
        "Neither the install nor the home folder can be written, so each run compiles its kernels anew. "
        "To keep them, set NUMBA_CACHE_DIR to a folder that only you can write."
    )
