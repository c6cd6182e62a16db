"""Find each class's shapelets: short shapes that its series have, and that others lack (Ye and Keogh 2009)."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from cfcore import Floats
from cfcore_series.contracts import Task
from cfcore_series.numerics.parallel import batches
from cfcore_series.numerics.time_axis import stretched, window_sums
from cfcore_series.series import Indices, Mask, SeriesSet

#: The shares of a series that shapelets span, and the fewest steps that have a shape.
_SHARES, _SHORTEST = (0.05, 0.1, 0.2, 0.3), 3
#: About how many training series are searched, and the fewest of any class.
_SAMPLE, _FEWEST = 120, 5
#: Longer series are thinned to this many steps for the search.
_LONGEST = 500
_CELLS_AT_ONCE = 2**20
#: Distances are rounded, so that rounding errors decide no tie.
_DECIMALS = 8


@dataclasses.dataclass(frozen=True)
class Shapelet:
    """A window of one channel of a training series, with what the training series show of it."""

    channel: int
    #: Its values in the series that were searched, and in the training series as it is.
    values: Floats
    original: Floats
    #: It occurs wherever `shape_distances` is below this.
    threshold: float
    #: The information gain, in bits, of splitting its class from the others at that threshold.
    gain: float
    #: Where it most often starts in its class.
    usual_start: int

    def occurrences(self, series: Floats) -> Iterator[int]:
        """Yield where it starts in a ``(C, T)`` series: the best match first, and none that overlaps an earlier one."""
        [[distances]] = shape_distances(self.values[np.newaxis], series[np.newaxis, self.channel])
        while distances[start := int(distances.argmin())] < self.threshold:
            yield start
            distances[max(0, start - len(self.values) + 1) : start + len(self.values)] = np.inf


def shape_distances(shapes: Floats, series: Floats) -> Floats:
    """Return 1 minus the correlation of each shape with each window of each series, as ``(shapes, series, starts)``.

    That is the squared distance of the two once z-normalised, over twice their length. A flat one correlates with none.
    """
    from scipy import fft

    width, steps = shapes.shape[1], series.shape[1]
    shapes, series = (each - each.mean(axis=1, keepdims=True) for each in (shapes, series))
    size = fft.next_fast_len(steps, real=True)
    spectra = fft.rfft(series, size) * fft.rfft(shapes, size).conj()[:, np.newaxis]
    products = fft.irfft(spectra, size)[..., : steps - width + 1]
    spreads = window_sums(np.square(series), width) - np.square(window_sums(series, width)) / width
    flat = spreads <= 1e-12 * np.square(series).sum(axis=1, keepdims=True)
    products /= np.sqrt(np.where(flat, np.inf, spreads))
    norms = np.linalg.norm(shapes, axis=1)
    products /= np.where(norms > 0, norms, np.inf)[:, np.newaxis, np.newaxis]
    return np.asarray(1 - products.round(_DECIMALS))


def best_splits(distances: Floats, own: Mask) -> tuple[Floats, Floats]:
    """Return each row's threshold of most information gain, and that gain, if `own` series are to fall below it."""
    order = np.argsort(distances, axis=1, kind="stable")
    ordered, total, positives = np.take_along_axis(distances, order, axis=1), len(own), own.sum()
    below, hits = np.arange(1, total), np.cumsum(own[order], axis=1)[:, :-1]
    left = below * _entropy(hits / below) + (total - below) * _entropy((positives - hits) / (total - below))
    usable = (hits * total > positives * below) & (np.diff(ordered) > 0)
    gains = np.where(usable, _entropy(own.mean()) - left / total, 0).round(_DECIMALS)
    rows, best = np.arange(len(gains)), gains.argmax(axis=1)
    return (ordered[rows, best] + ordered[rows, best + 1]) / 2, gains[rows, best]


def _entropy(shares: Any) -> Floats:
    from scipy.special import entr

    return np.asarray((entr(shares) + entr(1 - shares)) / np.log(2))


