"""The DTW recurrence, for many pairs at once.

One pair's recurrence is serial, so each SIMD lane holds a different pair. Series are copied time-major,
which makes a step of all the lanes one vector. The matrix is swept in strips of a few rows, whose cells
stay in registers (see `dtw_strip`); only the strip's last row goes to memory, in a single buffer.

Series of unequal length share a sweep by ending in `PAD`. Matching PAD with PAD costs nothing, and with a
real value overflows to infinity. So a path can only leave the real cells from their last corner, and then
reaches the end of the padded matrix for free.

Given a limit for each pair, a cell is dead if it is past the limit in every lane, since costs only grow along a path.
Each strip then starts at the first live cell above it, and stops once it is dead beyond the last (after Herrmann and
Webb's EAPrunedDTW). A cost within its limit comes from live cells alone, so it keeps every bit.
"""

import numpy as np

from cfcore import Floats
from cfcore_series.kernels.dtw_strip import NARROW, WIDE, sweep_strip
from cfcore_series.kernels.jit import kernel, subroutine
from cfcore_series.kernels.simd import LANES, all_above, load, splat, store, transpose, vectors
from cfcore_series.numerics.parallel import batches, thread_map
from cfcore_series.series import Indices, SeriesSet

PAD = 1e200

#: Spare steps in a buffer: for the padding of a strip, or what a transposition copies past the end of a series.
_MARGIN = max(NARROW.rows, WIDE.rows, LANES)
_CELLS_PER_TASK = 2**24  # Over a millisecond: long beside a hand-over between threads, short for Ctrl-C.


