"""Compiled loops. Importing one imports numba, so do it where it is used."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Wrap the import and call of a kernel.

    numba's start-up makes so many lasting objects that Python's cycle collector, scanning them again and
    again, would add a sixth to its time.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