class ClassShapelets:
    """A random search for the best shapelets of each class and channel, in series resampled to one length.

    candidates: how many windows are drawn for each class and channel.
    kept: how many of them are kept, at most. No two of those usually occur at much the same place.
    """

    def __init__(self, task: Task, candidates: int, kept: int) -> None:
        self._rng, train = np.random.default_rng(task.seed), SeriesSet.from_padded(task.X_train)
        #: The length of the series that `Shapelet.occurrences` takes.
        self.steps = min(_LONGEST, int(np.median(train.lengths)))
        members = [np.flatnonzero(task.labels == task.labels[[row]]) for row in _firsts(task.labels)]
        most = max(_FEWEST, _SAMPLE // len(members))
        rows = np.concatenate([self._rng.permutation(each)[:most] for each in members])
        self._originals = train[rows].trimmed()
        self._series = np.array([stretched(one, self.steps) for one in self._originals])
        self._by_label: dict[Any, list[Shapelet]] = {}
        for each in members if len(members) > 1 and self.steps >= _SHORTEST else ():
            label, own = task.labels[each[0]], np.isin(rows, each)
            found = (self._search(own, channel, candidates) for channel in range(train.channels))
            shapelets = [one for drawn in found for one in _best_apart(drawn)[:kept]]
            self._by_label[label] = sorted(shapelets, key=lambda one: -one.gain)

    def of(self, label: Any) -> list[Shapelet]:
        """Return a class's shapelets, the best first."""
        return self._by_label.get(label, [])

    def window(self, start: int, width: int, steps: int) -> slice:
        """Return the part of a series of so many steps that matches a window of the series that were searched."""
        return slice(start * steps // self.steps, -(-(start + width) * steps // self.steps))

    def _search(self, own: Mask, channel: int, count: int) -> Iterator[Shapelet]:
        series = self._series[:, channel]
        widths = self._rng.choice([max(_SHORTEST, round(share * self.steps)) for share in _SHARES], count)
        for width in np.unique(widths).tolist():
            rows = self._rng.choice(np.flatnonzero(own), np.count_nonzero(widths == width))
            starts = self._rng.integers(self.steps - width + 1, size=len(rows))
            drawn = series[rows[:, np.newaxis], starts[:, np.newaxis] + np.arange(width)]
            for part in batches(len(drawn), _CELLS_AT_ONCE // series.size):
                distances = shape_distances(shapes := drawn[part], series)
                nearest, places = distances.min(axis=2), distances.argmin(axis=2)
                thresholds, gains = best_splits(nearest, own)
                for at in np.flatnonzero((gains > 0) & (np.ptp(shapes, axis=1) > 0)):
                    source = self._originals[rows[part][at]][channel]
                    original = source[self.window(starts[part][at], width, len(source))]
                    usual = _usual_start(places[at, own & (nearest[at] < thresholds[at])], width)
                    yield Shapelet(channel, shapes[at], original, thresholds[at], gains[at], usual)


def _firsts(labels: Any) -> list[int]:
    """Return the first row of each label."""
    return sorted({label: row for row, label in reversed(list(enumerate(labels)))}.values())


def _usual_start(starts: Indices, width: int) -> int:
    """Return the start whose window overlaps those of the others most."""
    return int(starts[np.maximum(width - np.abs(starts - starts[:, np.newaxis]), 0).sum(axis=1).argmax()])


def _best_apart(shapelets: Iterator[Shapelet]) -> list[Shapelet]:
    """Order by gain, and drop those that share over half of their usual place with a better one."""
    kept: list[Shapelet] = []
    for one in sorted(shapelets, key=lambda each: -each.gain):
        start, stop = one.usual_start, one.usual_start + len(one.values)
        shared = (min(stop, each.usual_start + len(each.values)) - max(start, each.usual_start) for each in kept)
        if 2 * max(shared, default=0) <= len(one.values):
            kept.append(one)
    return kept
