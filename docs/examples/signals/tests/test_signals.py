import numpy as np
import pytest

from cfcore import Distance, Evaluator, conformance_trials, resolve


@pytest.mark.parametrize("conformance_test", conformance_trials("signals"), ids=str)
def test_it_keeps_the_rule(conformance_test):
    conformance_test()


UNEQUAL = [[1, 4, 5, 5, 6, 4, 2]], [[0, 3, 7, 2, 1]]
TWO_CHANNELS = [[1, 2, 3, 1], [0, -1, 4, 2]], [[2, 2, 0, 1], [3, 1, 1, -2]]


@pytest.mark.parametrize(
    ("series", "c", "expected"), [(UNEQUAL, 0.1, 7.2), (UNEQUAL, 1, 9), (UNEQUAL, 5, 17), (TWO_CHANNELS, 0.5, 15)]
)
def test_msm_gives_the_values_of_aeon_1_6(series, c, expected):
    a, b = (np.array(one, dtype=float) for one in series)
    assert resolve(Distance, {"use": "msm", "c": c}).between(a, b) == pytest.approx(expected)


def test_msm_keeps_the_triangle_inequality():
    d = resolve(Distance, "msm").pairwise(np.random.default_rng(0).normal(size=(12, 1, 9)))
    assert (d[:, np.newaxis] <= d[:, :, np.newaxis] + d + 1e-12).all()


def wave(cycles):
    return np.sin(2 * np.pi * cycles * np.arange(32) / 32)


def similarity(X, X_cf, **keywords):
    return Evaluator(["spectral_similarity"]).evaluate(X, X_cf, **keywords)["spectral_similarity"]


@pytest.mark.parametrize(
    ("counterfactual", "expected"),
    [(3 * np.roll(wave(2), 5) + 7, 1), (wave(5), 0), (wave(2) + wave(5), 0.5**0.5), (np.ones(32), 0)],
)
def test_the_similarity_of_pure_tones(counterfactual, expected):
    assert similarity([wave(2)], [counterfactual]) == pytest.approx(expected, abs=1e-12)


def test_the_layout_and_padding_play_no_part():
    X, X_cf = np.array([[wave(2), wave(3)]]), np.array([[wave(2), wave(4)]])
    padded = (np.pad(each, [(0, 0), (0, 0), (0, 3)], constant_values=np.nan) for each in (X, X_cf))
    assert similarity(*padded) == pytest.approx(0.5)
    assert similarity(X.swapaxes(1, 2), X_cf.swapaxes(1, 2), layout="time_first") == pytest.approx(0.5)
