"""The decorators that compile kernels with numba."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import cpu_target

F = TypeVar("F", bound=Callable[..., Any])

#: The platform, name and features of the CPU that numba compiles for, which ``NUMBA_CPU_FEATURES`` may override.
_TARGET = cpu_target.target_context.codegen().magic_tuple()
AVX512 = "+avx512f" in _TARGET[-1].split(",")
NEON = _TARGET[0].startswith(("aarch64", "arm64"))

_SOURCES = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
_BUILD = hashlib.blake2b(b"".join([repr(_TARGET).encode(), *_SOURCES]), digest_size=6).hexdigest()


def kernel(function: F) -> F:
    """Compile on first call, release the GIL, and keep the machine code on disk.

    Kernels are serial: numba's own threads don't survive a fork or calls from several threads.
    """
    # numba names the cache's files after the function. Left alone, it would miss a change in any file but the kernel's
    # own, and two kinds of CPU that compile at once in a shared folder could take the same file for their code.
    function.__qualname__ += f"_{_BUILD}"
    try:
        return cast(F, numba.njit(nogil=True, cache=True)(function))
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return cast(F, numba.njit(nogil=True)(function))


def subroutine(function: F) -> F:
    """Compile for kernels alone to call, which is quicker. Their cached code includes it."""
    return cast(F, numba.njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)(function))


def inlined(function: F) -> F:
    """Compile into each kernel that calls it."""
    return cast(F, numba.njit(inline="always")(function))
