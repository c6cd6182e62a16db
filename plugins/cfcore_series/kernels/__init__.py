"""Compiled loops. Importing one imports numba, so do it where it is used, after `require_numba`."""

import gc
import importlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from cfcore import MissingDependencyError
from cfcore.toolkit import describe_error


def require_numba() -> None:
    """Import numba, or say why that fails. Call this before importing a kernel, tslearn or stumpy."""
    try:
        # An import statement would hand a half-made module to a thread that waits while another one fails.
        importlib.import_module("numba")
    except Exception as error:  # A mismatch with numpy or llvmlite also shows as AttributeError, OSError and others.
        raise MissingDependencyError(
            f"Elastic distances and matrix profiles need numba, but {_numba_state()} "
            f"({describe_error(error).rstrip('.')}). To get versions that fit, run: pip install --upgrade numba"
        ) from error


def _numba_state() -> str:
    from importlib.metadata import PackageNotFoundError, version

    try:
        return f"numba {version('numba')} cannot be imported with numpy {np.__version__}"
    except PackageNotFoundError:
        return f"it is not installed beside numpy {np.__version__}"


@contextmanager
def collector_paused() -> Iterator[None]:
    """Wrap the import and call of a kernel. This calls `require_numba`.

    numba's start-up makes so many lasting objects that Python's cycle collector, scanning them again and
    again, would add a sixth to its time.
    """
    if not gc.isenabled():
        require_numba()
        yield
        return
    gc.disable()
    try:
        require_numba()
        yield
    finally:
        gc.enable()
