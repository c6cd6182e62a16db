import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cfcore import DTWLOF, Evaluator, OutlierDetector, Plausibility
from tests.benchmarks.plausibility import corrupted, made
from tests.samples import DATA_SETS, load

KINDS = ("real", "noise", "shuffled", "flat", "shrunk")


def waves(n, steps=40, seed=0):
    return np.sin(np.arange(steps) / 3) + np.random.default_rng(seed).normal(0, 0.1, (n, steps))


def evaluated(method, train, seed=0, **parameters):
    """Return the score, and the pass rates of its controls."""
    metric = Plausibility(method, key="p", **parameters)
    result = Evaluator([metric]).evaluate(train[:5], train[:5], X_train=train, seed=seed)
    return result, {score.group["control"]: score.value for score in result.scores if "control" in score.group}


class Near(OutlierDetector):
    """Accepts what is within `radius` of a training series. It keeps its state in itself."""

    def __init__(self, radius=1.5):
        self.radius = radius

    def fit(self, X):
        self.train = X
        return self

    def is_inlier(self, X):
        return [np.linalg.norm(self.train - x, axis=(1, 2)).min() <= self.radius for x in X]


def assert_meets_the_bar(train, real):
    fitted = DTWLOF().fit(train)
    assert fitted.is_inlier(real).mean() >= 0.75
    for kind, variants in corrupted(train, real, np.random.default_rng(0)).items():
        assert max(fitted.is_inlier(series).mean() for series in variants) <= 0.1, kind


@pytest.mark.parametrize("name", DATA_SETS)
def test_the_default_is_defined_on_real_data_and_meets_the_bar_on_fresh_series(name):
    data = load(name)
    train, real = (list(map(np.atleast_2d, data[key])) for key in ("X_train", "X"))
    result, rates = evaluated("dtw_lof", train)
    assert result.score("p").defined
    assert evaluated("dtw_lof", train[::-1], seed=1)[1] == rates
    assert_meets_the_bar(train, real)


def test_on_small_classes_of_unequal_spread_the_default_meets_the_bar_or_is_undefined():
    sets = [(train, real) for (train, _), (real, _) in map(made, range(12))]
    defined = [each for each in sets if evaluated("dtw_lof", each[0])[0].score("p").defined]
    assert len(defined) >= 8
    for train, real in defined:
        assert_meets_the_bar(train, real)


def test_the_default_is_undefined_where_a_class_is_white_noise():
    train = np.vstack([waves(20), np.random.default_rng(1).normal(size=(20, 40))])
    result, rates = evaluated("dtw_lof", train)
    assert np.isnan(result["p"])
    assert rates["shuffled"] > 0.1


def test_a_detector_that_is_strict_on_purpose_is_defined():
    result, rates = evaluated("dtw_lof", waves(60), contamination=0.4)
    assert result.score("p").defined
    assert rates["real"] == pytest.approx(0.6, abs=0.1)


@pytest.mark.parametrize(("radius", "expected"), [(1.5, [1, 0, 0, 0, 0]), (100, [1] * 5), (0, [0] * 5)])
def test_a_third_partys_detector_is_tested_on_series_that_it_has_not_seen(radius, expected):
    result, rates = evaluated(Near(radius), np.tile(waves(20), (3, 1)))  # Nor may it have seen their duplicates.
    assert rates == dict(zip(KINDS, expected, strict=True))
    assert result.score("p").defined == (radius == 1.5)


def test_one_kind_that_passes_is_enough_to_fail():
    class Smooth(Near):
        def is_inlier(self, X):
            return np.abs(np.diff(X)).max(axis=(1, 2)) < 1

    result, rates = evaluated(Smooth(), waves(20))
    assert (rates["real"], rates["shuffled"], rates["flat"]) == (1, 0, 1)
    assert "flat 100%" in result.score("p").reason


def test_fits_on_folds_never_judge_the_counterfactuals():
    class Remembers(Near):
        def is_inlier(self, X):
            return super().is_inlier(X) if len(self.train) < 20 else [False] * len(X)

    locked = Remembers()
    locked.lock = threading.Lock()  # It cannot be copied.
    assert [evaluated(detector, waves(20))[0]["p"] for detector in (Remembers(), locked)] == [0, 0]


