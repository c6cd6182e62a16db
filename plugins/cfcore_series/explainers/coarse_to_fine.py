"""Find a narrow window of a long series, with a number of model rows that hardly grows with its length."""

import math
from typing import NamedTuple

import numpy as np

from cfcore import Floats
from cfcore_series.explainers.search import Search
from cfcore_series.numerics.time_axis import running_totals

#: By default, series of up to this many steps are searched exactly.
EXACT_LENGTH = 256

#: The fewest and the most windows in a round, and how many it has for each hundredth of the series that the best spans.
_FEWEST, _MOST, _PER_HUNDREDTH = 11, 64, 12
#: A round that can gain less than this share of the width is a small one.
_FINE = 1 / 32
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


class Window(NamedTuple):
    """A stretch of time to copy from one of the donors into the query."""

    width: int
    donor: int
    start: int


def round_size(width: int, steps: int, per_hundredth: float, most: int) -> float:
    """Return how many windows a round may try, when the narrowest valid one so far has `width` of the `steps`.

    Like the cost of an exhaustive search, it grows with the share of the series that the window spans, here up to
    `most` at 1,000 steps. Longer series need more rounds and slower model calls, so their rounds are smaller.
    """
    return min(most, per_hundredth * 100 * width / steps) * math.sqrt(1000 / steps)


class CoarseToFine:
    """A beam search for a narrow valid window of some donors. It needs labels only, and may miss the narrowest.

    Each round tries windows of one width: in and around those that were last valid, where a donor differs most from the
    query, and spread over the series. The width is halved for as long as any window is valid, then cut by a quarter, by
    an eighth and so on, down to a single step. `effort` multiplies the size of the rounds.
    """

    def __init__(self, search: Search, donors: Floats, effort: float = 1) -> None:
        self._search, self._donors, self._effort = search, donors, effort
        edits = donors - search.x
        # Single precision keeps equal edits equal, in any unit of measurement.
        self._edits = (edits / (np.abs(edits).max() or 1)).astype(np.float32)
        self._sizes = running_totals(np.square(self._edits).sum(axis=1))
        self._shifts = running_totals(self._edits)
        #: The windows that were valid in the last round that had any, the least change first.
        self._beam: list[Window] = []
        self._rounds = 0

    def run(self) -> Window | None:
        search = self._search
        self._try([Window(search.steps, donor, 0) for donor in range(min(len(self._donors), 4))])
        width = search.steps
        while not self._beam and search.rows_left and width > 1:  # Where no whole donor is valid, a part of one may be.
            width = width * 2 // 3
            self._try(self._spread(width, self._round_size(width), self._sizes))
        cut = 1 / 2
        for _ in range(4 * search.steps.bit_length()):
            if not (self._beam and search.rows_left) or (width := self._beam[0].width) == 1:
                break
            step = max(1, int(width * cut))
            if not self._narrow(width - step, cut):
                if step == 1:
                    break
                cut /= 2
        return self._beam[0] if self._beam else None

    def _round_size(self, width: int) -> int:
        size = round_size(width, self._search.steps, _PER_HUNDREDTH, _MOST)
        return int(max(4, min(max(_FEWEST, size * self._effort), self._search.rows_left / 6)))

    def _narrow(self, width: int, cut: float) -> bool:
        best = self._beam[0]
        step, size = best.width - width, self._round_size(width)
        # How far each donor changes the query in the direction that the best one's does.
        agreement = running_totals(np.einsum("dct,ct->dt", self._edits, self._edits[best.donor]))
        top = self._top_windows(width, agreement)
        inside = [
            Window(width, each.donor, each.start + shift) for each in self._beam for shift in (0, step, step // 2)
        ]
        if self._try(list(dict.fromkeys(top + inside))[: min(size, 16)]):
            return True
        size = size if cut >= _FINE else size // 4
        reach = max(2 * step, width // 4) if cut >= _FINE else 8 * step
        around = self._spread(width, size // 2, agreement, best.start - reach, best.start + step + reach)
        return self._try(around + self._spread(width, size // 2, self._sizes))

    def _top_windows(self, width: int, agreement: Floats) -> list[Window]:
        """Return the windows that change the query most, and that move its mean furthest the way the best one does."""
        best = self._beam[0]
        shifts = self._shifts[best.donor, :, best.start + best.width] - self._shifts[best.donor, :, best.start]
        channel = np.abs(shifts).argmax()
        top = []
        for totals in (self._sizes, self._shifts[:, channel] * np.sign(shifts[channel])):
            sums = totals[:, width:] - totals[:, :-width]
            top.append(Window(width, *map(int, np.unravel_index(sums.argmax(), sums.shape))))
        if len(self._donors) > 1:
            top += self._spread(width, 2, agreement, best.start, best.start + best.width - width)
        return top

    def _spread(self, width: int, count: int, totals: Floats, first: int = 0, last: int | None = None) -> list[Window]:
        """Divide a range of starts evenly, and take a window from each part, from the donor that leads there."""
        end = self._search.steps - width
        first, last = max(0, first), end if last is None else min(last, end)
        self._rounds += 1
        offset = self._rounds * _GOLDEN_RATIO % 1
        starts = first + ((np.arange(count) + offset) * (last + 1 - first) / max(1, count)).astype(np.intp)
        donors = (totals[:, starts + width] - totals[:, starts]).argmax(axis=0)
        return [Window(width, donor, start) for donor, start in zip(donors.tolist(), starts.tolist(), strict=True)]

    def _try(self, windows: list[Window]) -> bool:
        search, valid = self._search, list[Window]()
        for part in search.batched(np.array(windows)):
            width, donor, start = part.T
            verdicts = search.is_valid(search.copy_windows(self._donors[donor], start, width))
            valid += map(Window._make, part[verdicts].tolist())
        if valid:
            self._beam = _apart_first(sorted(set(valid), key=lambda each: (self._change(each), each)))
        return bool(valid)

    def _change(self, window: Window) -> float:
        return float(self._sizes[window.donor, window.start + window.width] - self._sizes[window.donor, window.start])


def _apart_first(windows: list[Window]) -> list[Window]:
    """Move each window that mostly overlaps an earlier one to the end, so that a small round visits every place."""
    apart: list[Window] = []
    for window in windows:
        if all(abs(window.start - other.start) > window.width / 2 for other in apart):
            apart.append(window)
    return list(dict.fromkeys(apart + windows))
