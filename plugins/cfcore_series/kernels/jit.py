"""The decorators that compile kernels with numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first call, release the GIL, and keep the machine code on disk.

    Kernels are serial: numba's own threads don't survive a fork or calls from several threads.
    The disk cache is keyed by the kernel's own file, so clear ``__pycache__`` after editing ``simd.py``.
    """
    try:
        return cast(F, numba.njit(nogil=True, cache=True)(function))
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return cast(F, numba.njit(nogil=True)(function))


def inlined(function: F) -> F:
    """Compile into each kernel that calls it."""
    return cast(F, numba.njit(inline="always")(function))