def test_controls_are_capped_and_kept_with_the_fit():
    calls = []

    class Counting(Near):
        def fit(self, X):
            calls.append(("fit", len(X)))
            return super().fit(X)

        def is_inlier(self, X):
            calls.append(("judge", len(X)))
            return super().is_inlier(X)

    metric, train = Plausibility(Counting()), waves(400)
    for _ in range(2):
        metric.compute(train[:1], train[:1], train)
    assert calls == [("fit", 400), ("judge", 1), ("fit", 340), ("judge", 60 + 12 * 30), ("judge", 1)]


def test_an_error_on_a_control_is_a_rejection_and_is_noted():
    class Brittle(Near):
        def is_inlier(self, X):
            if not np.ptp(X, axis=-1).all():
                raise ZeroDivisionError("no variance")
            return super().is_inlier(X)

    result, rates = evaluated(Brittle(), waves(20))
    assert (result["p"], rates["real"], rates["flat"]) == (1, 1, 0)
    assert "error on 60 controls, which count as rejected: ZeroDivisionError: no variance" in result.notes[-1]


def test_a_detector_that_cannot_be_refitted_is_untested():
    class Needy(Near):
        def fit(self, X):
            if len(X) < 20:
                raise ValueError("too few")
            return super().fit(X)

    score = evaluated(Needy(), waves(20))[0].score("p")
    assert not score.defined
    assert "could not be refitted on a fold to test it (ValueError: too few)" in score.reason


def test_duplicates_are_no_evidence():
    result, rates = evaluated("dtw_lof", np.tile(waves(9), (5, 1)))
    assert (result.score("p").defined, rates) == (False, {})
    assert "9 distinct training series are too few" in result.score("p").reason


@pytest.mark.parametrize("method", ["dtw_lof", "mp_ocsvm"])
def test_unequal_lengths_and_constant_channels(method):
    train = [np.vstack([waves(1, 40 + row % 9, row), np.full(40 + row % 9, 0.1)]) for row in range(40)]
    result, rates = evaluated(method, train)
    assert result.score("p").defined
    assert max(rates[kind] for kind in KINDS[1:]) == 0


@pytest.mark.parametrize(
    "method",
    [
        "dtw_lof",
        "lof",
        {"use": "dtw_lof", "n_neighbors": 5},
        {"use": "lof", "n_neighbors": 20, "contamination": 0.2},
        {"use": "if", "n_estimators": 10},
        "mp_ocsvm",
        {"use": "mp_ocsvm", "normalize": True},
        {"use": "mp_ocsvm", "window": "full"},
    ],
    ids=str,
)
def test_the_unit_of_measurement_does_not_matter(method):
    data = load("BasicMotions")
    train, series = data["X_train"][..., :40], np.concatenate([data["X"], data["X_cf"], 0.4 * data["X"]])[..., :40]
    detector, (result, rates) = Plausibility(method).method, evaluated(method, train)
    verdicts = detector.fit(train).is_inlier(series)
    for unit in (1e-9, 1e9):
        assert_array_equal(detector.fit(unit * train).is_inlier(unit * series), verdicts)
        scaled, scaled_rates = evaluated(method, unit * train)
        assert (scaled_rates, scaled.notes) == (rates, result.notes)  # The notes hold the chosen k.


def test_a_chosen_detector_that_accepts_half_the_noise_gives_no_score():
    class Half(Near):
        def is_inlier(self, X):
            return super().is_inlier(X) | (np.arange(len(X)) % 2 == 0)

    result, rates = evaluated(Half(), waves(40))
    assert (rates["real"], rates["noise"], result.score("p").defined) == (1, 0.5, False)


def test_a_contamination_does_not_make_white_noise_plausible():
    rng, time = np.random.default_rng(1), np.linspace(0, 1, 60)
    bumps = [
        np.exp(-(((time - centre - rng.normal(0, 0.02, (10, 1))) / 0.06) ** 2)) + rng.normal(0, spread, (10, 60))
        for centre, spread in ((0.2, 0.05), (0.4, 0.2), (0.6, 0.5))
    ]
    train = np.vstack(bumps)
    noise = rng.normal(train.mean(), train.std(), train.shape)
    result = Evaluator([Plausibility(contamination=0.1, key="p")]).evaluate(train, noise, X_train=train)
    assert not result["p"] > 0.25


def test_series_that_are_all_alike_under_dtw_leave_the_score_undefined():
    steps = (np.arange(80) > np.arange(5, 65)[:, np.newaxis]) * 1.0
    score = Evaluator().evaluate(steps[:5], steps[5:10], X_train=steps).score("plausibility_dtw_lof")
    assert 'distance 0 from each other, so LOF has no density to learn. Use "lof"' in score.reason
    assert evaluated("lof", steps)[0]["p"] == 1
