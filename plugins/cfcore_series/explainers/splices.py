"""Splices, which are windows of a donor cross-faded into a query, and their random variations."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cfcore import Floats
from cfcore_series.numerics.time_axis import count_runs, window_sums
from cfcore_series.series import Mask

#: A further window costs as much as this share of the cells.
_WINDOW_COST = 0.02
#: A fade takes at most this share of the steps.
_LONGEST_FADE = 0.1
#: A weakened splice lacks this share of each window, and has this share of the strength.
_MARGIN, _STRENGTH = 0.2, 0.8
#: The most splices in a round, and the most draws to find them.
_ROUND, _DRAWS = 16, 64


class Splice(NamedTuple):
    donor: int
    #: ``(C, T)``: the cells that move towards the donor's.
    cells: Mask

    @property
    def key(self) -> int:
        return hash((self.donor, self.cells.tobytes()))

    @property
    def cost(self) -> float:
        """The share of the cells, and a little for each window, both in time and in the average channel."""
        windows: float = count_runs(np.asarray(self.cells.any(axis=0))) + count_runs(self.cells) / len(self.cells)
        return np.count_nonzero(self.cells) / self.cells.size + _WINDOW_COST * windows / 2


class Splicer:
    """Turns the splices of one query into series."""

    def __init__(self, x: Floats, donors: Floats, mutable: Mask) -> None:
        self.x, self.donors, self.mutable = x, donors, mutable
        steepest = np.maximum(_steepest_step(x), _steepest_step(donors))
        gaps = np.abs(donors - x)
        #: For each cell of each donor, the steps that a fade must take to reach it.
        self._fades = np.clip(
            np.divide(gaps, steepest, out=np.full(gaps.shape, np.inf), where=steepest > 0),
            1,
            max(1, _LONGEST_FADE * x.shape[1]),
        )

    def series(self, splice: Splice) -> Floats:
        """Fade each window in and out as fast as the steepest step of the query or the donor."""
        donor = self.donors[splice.donor]
        if self._is_whole(splice):
            return np.asarray(donor)
        weights = _depths(splice.cells) / self._fades[splice.donor]
        return np.asarray(np.where(weights >= 1, donor, self.x + weights * (donor - self.x)))

    def stop_fading(self) -> None:
        """From now on, each cell has the query's value or the donor's."""
        self._fades[:] = 1

    def weakened(self, splice: Splice) -> Floats:
        """Return the series with a narrower and weaker edit. A whole donor has no edges to narrow."""
        cells = splice.cells.copy()
        steps = cells.shape[1]
        for channel, start, stop in () if self._is_whole(splice) else _runs(cells):
            cut = round(_MARGIN * (stop - start))
            # A window at one end of the series may be there for that end.
            before = cut // 2 if (start == 0) == (stop == steps) else 0 if start == 0 else cut
            cells[channel, start : start + before] = cells[channel, stop - cut + before : stop] = False
        return self.x + _STRENGTH * (self.series(Splice(splice.donor, cells)) - self.x)

    def _is_whole(self, splice: Splice) -> bool:
        return np.array_equal(splice.cells, self.mutable)


class SpliceSampler:
    """Draws splices at random: new ones, and variations of the best so far."""

    def __init__(self, splicer: Splicer, donors: Sequence[int], scales: Floats, rng: np.random.Generator) -> None:
        self._mutable, self._donors, self._rng = splicer.mutable, donors, rng
        self._seen: set[int] = set()
        self._edits = edits = (splicer.donors - splicer.x) / scales
        self._consensus = edits.mean(axis=0) / (edits.var(axis=0) + 0.05)

    def cheaper_than(self, best: Splice, exploring: bool) -> list[Splice]:
        """Return a round of splices that were not drawn before, the cheapest first."""
        costs: list[tuple[float, Splice]] = []
        limit = best.cost
        for _ in range(_DRAWS):
            splice = self._draw(best, 0.9 if exploring else 0.25)
            if splice.cells.any() and splice.key not in self._seen and (cost := splice.cost) < limit:
                self._seen.add(splice.key)
                costs.append((cost, splice))
            if len(costs) == _ROUND:
                break
        return [splice for _, splice in sorted(costs, key=lambda pair: pair[0])]

    def _draw(self, best: Splice, chance_of_new: float) -> Splice:
        rng = self._rng
        donor = self._donors[int(rng.integers(len(self._donors)))]
        if rng.random() < chance_of_new:
            return self._new(donor, float(best.cells.mean()) * rng.uniform(0.5, 0.97))
        match rng.integers(5):
            case 0:
                best = Splice(donor, best.cells)
            case 1:
                best = self._shifted(best)
            case 2:
                best = self._trimmed(best)
        return self._trimmed(best)

    def _new(self, donor: int, share: float) -> Splice:
        """Take about `share` of the cells: where the donor differs most, or differs as the other donors do."""
        rng, edit = self._rng, self._edits[donor]
        priority, (channels, steps) = edit * (edit if rng.random() < 0.5 else self._consensus), edit.shape
        if rng.random() < 0.7:
            smooth = _moving_sums(priority, math.ceil(steps * 2 ** -rng.uniform(2, 5)))
            return Splice(donor, (smooth > np.quantile(smooth, 1 - share)) & self._mutable)
        # The model may look where the donor hardly differs, so some windows lie anywhere.
        count = int(rng.integers(math.ceil(share * channels), channels + 1))
        width = math.ceil(share * channels * steps / count)
        start = int(np.clip(rng.integers(-width // 4, steps - width + width // 4 + 1), 0, max(0, steps - width)))
        cells, window = np.zeros(edit.shape, dtype=bool), slice(start, start + width)
        cells[np.argsort(-priority[:, window].sum(axis=1), kind="stable")[:count], window] = True
        return Splice(donor, cells & self._mutable)

    def _trimmed(self, splice: Splice) -> Splice:
        """Give back an end of a window, a stretch inside it, or all of it: in one channel, or in all."""
        rng, cells = self._rng, splice.cells.copy()
        if cells.any():
            channel, start, stop = self._any_run(cells)
            width = math.ceil((stop - start) * 2 ** -rng.uniform(1, 4.5))
            inside = int(rng.integers(start, stop - width + 1))
            cuts = (start, start + width), (stop - width, stop), (inside, inside + width), (start, stop)
            first, last = cuts[int(rng.integers(6)) % 4]  # The ends come up twice as often.
            cells[channel if rng.random() < 0.6 else slice(None), first:last] = False
        return Splice(splice.donor, cells)

    def _shifted(self, splice: Splice) -> Splice:
        rng, cells = self._rng, splice.cells.copy()
        channel, start, stop = self._any_run(cells)
        shift = math.ceil((stop - start) * 2 ** -rng.uniform(1, 4)) * (1 if rng.random() < 0.5 else -1)
        cells[channel, start:stop] = False
        cells[channel, max(0, start + shift) : max(0, stop + shift)] = True
        return Splice(splice.donor, cells & self._mutable)

    def _any_run(self, cells: Mask) -> tuple[int, int, int]:
        runs = list(_runs(cells))
        return runs[int(self._rng.integers(len(runs)))]


def _steepest_step(series: Floats) -> Floats:
    return np.asarray(np.abs(np.diff(series)).max(axis=-1, keepdims=True, initial=0))


def _runs(cells: Mask) -> Iterator[tuple[int, int, int]]:
    """Yield the channel, start and stop of each run of cells."""
    bordered = np.zeros((len(cells), cells.shape[1] + 2), dtype=bool)  # np.diff's own border takes far longer.
    bordered[:, 1:-1] = cells
    channels, edges = np.nonzero(bordered[:, 1:] != bordered[:, :-1])
    return zip(channels[::2].tolist(), edges[::2].tolist(), edges[1::2].tolist(), strict=True)


def _depths(cells: Mask) -> Floats:
    """Return each cell's distance from the nearest step that is not in its run. A series' ends need no fade."""
    steps = np.arange(length := cells.shape[1], dtype=np.float64)
    before = np.maximum.accumulate(np.where(cells, -length, steps), axis=1)
    after = np.minimum.accumulate(np.where(cells, 2 * length, steps)[:, ::-1], axis=1)[:, ::-1]
    return np.asarray(np.minimum(steps - before, after - steps))


def _moving_sums(values: Floats, reach: int) -> Floats:
    """Sum each step with the `reach` - 1 steps on either side, mirroring the series at its ends."""
    return window_sums(np.pad(values, [(0, 0), (reach, reach - 1)], "symmetric"), 2 * reach - 1)[:, 1:]
