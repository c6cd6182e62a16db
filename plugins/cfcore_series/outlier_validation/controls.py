"""Test a fitted outlier detector on controls: held-out real series, and corrupted copies of those."""

import dataclasses
import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from typing import NamedTuple

import numpy as np

from cfcore import Floats, InputError, PluginError
from cfcore.toolkit import attributed_to, describe_error, full_name
from cfcore_series.contracts import FittedDetector, OutlierDetector, SeriesBatch
from cfcore_series.numerics.parallel import batches
from cfcore_series.outlier_validation.near_duplicates import near_duplicates, sample_rows
from cfcore_series.series import Indices, Mask, SeriesSet

REAL = "real"
#: With fewer distinct training series, even a perfect record is too little evidence.
LEAST_SERIES = 10
_FOLDS = 5
#: So many queries are judged first, and up to the second number if too few of those pass.
_QUERIES = (12, 100)
#: No detector is expected to accept more real series than this, and a rate of queries counts if it is this improbable.
_EXPECTED, _SIGNIFICANCE = 0.9, 0.02
#: Controls belong to a fit, so no run's seed changes them.
_SEED = 0


class IndistinctSeriesError(InputError):
    """The training series differ, but not for the detector, which then has nothing to learn."""


class Rate(NamedTuple):
    """How many of `n` series a detector accepted."""

    passed: int
    n: int

    @property
    def share(self) -> float:
        return self.passed / self.n

    def errors_above(self, bar: float) -> float:
        """Return by how many standard errors the share exceeds `bar`: the statistic of the score test."""
        return (self.share - bar) / math.sqrt(bar * (1 - bar) / self.n)


class Criteria(NamedTuple):
    """The pass rates that a detector must have on its controls, and how many controls are used."""

    #: The most real series that are held out, and the most controls of each variant of corruption.
    real: int
    corrupted: int
    accepts_enough: Callable[[Rate], bool]
    #: Takes the rates of a variant and of the real series.
    rejects_enough: Callable[[Rate, Rate], bool]
    wording: str
    #: The share of real series that it promises to accept, to which unseen queries are held.
    least_real: float


#: For the default detector. The margin makes it likely that fresh series meet the bar too.
STRICT = Criteria(
    100,
    100,
    lambda real: real.errors_above(0.75) >= 1,
    lambda corrupted, real: corrupted.errors_above(0.1) <= -1,
    "at least 75% of real series and at most 10% of each corrupted kind, by a margin of one standard error",
    0.75,
)
#: For a detector that the user chose or set up, which may be stricter or laxer on purpose.
LENIENT = Criteria(
    60,
    30,
    lambda real: real.share >= 0.25,
    lambda corrupted, real: corrupted.share <= min(0.25, real.share / 2),
    "at least 25% of real series, and at most 25% of each corrupted kind and half as much as of the real ones",
    0.25,
)


@dataclasses.dataclass(frozen=True)
class Controls:
    """The outcome of testing one fitted detector."""

    #: The pass rate of real series, and of each kind's worst variant. It is empty if no control could be run.
    rates: Mapping[str, Rate] = dataclasses.field(default_factory=dict)
    #: Why the detector's verdicts can't be trusted, if so.
    failure: str | None = None
    #: The error that it raised on each control, for those that it could not judge.
    errors: Sequence[str] = ()


def run_controls(
    detector: OutlierDetector,
    fitted: FittedDetector,
    refit: Callable[[SeriesSet], FittedDetector],
    train: SeriesSet,
    criteria: Criteria,
) -> Controls:
    """Test a detector on controls, each judged by a fit that saw neither its source series nor a near-duplicate.

    That is leave-one-out if `fitted` has ``is_inlier_without``, and either there are no near-duplicates or it
    ``drops_near_duplicates``. Otherwise `refit` is called on up to 5 folds.
    """
    distinct, distinct_row = train.unique()
    alike = near_duplicates(distinct)
    independent = np.flatnonzero(alike.kept)
    repeats = len(distinct) - len(independent)
    if len(independent) < LEAST_SERIES:
        counted = f", not counting {repeats} near-duplicates," if repeats else ""
        return Controls(
            failure=f"{len(independent)} distinct training series{counted} are too few to test the detector, "
            f"which takes {LEAST_SERIES}"
        )
    rng = np.random.default_rng(_SEED)
    rows = independent[sample_rows(distinct[independent], criteria.real, rng)]
    groups = [Corruption(REAL, rows, distinct[rows])]
    groups += corruptions(distinct, rows[: criteria.corrupted], criteria.corrupted, rng)
    series, sources, group_of = concatenate_groups(groups)
    errors: list[str] = []
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # A flat series may well draw a warning, which is not about the user's data.
        # An attribute of the class, lest a wrapper that forwards attributes be judged by what it wraps.
        own = type(fitted)
        if hasattr(own, "is_inlier_without") and (not repeats or getattr(own, "drops_near_duplicates", False)):
            first = np.unique(distinct_row, return_index=True)[1]
            passed = _verdicts(detector, fitted, series, errors, without=first[sources])
        else:
            passed = np.zeros(len(series), dtype=bool)
            for fold in np.array_split(rows, math.ceil(_FOLDS * len(rows) / len(independent))):
                try:
                    held_out = refit(train[~np.isin(distinct_row, alike.around(fold))])
                except Exception as error:
                    reason = describe_error(error).rstrip(".")
                    return Controls(failure=f"the detector could not be refitted on a fold to test it ({reason})")
                among = np.isin(sources, fold)
                passed[among] = _verdicts(detector, held_out, series[among], errors)
    rates = [
        (group.kind, Rate(int(passed[group_of == at].sum()), len(group.series))) for at, group in enumerate(groups)
    ]
    worst = dict(rates) | dict(sorted(rates, key=lambda entry: entry[1].share))
    failure, real = None, worst[REAL]
    if not (criteria.accepts_enough(real) and all(criteria.rejects_enough(rate, real) for _, rate in rates[1:])):
        found = describe_rates(worst)
        failure = f"the detector failed its controls. It accepts {found}, but must accept {criteria.wording}"
    if failure and repeats:
        failure += f". {repeats} training series are near-duplicates of others, and were held out with them"
    return Controls(worst, failure, errors)


