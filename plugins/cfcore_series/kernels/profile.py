"""The Euclidean matrix profile, in time that doesn't grow with the window.

The usual running sum adds a term and subtracts another, so one large value spoils every later window.
Here `window` consecutive windows share a pivot step, and each is a sum leftwards from the pivot plus a sum
rightwards. Only squares are added, so the result is exact to rounding.
"""

import numpy as np

from cfcore.contracts import Floats
from cfcore_series.kernels.compiling import kernel
from cfcore_series.kernels.lanes import LANES, load, minimum, splat, store, vectors


def euclidean_profile(values: Floats, reference: Floats, window: int) -> Floats:
    """Return each window's distance to the nearest one in `reference` that holds no infinity."""
    margin = np.full(window + LANES, np.inf)
    squares = np.empty(len(values) - window + 1)
    _fill_squares(np.array(values), np.concatenate([margin, reference, margin]), window, squares)
    return np.sqrt(squares)


@kernel
def _fill_squares(values: Floats, reference: Floats, window: int, squares: Floats) -> None:
    leftwards, best = vectors(window), vectors(window)
    for first in range(0, len(squares), window):
        pivot, count = first + window - 1, min(window, len(squares) - first)
        best[:] = np.inf
        # Each lane lines the pivot up with another step of the reference.
        for match in range(window, len(reference) - window - LANES, LANES):
            total = splat(0.0)
            for back in range(window):
                difference = splat(values[np.uintp(pivot - back)]) - load(reference, match - back)
                total = difference * difference + total
                store(leftwards, (window - 1 - back) * LANES, total)
            store(best, 0, minimum(load(best, 0), total))
            total = splat(0.0)
            for ahead in range(1, count):
                difference = splat(values[np.uintp(pivot + ahead)]) - load(reference, match + ahead)
                total = difference * difference + total
                at = ahead * LANES
                store(best, at, minimum(load(best, at), load(leftwards, at) + total))
        for ahead in range(count):
            squares[first + ahead] = best[ahead * LANES : (ahead + 1) * LANES].min()
