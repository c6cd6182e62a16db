"""The DTW recurrence, for many pairs at once.

One pair's recurrence is serial, so each SIMD lane holds a different pair. Series are copied time-major,
which makes a step of all the lanes one vector. The matrix is swept in strips of `ROWS` rows whose cells
stay in registers; only the strip's last row goes to memory, in a single buffer.

Series of unequal length share a sweep by ending in `PAD`. Matching PAD with PAD costs nothing, and with a
real value overflows to infinity. So a path can only leave the real cells from their last corner, and then
reaches the end of the padded matrix for free.

Given a limit for each pair, a cell is dead if it is past the limit in every lane, since costs only grow along a path.
Each strip then starts at the first live cell above it, and stops once it is dead beyond the last (after Herrmann and
Webb's EAPrunedDTW). A cost within its limit comes from live cells alone, so it keeps every bit.
"""

from typing import Any

import numpy as np

from cfcore import Floats
from cfcore_series.kernels.jit import inlined, kernel
from cfcore_series.kernels.simd import LANES, all_above, load, minimum, multiply_add, splat, store, vectors
from cfcore_series.numerics.parallel import batches, thread_map
from cfcore_series.series import Indices, SeriesSet

ROWS = 4
PAD = 1e200

_CELLS_PER_TASK = 2**24  # A few milliseconds: long beside a hand-over between threads, short for Ctrl-C.


