"""The Euclidean matrix profile, in time that doesn't grow with the window.

The usual running sum adds a term and subtracts another, so one large value spoils every later window.
Here `window` consecutive windows share a pivot step, and each is a sum leftwards from the pivot plus a sum
rightwards. Only squares are added, so the result is exact to rounding.
"""

from typing import Any

import numpy as np

from cfcore import Floats
from cfcore_series.kernels.jit import inlined, kernel
from cfcore_series.kernels.simd import LANES, load, minimum, multiply_add, splat, store, vectors

_STRIDE = 2 * LANES  # Two vectors a pass, so that one's sum grows while the other's waits for its last addition.


def euclidean_profile(values: Floats, reference: Floats, window: int) -> Floats:
    """Return each window's distance to the nearest one in `reference` that holds no infinity."""
    margin = np.full(window + _STRIDE, np.inf)
    squares = np.empty(len(values) - window + 1)
    _fill_squares(np.array(values), np.concatenate([margin, reference, margin]), window, squares)
    return np.sqrt(squares)


@kernel
def _fill_squares(values: Floats, reference: Floats, window: int, squares: Floats) -> None:
    left0, left1, best = vectors(window), vectors(window), vectors(window)
    for first in range(0, len(squares), window):
        pivot, count = first + window - 1, min(window, len(squares) - first)
        best[:] = np.inf
        # Each lane lines the pivot up with another step of the reference.
        for match in range(window, len(reference) - window - _STRIDE, _STRIDE):
            sum0 = sum1 = splat(0.0)
            for back in range(window):
                sum0, sum1 = _add_squares(sum0, sum1, values[np.uintp(pivot - back)], reference, match - back)
                store(left0, (window - 1 - back) * LANES, sum0)
                store(left1, (window - 1 - back) * LANES, sum1)
            store(best, 0, minimum(load(best, 0), minimum(sum0, sum1)))
            sum0 = sum1 = splat(0.0)
            for ahead in range(1, count):
                sum0, sum1 = _add_squares(sum0, sum1, values[np.uintp(pivot + ahead)], reference, match + ahead)
                at = ahead * LANES
                store(best, at, minimum(load(best, at), minimum(load(left0, at) + sum0, load(left1, at) + sum1)))
        for ahead in range(count):
            squares[first + ahead] = best[ahead * LANES : (ahead + 1) * LANES].min()


@inlined
def _add_squares(sum0: Any, sum1: Any, value: float, reference: Floats, at: int) -> tuple[Any, Any]:
    gap0, gap1 = splat(value) - load(reference, at), splat(value) - load(reference, at + LANES)
    return multiply_add(gap0, gap0, sum0), multiply_add(gap1, gap1, sum1)
