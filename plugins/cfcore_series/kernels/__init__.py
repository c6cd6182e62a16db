"""Loops that numba compiles. Importing one imports numba, so do it where it is used, after `require_numba`."""

import importlib
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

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
def quiet_stumpy() -> Iterator[Any]:
    """Yield the stumpy module, without its warning that two series share windows, which is the usual case here."""
    require_numba()
    import stumpy

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=UserWarning, module="stumpy")
        yield stumpy
