import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from cfcore import InputError, MatrixProfileOCSVM
from cfcore_series.inputs.arrays import as_series
from cfcore_series.outliers.matrix_profile import Profiler
from tests import naive
from tests.samples import DATA_SETS, load, walks


@given(
    seed=st.integers(0, 1000),
    window=st.integers(3, 9),
    extras=st.lists(st.integers(0, 20), min_size=2, max_size=4),
    normalize=st.booleans(),
)
def test_profiles_equal_their_naive_twin(seed, window, extras, normalize):
    train = [walks([seed, row], 2, window + extra) for row, extra in enumerate(extras)]
    profiler = Profiler(as_series(train, "X"), window, normalize, "native")
    for row, profile in enumerate(profiler.profiles()):
        others = train[:row] + train[row + 1 :]
        expected = [naive.profile(train[row][c], [other[c] for other in others], window, normalize) for c in (0, 1)]
        assert_allclose(profile, expected, rtol=1e-12, atol=1e-7 * normalize)


def test_a_huge_spike_spoils_no_other_window():
    train, new = walks(0, 3, 40), walks(1, 1, 40)
    train[0, 10] = 1e12
    [profile] = Profiler(as_series(train, "X"), 5, False, "native").profiles(as_series(new, "X"))
    assert_allclose(profile[0], naive.profile(new[0], train, 5), rtol=1e-12)


@pytest.mark.parametrize("normalize", [False, True])
def test_both_backends_agree(normalize):
    data = load("GunPoint")
    train = data["X_train"][:12].copy()
    train[0, :30] = 1.0  # Constant windows have no z-score.
    native, stumpy = (MatrixProfileOCSVM(normalize=normalize, backend=name).fit(train) for name in ("native", "stumpy"))
    assert_allclose(native.profiler.profiles(), stumpy.profiler.profiles(), atol=1e-4)
    assert_array_equal(native.is_inlier(data["X_cf"]), stumpy.is_inlier(data["X_cf"]))


@pytest.mark.parametrize("name", DATA_SETS)
def test_accepts_real_series_and_rejects_faulty_ones(name):
    data = load(name)
    train, real = data["X_train"], data["X"]
    burst, steps = real.copy(), real.shape[-1]
    part = burst[..., steps // 2 :][..., : max(4, steps // 10)]
    part += np.random.default_rng(0).normal(0, 3 * train.std(), part.shape)
    fitted = MatrixProfileOCSVM().fit(train)
    assert fitted.is_inlier(train).mean() >= 0.9
    assert fitted.is_inlier(real).mean() >= 0.75
    assert fitted.is_inlier(burst).mean() <= 0.1
    assert fitted.is_inlier(real * 5).mean() <= 0.1


def test_duplicated_training_data_changes_nothing():
    data = load("ItalyPowerDemand")
    once, twice = (MatrixProfileOCSVM().fit(np.tile(data["X_train"], (times, 1))) for times in (1, 2))
    assert_array_equal(once.is_inlier(data["X_cf"]), twice.is_inlier(data["X_cf"]))
    assert "67 of 134" in twice.notes[0]


def test_a_channel_that_never_varies_still_shows_a_fault():
    train = np.concatenate([walks(0, 20, 1, 30), np.zeros((20, 1, 30))], axis=1)
    faulty = train[:3] + np.array([[0], [1]])
    assert MatrixProfileOCSVM().fit(train).is_inlier([*train[:3], *faulty]).tolist() == [True] * 3 + [False] * 3


def test_a_window_must_fit_every_series():
    with pytest.raises(InputError, match="window of 8 steps, but a series has only 6"):
        MatrixProfileOCSVM(window=8).fit(walks(0, 5, 10)).is_inlier(walks(0, 5, 6))


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("name", DATA_SETS)
def test_rejects_flat_and_shrunk_series(name, normalize):
    data = load(name)
    fitted, real = MatrixProfileOCSVM(normalize=normalize).fit(data["X_train"]), data["X"]
    for centre in (0, real.mean(axis=-1, keepdims=True)):
        for factor in (0, 0.1, 0.3):
            assert fitted.is_inlier(centre + factor * (real - centre)).mean() <= 0.1


@pytest.mark.parametrize("normalize", [False, True])
def test_stumpys_absolute_thresholds_do_not_see_the_unit(normalize):
    train = walks(0, 4, 30)
    native = Profiler(as_series(train, "X"), 5, normalize, "native").profiles()
    for unit in (1e-9, 1e9):
        profiles = Profiler(as_series(unit * train, "X"), 5, normalize, "stumpy").profiles()
        assert_allclose(np.array(profiles) / (1 if normalize else unit), native, atol=1e-6)


def test_a_series_that_is_left_out_is_not_its_own_match():
    train = load("GunPoint")["X_train"].copy()
    train[0, 60:75] += 3 * np.sin(np.arange(15))
    profiler = Profiler(as_series(train, "X"), 15, False, "native")
    [profile] = profiler.profiles(as_series(train[:1], "X"), np.array([0]))
    assert_allclose(profile[0], naive.profile(train[0], train[1:], 15), rtol=1e-12)
    fitted = MatrixProfileOCSVM().fit(np.vstack([train, train[:1]]))
    assert fitted.is_inlier(train[:1])
    assert not fitted.is_inlier_without(train[:1], np.array([50]))
