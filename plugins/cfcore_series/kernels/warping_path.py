"""The DTW path of one pair of series, within a corridor of the cost matrix."""

import numpy as np

from cfcore import Floats
from cfcore_series.kernels.jit import kernel
from cfcore_series.series import Indices

#: Costs this close are tied. Otherwise rounding, and so the unit of measurement, would choose between equal paths.
_TIE = 1 + 1e-12


@kernel
def warping_path(a: Floats, b: Floats, first: Indices, stop: Indices) -> tuple[Indices, Indices, float]:
    """Return the steps of `a` and of `b` on the path of least summed squared difference, and that sum.

    Series are ``(T, C)``. Step i of `a` may match the steps ``first[i]:stop[i]`` of `b`. Neither bound may decrease,
    and they must leave a path between the corners. Time and memory are linear in the corridor's area.
    """
    area = 0
    for i in range(len(a)):
        area += stop[i] - first[i]
    moves = np.empty(area, dtype=np.uint8)
    # Place j + 1 holds column j, and place 0 the border.
    above, row = np.full(len(b) + 1, np.inf), np.full(len(b) + 1, np.inf)
    above[0], cell = 0.0, 0
    for i in range(len(a)):
        left = row[first[i]] = np.inf
        for j in range(first[i], stop[i]):
            corner, up = above[j], above[j + 1]
            least = min(min(corner, up), left)
            moves[cell] = (corner > least * _TIE) * (1 + (up > least * _TIE))
            cost = 0.0
            for channel in range(a.shape[1]):
                cost += (a[i, channel] - b[j, channel]) ** 2
            left = row[j + 1] = least + cost
            cell += 1
        above, row = row, above

    rows, columns = np.empty(len(a) + len(b), dtype=np.intp), np.empty(len(a) + len(b), dtype=np.intp)
    i, j, at = len(a) - 1, len(b) - 1, len(rows)
    while i >= 0:  # Here `cell` is where the moves of row i end.
        at -= 1
        rows[at], columns[at] = i, j
        move = moves[cell - stop[i] + j]
        if move != 2:
            cell -= stop[i] - first[i]
            i -= 1
        if move != 1:
            j -= 1
    return rows[at:], columns[at:], above[len(b)]