class Corruption(NamedTuple):
    """One variant of a kind of corruption, applied to several series."""

    kind: str
    #: For each series, the row of the training series that it was made from.
    sources: Indices
    series: SeriesSet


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


def query_pass_rate(detector: OutlierDetector, fitted: FittedDetector, queries: SeriesSet, train: SeriesSet) -> Rate:
    """Return the pass rate of the queries that are not among the training series: a second control of real series.

    It reveals training series that are more like each other than like new series, which holding some out cannot.
    """
    known = set(train.digests())
    rows = {digest: row for row, digest in enumerate(queries.digests()) if digest not in known}
    if not rows:
        return Rate(0, 0)
    unseen = queries[np.array(list(rows.values()))]
    unseen = unseen[sample_rows(unseen, _QUERIES[1], np.random.default_rng(_SEED))]
    passed = np.zeros(0, dtype=bool)
    for size in _QUERIES:
        if len(more := unseen[len(passed) : size]):
            passed = np.append(passed, _verdicts(detector, fitted, more, []))
        if passed.mean() > STRICT.least_real:
            break
    return Rate(int(passed.sum()), len(passed))


def rejects_real_series(queries: Rate, held_out: Rate, criteria: Criteria) -> bool:
    """Say whether the queries' pass rate is significantly under the required one, by a binomial test.

    A few queries could never show that. So if most were rejected, they are compared with the rate of held-out series.
    """
    from scipy.special import bdtr

    (passed, n), rate = queries, criteria.least_real
    if queries.share < min(0.5, rate):
        rate = max(rate, min(held_out.share, _EXPECTED))
    return bool(bdtr(passed, n, rate) < _SIGNIFICANCE)


def predict_inliers(
    detector: OutlierDetector, fitted: FittedDetector, series: SeriesBatch, without: Indices | None = None
) -> Mask:
    """Say which series are inliers. `without` gives, for each, a training row to leave out, with its duplicates."""
    if not hasattr(fitted, "is_inlier"):
        raise PluginError(f"fit of {full_name(detector)} must return an object with is_inlier.")
    method, arguments = ("is_inlier", [series]) if without is None else ("is_inlier_without", [series, without])
    with attributed_to(detector):
        verdicts = np.asarray(getattr(fitted, method)(*arguments))
    # scikit-learn's -1 for an outlier would be read as True.
    if verdicts.shape != (len(series),) or not np.isin(verdicts, (0, 1)).all():
        raise PluginError(f"{method} of {full_name(detector)} must return True or False for each series.")
    return verdicts.astype(bool)


def _verdicts(
    detector: OutlierDetector, fit: FittedDetector, series: SeriesSet, errors: list[str], without: Indices | None = None
) -> Mask:
    """Judge series in one batch or, if that raises an error, one by one. One that raises has not passed."""
    try:
        return predict_inliers(detector, fit, series.batch(), without)
    except (MemoryError, BrokenExecutor):
        raise
    except Exception as error:
        if len(series) == 1:
            errors.append(describe_error(error).rstrip("."))
            return np.zeros(1, dtype=bool)
    alone = ((series[one], None if without is None else without[one]) for one in batches(len(series), 1))
    return np.concatenate([_verdicts(detector, fit, one, errors, row) for one, row in alone])


def describe_rates(rates: Mapping[str, Rate]) -> str:
    corrupted = ", ".join(f"{kind} {rate.share:.0%}" for kind, rate in rates.items() if kind != REAL)
    highest = max(rate.share for kind, rate in rates.items() if kind != REAL)
    real = rates[REAL]
    return f"{real.share:.0%} of {real.n} held-out real series and up to {highest:.0%} of corrupted ones ({corrupted})"


def pool_rates(fits: Iterable[Controls]) -> dict[str, Rate]:
    """Add up the rates of several fits."""
    total: dict[str, Rate] = {}
    for controls in fits:
        for kind, rate in controls.rates.items():
            passed, n = total.get(kind, (0, 0))
            total[kind] = Rate(passed + rate.passed, n + rate.n)
    return total