def least_costs(
    A: SeriesSet, i: Indices, B: SeriesSet, j: Indices, window: int | None, limits: Floats | None = None
) -> Floats:
    """Return the least summed squared difference of ``A[i[n]]`` and ``B[j[n]]``, or infinity if past ``limits[n]``."""
    order: Indices | slice = slice(None)
    if A.ragged or B.ragged:
        # A sweep is as large as its longest series, and has one band, which the length difference decides.
        a, b = A.lengths[i], B.lengths[j]
        order = np.lexsort((b, a // 16 if window is None else a - b))
    i, j, limits = i[order], j[order], None if limits is None else limits[order]
    costs = np.empty(len(i))
    step = LANES * max(1, _CELLS_PER_TASK // (A.values[0].size * B.values.shape[-1] * LANES))
    channels = A.channels if A.channels > 1 else None

    def task(part: slice) -> None:
        own = None if limits is None else limits[part]
        _fill_costs(A.values, A.lengths, i[part], B.values, B.lengths, j[part], window, channels, own, costs[part])

    thread_map(task, batches(len(i), step))
    if limits is not None:
        costs[costs > limits] = np.inf
    costs[order] = costs.copy()
    return costs


@kernel
def _fill_costs(
    A: Floats,
    a_lengths: Indices,
    i: Indices,
    B: Floats,
    b_lengths: Indices,
    j: Indices,
    window: int | None,
    channels: int | None,
    limits: Floats | None,
    costs: Floats,
) -> None:
    """numba compiles this apart for None as `window`, `channels` and `limits`, without the branches on them."""
    a = vectors((A.shape[2] + ROWS) * A.shape[1])
    b = vectors((B.shape[2] + ROWS) * B.shape[1])
    row = vectors(B.shape[2] + ROWS + 1)
    ceiling = vectors(1)
    start = 0
    while start < len(costs):
        height, width = a_lengths[i[start]], b_lengths[j[start]]
        excess, mixed, stop = width - height, False, start + 1
        while stop < min(start + LANES, len(costs)):
            n, m = a_lengths[i[stop]], b_lengths[j[stop]]
            if window is not None and m - n != excess:
                break
            mixed |= n != height or m != width
            height, width, stop = max(height, n), max(width, m), stop + 1
        # A lane must pad both of its series or neither, and rows must fill whole strips.
        padding = mixed + -(height + mixed) % ROWS
        _gather(A, a_lengths, i, start, stop, height + padding, a)
        _gather(B, b_lengths, j, start, stop, width + padding, b)
        if limits is None:
            _sweep(a, height + padding, b, width + padding, row, window, channels, None)
        else:
            for lane in range(LANES):
                ceiling[lane] = limits[min(start + lane, stop - 1)]
            _sweep(a, height + padding, b, width + padding, row, window, channels, ceiling)
        for pair in range(start, stop):
            costs[pair] = row[(width + padding) * LANES + pair - start]
        start = stop


@kernel
def _gather(X: Floats, lengths: Indices, rows: Indices, start: int, stop: int, steps: int, out: Floats) -> None:
    """Lay out series as (step, channel, lane). Lanes left over repeat the last one."""
    channels = X.shape[1]
    for lane in range(LANES):
        series = rows[min(start + lane, stop - 1)]
        for channel in range(channels):
            values = X[series, channel]
            # Unsigned indices spare numba its check for negative ones.
            for step in range(lengths[series]):
                out[np.uintp((step * channels + channel) * LANES + lane)] = values[step]
            for step in range(lengths[series], steps):
                out[np.uintp((step * channels + channel) * LANES + lane)] = PAD


@kernel
def _sweep(
    a: Floats,
    height: int,
    b: Floats,
    width: int,
    row: Floats,
    window: int | None,
    channels: int | None,
    limits: Floats | None,
) -> None:
    """Leave the matrix's last row in `row`, whose first vector is the border left of column 0."""
    infinity = splat(np.inf)
    for column in range(width + 1):
        store(row, column * LANES, infinity)
    # Cell (r, c) is in the band if low <= c - r <= high.
    low, high = -height, width
    if window is not None:
        low, high = min(0, width - height) - window, max(0, width - height) + window
    limit = infinity if limits is None else load(limits, 0)
    first_live, last_live = 0, -1
    for r in range(0, height, ROWS):
        first, end = max(first_live, r + low), min(width, r + ROWS + high)
        corner = splat(0.0) if r == 0 else load(row, first * LANES)
        left0 = left1 = left2 = left3 = infinity
        for c in range(first, end):
            above = load(row, (c + 1) * LANES)
            cell0 = _cell(a, r, b, c, channels, minimum(minimum(corner, above), left0))
            if window is not None and c - r > high:
                cell0 = infinity
            cell1 = _cell(a, r + 1, b, c, channels, minimum(minimum(left0, left1), cell0))
            if window is not None and not low <= c - r - 1 <= high:
                cell1 = infinity
            cell2 = _cell(a, r + 2, b, c, channels, minimum(minimum(left1, left2), cell1))
            if window is not None and not low <= c - r - 2 <= high:
                cell2 = infinity
            cell3 = _cell(a, r + 3, b, c, channels, minimum(minimum(left2, left3), cell2))
            if window is not None and c - r - 3 < low:
                cell3 = infinity
            store(row, (c + 1) * LANES, cell3)
            corner, left0, left1, left2, left3 = above, cell0, cell1, cell2, cell3
            if (
                limits is not None
                and c > last_live
                and all_above(minimum(minimum(cell0, cell1), minimum(cell2, cell3)), limit)
            ):
                end = c + 1
                break
        if limits is not None:
            first_live, last_live = first, end - 1
            while first_live <= last_live and all_above(load(row, (first_live + 1) * LANES), limit):
                first_live += 1
            if first_live > last_live:
                store(row, width * LANES, infinity)
                return
            while all_above(load(row, (last_live + 1) * LANES), limit):
                last_live -= 1


@inlined
def _cell(a: Floats, r: int, b: Floats, c: int, channels: int | None, best: Any) -> Any:
    """Return `best` plus the squared difference between step `r` of `a` and step `c` of `b`."""
    count = 1 if channels is None else channels
    for channel in range(count):
        difference = load(a, (r * count + channel) * LANES) - load(b, (c * count + channel) * LANES)
        best = multiply_add(difference, difference, best)
    return best
