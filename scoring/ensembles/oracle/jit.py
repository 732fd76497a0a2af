"""Compiling kernels with numba. They run without the GIL and without OpenMP, so a worker can fork."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.extending import intrinsic
from platformdirs import user_cache_dir


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Cache the machine code in NUMBA_CACHE_DIR or the user's cache, and nowhere if that is read-only."""
    config: Any = numba.config
    configured = config.CACHE_DIR
    folder = configured or os.path.join(user_cache_dir("goldboard"), "numba")
    with suppress(OSError):
        os.makedirs(folder, exist_ok=True)
    # numba reads this setting as it wraps a function. Left unset, it writes beside the code.
    config.CACHE_DIR = folder
    try:
        return numba.njit(nogil=True, cache=os.access(folder, os.W_OK))(function)
    finally:
        config.CACHE_DIR = configured


def _ones(context: Any, word: Any) -> Any:
    return numba.int64(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


ones: Any = intrinsic(_ones)
"""Inside a kernel: how many bits of a 64-bit word are set."""