def least_costs(
    A: SeriesSet, i: Indices, B: SeriesSet, j: Indices, window: int | None, limits: Floats | None = None
) -> Floats:
    """Return the least summed squared difference of ``A[i[n]]`` and ``B[j[n]]``, or infinity if past ``limits[n]``."""
    order: Indices | slice = slice(None)
    if len(i) > 1 and (A.ragged or B.ragged):
        # A sweep is as large as its longest series, and has one band, which the length difference decides.
        n, m = A.lengths[i], B.lengths[j]
        order = np.lexsort((m, n // 16 if window is None else n - m))
    i, j, limits = i[order], j[order], np.empty(0) if limits is None else limits[order]
    a = _flat(A)
    b = a if B is A else _flat(B)
    costs = np.empty(len(i))
    step = max(LANES, _CELLS_PER_TASK // (A.values[0].size * B.values.shape[-1]))
    step -= step % (WIDE.lanes if step >= WIDE.lanes else LANES)
    channels, band = A.channels if A.channels > 1 else None, -1 if window is None else window

    def task(part: slice) -> None:
        _fill_costs(*a, i[part], *b, j[part], channels, band, limits[part], costs[part])

    thread_map(task, batches(len(i), step))
    if len(limits):
        costs[costs > limits] = np.inf
    if not isinstance(order, slice):
        costs[order] = costs.copy()
    return costs


def _flat(series: SeriesSet) -> tuple[Floats, int, Indices]:
    """Return the values, with room to read a whole vector at the last one, the steps of a channel, and the lengths."""
    return np.concatenate([series.values.ravel(), np.zeros(LANES)]), series.values.shape[-1], series.lengths


@kernel
def _fill_costs(
    A: Floats,
    a_steps: int,
    a_lengths: Indices,
    i: Indices,
    B: Floats,
    b_steps: int,
    b_lengths: Indices,
    j: Indices,
    channels: int | None,
    window: int,
    limits: Floats,
    costs: Floats,
) -> None:
    """A negative `window` and empty `limits` stand for none. numba compiles this apart only for None as `channels`."""
    prunes, depth = len(limits) > 0, 1 if channels is None else channels
    most = LANES if prunes or len(costs) < WIDE.lanes else WIDE.lanes
    a = vectors((a_steps + _MARGIN) * depth * most // LANES)
    b = vectors((b_steps + _MARGIN) * depth * most // LANES)
    row, ceiling = vectors((b_steps + _MARGIN + 1) * most // LANES), vectors(1)
    starts = np.empty(LANES, dtype=np.intp)
    start, held = 0, (-1, 0, 0)
    while start < len(costs):
        # A wide sweep takes only pairs of the same lengths, and only if they fill it. A narrow one takes any.
        height, width = a_lengths[i[start]], b_lengths[j[start]]
        stop, last = start + 1, min(start + most, len(costs))
        while stop < last and a_lengths[i[stop]] == height and b_lengths[j[stop]] == width:
            stop += 1
        lanes, rows, mixed = WIDE.lanes, WIDE.rows, False
        if stop - start < WIDE.lanes:
            lanes, rows, excess = LANES, NARROW.rows, width - height
            stop, last = start + 1, min(start + LANES, len(costs))
            while stop < last:
                n, m = a_lengths[i[stop]], b_lengths[j[stop]]
                if window >= 0 and m - n != excess:
                    break
                mixed |= n != height or m != width
                height, width, stop = max(height, n), max(width, m), stop + 1
        # A lane must pad both of its series or neither, and rows must fill whole strips.
        padding = mixed + -(height + mixed) % rows
        height, width = height + padding, width + padding
        # Along a row of a distance matrix, every lane of `a` keeps the same series from one sweep to the next.
        only = i[start]
        for pair in range(start, stop):
            only = only if i[np.uintp(pair)] == only else -1
        if only < 0 or held != (only, lanes, height):
            _gather(A, a_steps, a_lengths, depth, i[start:stop], lanes, height, starts, a)
            held = only, lanes, height
        _gather(B, b_steps, b_lengths, depth, j[start:stop], lanes, width, starts, b)
        for lane in range(LANES * prunes):
            ceiling[lane] = limits[min(start + lane, stop - 1)]
        _sweep(a, height, b, width, row, lanes, rows, channels, window, prunes, ceiling)
        for pair in range(start, stop):
            costs[np.uintp(pair)] = row[np.uintp(width * lanes + pair - start)]
        start = stop


@subroutine
def _gather(
    X: Floats,
    steps: int,
    lengths: Indices,
    channels: int,
    rows: Indices,
    lanes: int,
    size: int,
    starts: Indices,
    out: Floats,
) -> None:
    """Lay out series as (step, channel, lane), padded to `size` steps. Lanes left over repeat the last one."""
    # Unsigned indices spare numba its check for negative ones.
    stride, last = channels * lanes, len(rows) - 1
    for first in range(0, lanes, LANES):
        for lane in range(LANES):
            starts[lane] = rows[np.uintp(min(first + lane, last))] * channels * steps
        for channel in range(channels):
            for step in range(0, min(size, steps), LANES):
                transpose(X, starts, channel * steps + step, out, step * stride + channel * lanes + first, stride)
    for lane in range(lanes):
        at = lengths[np.uintp(rows[np.uintp(min(lane, last))])] * stride + lane
        while at < size * stride:  # A range with a step would cost a division.
            out[np.uintp(at)] = PAD
            at += lanes


@subroutine
def _sweep(
    a: Floats,
    height: int,
    b: Floats,
    width: int,
    row: Floats,
    lanes: int,
    rows: int,
    channels: int | None,
    window: int,
    prunes: bool,
    limits: Floats,
) -> None:
    """Leave the matrix's last row in `row`, whose first vector is the border left of column 0."""
    infinity = splat(np.inf)
    for at in range(0, (width + 1) * lanes, LANES):
        store(row, at, infinity)
    # Cell (r, c) is in the band if low <= c - r <= high.
    reach = height + width if window < 0 else window
    low, high = min(0, width - height) - reach, max(0, width - height) + reach
    first_live, last_live = 0, -1 if prunes else width
    for r in range(0, height, rows):
        first, end = max(first_live, r + low), min(width, r + rows + high)
        end = sweep_strip(lanes, (a, b, channels), row, r, (first, end, low, high), (limits, last_live))
        if prunes:
            limit = load(limits, 0)
            first_live, last_live = first, end - 1
            while first_live <= last_live and all_above(load(row, (first_live + 1) * LANES), limit):
                first_live += 1
            if first_live > last_live:
                store(row, width * LANES, infinity)
                return
            while all_above(load(row, (last_live + 1) * LANES), limit):
                last_live -= 1
