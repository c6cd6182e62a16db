"""Real series must score as plausible, or not at all, though the training set repeats itself or has a rare class."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_array_equal
from scipy.signal import lfilter

from cfcore import DTWLOF, Evaluator, Plausibility
from cfcore_series.inputs.arrays import as_series
from cfcore_series.outlier_validation.near_duplicates import near_duplicates
from tests.samples import DATA_SETS, load


def scored(train, X_cf, X=None, metric=None, **inputs):
    metric = metric or Plausibility()
    return Evaluator([metric]).evaluate(X_cf if X is None else X, X_cf, X_train=train, **inputs).score(metric.name())


def jittered(train, copies, jitter=0.01):
    rng = np.random.default_rng(0)
    return np.vstack([train, *(rng.normal(train, jitter * train.std()) for _ in range(copies - 1))])


def waves(n, half_cycles, phase, spread, seed=0):
    rng = np.random.default_rng([seed, half_cycles])
    return rng.normal(np.sin(half_cycles * np.pi * np.linspace(0, 1, 60) + rng.normal(0, phase, (n, 1))), spread)


def windows(steps, stride, seed):
    recording = lfilter([1], [1, -1.8, 0.9], np.random.default_rng(seed).normal(size=steps + 100))[100:]
    return sliding_window_view(recording, 60)[::stride]


def kept(series):
    return near_duplicates(as_series(series, "X")).kept


@pytest.mark.parametrize(("copies", "jitter"), [(2, 0.03), (4, 0.01), (8, 0.03)])
@pytest.mark.parametrize("name", DATA_SETS)
def test_jittered_copies_leave_the_score_as_it_was(name, copies, jitter):
    data = load(name)
    train, real = data["X_train"], data["X"]
    assert scored(jittered(train, copies, jitter), real).value == pytest.approx(scored(train, real).value, abs=0.051)


def test_the_originals_stand_for_their_copies_in_any_order_and_unit():
    train = jittered(load("GunPoint")["X_train"], 5)
    assert_array_equal(kept(train), np.arange(250) < 50)
    for series in (train, train[:100], windows(600, 3, 0)):
        assert_array_equal(kept(1e-9 * series[::-1])[::-1], kept(series))


@pytest.mark.parametrize("name", DATA_SETS)
def test_independent_series_are_all_kept(name):
    assert kept(load(name)["X_train"]).all()


def test_other_detectors_are_right_or_undefined_on_copies():
    data = load("GunPoint")
    train, real = jittered(data["X_train"], 4), data["X"]
    assert scored(train, real, metric=Plausibility("mp_ocsvm")).value >= 0.75
    # The queries are training series, so only the held-out groups can show the fault.
    reason = scored(train, real, train[: len(real)], Plausibility(n_neighbors=3)).reason
    assert "150 training series are near-duplicates of others, and were held out with them" in reason


def test_overlapping_windows_count_as_the_recording_that_they_cover():
    train, real = windows(1000, 3, 0), windows(2400, 60, 1)
    assert np.diff(3 * np.flatnonzero(kept(train))).min() > 30
    assert scored(train, real).value >= 0.75
    assert "near-duplicates, are too few to test" in scored(windows(250, 1, 0), real).reason


def tight_classes(count, size, seed):
    return np.vstack([waves(size, 2 + label, 0.02, 0.05, seed) for label in range(count)])


@pytest.mark.parametrize("count", [4, 12, 20])
def test_tight_small_classes_are_not_taken_for_copies(count):
    train, real, labels = tight_classes(count, 5, 0), tight_classes(count, 2, 1), np.arange(count).repeat(5)
    blends = (real + np.roll(real, 2, axis=0)) / np.sqrt(2)
    assert scored(train, real, y_train=labels).value >= 0.9
    assert scored(train, blends, real, y_train=labels).value <= 0.1
    unlabelled = scored(train, blends, real)
    assert unlabelled.value <= 0.1 if count < 20 else "Pass y_train or a model" in unlabelled.reason


def test_labels_do_not_make_classes_of_copies():
    data = load("BasicMotions")
    assert scored(jittered(data["X_train"], 4), data["X"], model=data["model"]).value >= 0.85


def test_rejected_queries_show_copies_that_were_not_found():
    data = load("GunPoint")
    train, real = jittered(data["X_train"][:6], 30), data["X"]
    for count in (2, 25):
        assert f"accepts only 0 of {count} queries" in scored(train, real[:count]).reason
    labels = {"y_train": [0] * 180, "y": [0] * 25, "y_cf": [0] * 25}
    assert "accepts only 0 of 25 queries" in scored(train, real, metric=Plausibility(per_class=True), **labels).reason
    result = Evaluator([Plausibility()]).evaluate(real[:1], real[:1], X_train=train)
    assert "or it is too strict" in result.notes[-1]


@pytest.mark.parametrize("name", ["GunPoint", "ItalyPowerDemand", "BasicMotions"])
def test_anomalous_queries_with_anomalous_counterfactuals_get_a_low_score(name):
    train = load(name)["X_train"]
    noise = np.random.default_rng(0).normal(train.mean(), train.std(), train.shape)
    assert scored(train, noise).value <= 0.1


def test_anomalous_queries_do_not_spoil_the_score_of_normal_counterfactuals():
    assert scored(waves(40, 2, 0.1, 0.05), waves(20, 2, 0.1, 0.05, 1), waves(20, 6, 0.4, 0.15)).value >= 0.9


@pytest.mark.parametrize(("common", "rare", "copies"), [(100, 5, 1), (150, 6, 1), (300, 10, 1), (100, 5, 4)])
def test_a_rare_class_is_plausible(common, rare, copies):
    train = jittered(np.vstack([waves(common, 2, 0.1, 0.05), waves(rare, 6, 0.4, 0.15)]), copies)
    assert scored(train, waves(40, 6, 0.4, 0.15, 1), waves(40, 2, 0.1, 0.05, 1)).value >= 0.9


@pytest.mark.parametrize("rare", [5, 12])
def test_a_rare_class_does_not_make_other_shapes_plausible(rare):
    train = np.vstack([waves(100, 2, 0.1, 0.05), waves(rare, 6, 0.4, 0.15)])
    assert DTWLOF().fit(train).is_inlier(waves(40, 12, 0.4, 0.15)).mean() <= 0.1


@pytest.mark.parametrize("rare", [0.3 * waves(45, 2, 0.1, 0.05, 2), np.random.default_rng(0).normal(size=(45, 60))])
def test_a_rare_class_that_looks_corrupted_is_not_written_off(rare):
    common = waves(190, 2, 0.1, 0.05)
    assert not scored(np.vstack([common[40:], rare[40:]]), rare[:40], common[:40]).value < 0.75
