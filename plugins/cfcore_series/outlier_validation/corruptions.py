"""Corrupted copies of training series: the negative controls of an outlier detector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cfcore import Floats
from cfcore_series.series import Indices, SeriesSet


class Corruption(NamedTuple):
    """One variant of a kind of corruption, applied to several series."""

    kind: str
    #: For each series, the row of the training series that it was made from.
    sources: Indices
    series: SeriesSet


def sample_rows(train: SeriesSet, limit: int, rng: np.random.Generator) -> Indices:
    """Draw up to `limit` rows. Which series they hold depends neither on the order of `train` nor on its unit."""
    projections = np.nansum(train.values * rng.normal(size=train.values.shape[1:]), axis=(1, 2))
    return rng.permutation(np.argsort(projections))[:limit]


def corruptions(train: SeriesSet, rows: Indices, draws: int, rng: np.random.Generator) -> list[Corruption]:
    """Corrupt the given rows in each way. A random corruption cycles through them to make `draws` series.

    Every level and spread comes from `train`, so the result is equivariant to the unit of measurement.
    A series that a corruption leaves as it was is no negative control, and is left out.
    """
    mean, deviation = (statistic(train.values, axis=(0, 2), keepdims=True) for statistic in (np.nanmean, np.nanstd))
    repeated = np.resize(rows, draws)
    x, y = train.values[rows], train.values[repeated]
    own_mean, noise = np.nanmean(x, axis=2, keepdims=True), rng.normal(size=y.shape) + 0 * y  # 0 * y keeps the padding.
    order = np.argsort(noise[:, :1], axis=2)  # NaN sorts last.

    def towards(centre: Floats | float, factor: float) -> Floats:
        return centre + factor * (x - centre)

    variants = [
        # The weaker noise lies amid a class that is quieter than the data as a whole.
        *(("noise", repeated, mean + factor * deviation * noise) for factor in (1, 0.5)),
        ("noise", repeated, np.nanmean(train.values) + np.nanstd(train.values) * noise),
        ("shuffled", repeated, np.take_along_axis(y, order, axis=2)),
        *(("flat", rows, towards(centre, 0)) for centre in (0, own_mean, mean)),
        *(("shrunk", rows, towards(centre, 0.1)) for centre in (0, own_mean)),
        *(("shrunk", rows, towards(centre, 0.3)) for centre in (0, own_mean, mean)),
    ]
    made = []
    for kind, sources, values in variants:
        original = train.values[sources]
        if (changed := (np.abs(values - original) > 1e-12 * np.abs(original)).any(axis=(1, 2))).any():
            made.append(Corruption(kind, sources[changed], SeriesSet(values, train.lengths[sources])[changed]))
    return made


def concatenate_groups(groups: Sequence[Corruption]) -> tuple[SeriesSet, Indices, Indices]:
    """Return the series of all groups, with the source of each and the number of its group."""
    series = SeriesSet.from_padded(np.concatenate([group.series.values for group in groups]))
    numbers = np.arange(len(groups)).repeat([len(group.sources) for group in groups])
    return series, np.concatenate([group.sources for group in groups]), numbers
