"""robust_segment's answers, judged by other models, fresh noise and planted features."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import ExtraTreesClassifier

from cfcore import DTWLOF, OutlierDetector, explain
from tests.samples import DATA_SETS, load, walks


def forest(data, seed):
    train = data["X_train"]
    return ExtraTreesClassifier(60, random_state=seed).fit(train.reshape(len(train), -1), data["y_train"])


@pytest.mark.slow
@pytest.mark.parametrize(("gives", "least_transfer"), [("predict_proba", 0.9), ("predict", 0.75)])
def test_answers_on_real_data_are_sparse_and_hold_under_noise_and_retraining(gives, least_transfer):
    figures = []
    for name in DATA_SETS:
        data = load(name)
        X, train, own, other = data["X"][:6], data["X_train"], forest(data, 0), forest(data, 1)
        made = explain(X, lambda batch, own=own: getattr(own, gives)(batch.reshape(len(batch), -1)), train)
        assert made.model_rows.max() <= 1100
        deviations = train.std(axis=(0, -1), keepdims=True)
        noisy = made.X_cf + 0.03 * deviations * np.random.default_rng(9).normal(size=X.shape)
        labels = own.predict(made.X_cf.reshape(6, -1))
        assert (labels != own.predict(X.reshape(6, -1))).all()
        held = (own.predict(noisy.reshape(6, -1)) == labels, other.predict(made.X_cf.reshape(6, -1)) == labels)
        figures.append([np.mean(each) for each in (made.X_cf != X, DTWLOF().fit(train).is_inlier(made.X_cf), *held)])
    changed, plausible, under_noise, retrained = np.mean(figures, axis=0)
    assert changed <= 0.35
    assert min(plausible, under_noise) >= 0.9
    assert retrained >= least_transfer


def planted(seed, places):
    """Noise in four channels. The second class has a bump at each (channel, step), and the model needs them all."""
    X = np.random.default_rng(seed).normal(size=(44, 4, 120))
    for channel, start in places:
        X[24:, channel, start : start + 10] += 5

    def model(batch):
        return np.all([batch[:, c, start : start + 10].mean(axis=1) > 2.5 for c, start in places], axis=0).astype(int)

    return X[:4], model, X[4:]


@pytest.mark.parametrize("places", [[(2, 50)], [(0, 0)], [(1, 10), (3, 100)], [(1, 10), (1, 100)]])
def test_it_changes_the_planted_windows_and_little_else(places):
    X, model, train = planted(1, places)
    made, near = explain(X, model, train), np.zeros(X.shape[1:], dtype=bool)
    for channel, start in places:
        near[channel, max(0, start - 6) : start + 16] = True
    changed = made.X_cf != X
    assert model(made.X_cf).all()
    assert changed[:, ~near].mean() < 0.01


def test_a_window_fades_in_without_a_jump():
    steps = np.linspace(0, 1, 200)
    x, donor = np.sin(6 * steps), np.sin(6 * steps) + 0.3
    [found] = explain([x], lambda X: X[:, 90:110].mean(axis=1) > x[90:110].mean() + 0.15, [donor]).X_cf
    assert 0 < np.mean(found != x) < 0.25
    assert np.abs(np.diff(found - x)).max() <= 1.001 * np.abs(np.diff(x)).max()
    assert ((x <= found) & (found <= donor)).all()


@pytest.mark.parametrize("unit", [2.0**-30, 2.0**30])
def test_the_unit_does_not_matter(unit):
    data = load("BasicMotions")
    X, train, model = data["X"][:2], data["X_train"], data["model"].predict_proba
    scaled = explain(X * unit, lambda batch: model(batch / unit), train * unit, max_rows=250)
    assert_allclose(scaled.X_cf / unit, explain(X, model, train, max_rows=250).X_cf)


class RejectsAll(OutlierDetector):
    def fit(self, X):
        return self

    def is_inlier(self, X):
        return [False] * len(X)


def test_a_test_that_no_whole_donor_passes_is_waived():
    data = load("ItalyPowerDemand")
    arguments = data["X"][:3], data["model"], data["X_train"]
    made = explain(*arguments, detector=RejectsAll())
    assert made.found.all()
    assert np.mean(made.X_cf != data["X"][:3]) < 0.5


def test_with_labels_only_confidence_is_agreement_under_noise():
    train = np.array([[1e-4, 5], [-9, 0], [-8, 1]])  # The one donor lies on the boundary.
    arguments = [[-9, 5]], lambda X: X[:, 0] > 0, train
    assert explain(*arguments).found.all()
    assert not explain(*arguments, confidence=0.9).found.any()
    assert explain(*arguments[:2], train + np.array([3, 0]), confidence=0.9).found.all()


def test_a_far_donor_is_found_when_immutable_cells_spoil_the_near_ones():
    train = np.array([*([9, step / 100] for step in range(60)), [0, 50]])
    made = explain([[-9, 0]], lambda X: X.sum(axis=1) > 0, train, immutable_ranges=[(0, 1)])
    assert_array_equal(made.X_cf, [[-9, 50]])


@pytest.mark.parametrize("shape", [(1,), (2,), (3, 1), (2, 3), (700,)])
def test_any_shape_is_explained(shape):
    X, train = walks(0, 2, *shape), walks(1, 14, *shape)
    made = explain(X, lambda batch: batch.reshape(len(batch), -1).sum(axis=1) > 0, train, layout="channels_first")
    assert made.found.all()


def test_constant_channels_and_unequal_lengths_are_explained():
    series = [np.array([walk[: 20 + at % 7], np.full(20 + at % 7, 0.1)]) for at, walk in enumerate(walks(2, 24, 30))]
    made = explain(series[:3], lambda X: [one[0].mean() > 0 for one in X], series[3:])
    assert made.found.all()
    assert all((one[1] == 0.1).all() for one in made.X_cf)


def test_series_that_are_all_alike_under_dtw_are_explained():
    steps = (np.arange(80) > np.arange(5, 65)[:, np.newaxis]) * 1.0
    assert explain(steps[:2], lambda X: X.sum(axis=1) > 45, steps[2:]).found.all()


def test_a_part_of_a_donor_is_found_when_no_whole_one_works():
    def is_level_and_high(X):
        return (X[:, 10:20].mean(axis=1) > 0.5) & (abs(X[:, :10].mean(axis=1) - X[:, 20:].mean(axis=1)) < 0.5)

    train = np.repeat([0, 1], 10)[:, np.newaxis] + np.random.default_rng(0).normal(0, 0.01, (20, 30))
    assert explain(train[:2], is_level_and_high, train, immutable_ranges=[(0, 10)]).found.all()


@pytest.mark.parametrize("method", ["robust_segment", "comte", "tsevo"])
def test_a_model_that_takes_only_the_values_of_its_data_is_explained(method):
    def of_counts(X):
        if (X % 1).any():
            raise ValueError("counts only")
        return np.eye(2)[(X[:, 0, 5:10].mean(axis=1) > 10).astype(int)]

    counts = np.random.default_rng(0).poisson(np.repeat([2, 20], 12)[:, np.newaxis, np.newaxis], (24, 2, 30))
    made = explain(counts[:2], of_counts, counts[2:], method)
    assert made.found.all()
    assert np.mean(made.X_cf != counts[:2]) < 0.8
