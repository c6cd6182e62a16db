import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.neighbors import LocalOutlierFactor
from tslearn.metrics import cdist_dtw

from cfcore import DTWLOF, LOF, InputError
from tests.samples import walks

sizes = {"seed": st.integers(0, 10_000), "n": st.integers(2, 40), "k": st.integers(1, 45)}


@given(**sizes, channels=st.integers(1, 3), contamination=st.sampled_from(["auto", 0.1]))
def test_lof_equals_scikit_learn(seed, n, k, channels, contamination):
    train, new = walks(seed, n, channels, 6), 1.5 * walks(seed + 1, 15, channels, 6)
    oracle = LocalOutlierFactor(min(k, n - 1), novelty=True, contamination=contamination).fit(train.reshape(n, -1))
    fitted = LOF(k, contamination=contamination).fit(train)
    assert_allclose(fitted.factors(new), -oracle.score_samples(new.reshape(15, -1)), rtol=1e-9)
    assert fitted.threshold == pytest.approx(-oracle.offset_)
    if contamination == "auto":
        assert_array_equal(fitted.is_inlier(new), oracle.predict(new.reshape(15, -1)) == 1)


@given(**sizes)
def test_dtw_lof_equals_scikit_learn_on_tslearns_matrix(seed, n, k):
    train, new = ([walks([seed, side, row], 5 + row % 4) for row in range(n)] for side in (0, 1))
    oracle = LocalOutlierFactor(min(k, n - 1), novelty=True, metric="precomputed").fit(cdist_dtw(train, be="numpy"))
    assert_allclose(
        DTWLOF(k).fit(train).factors(new), -oracle.score_samples(cdist_dtw(new, train, be="numpy")), rtol=1e-9
    )


def test_duplicates_are_dropped_and_counted():
    train, new = walks(0, 10, 8), walks(1, 5, 8)
    fitted = LOF(3).fit(np.repeat(train, 4, axis=0))
    assert_array_equal(fitted.factors(new), LOF(3).fit(train).factors(new))
    assert fitted.notes == ["30 of 40 training series are duplicates, and were dropped."]


def test_series_that_only_dtw_takes_for_duplicates_do_not_blow_the_score_up():
    steps = [(np.arange(8) >= start) * 1.0 for start in range(1, 8)]
    fitted = DTWLOF(3).fit(np.vstack([steps, walks(0, 10, 8)]))
    assert fitted.factors([steps[0] + 0.01]) < 1.5
    assert "6 of 17" in fitted.notes[0]


def test_one_distinct_series_is_too_few():
    with pytest.raises(InputError, match="at least 2 distinct training series, but has 1"):
        LOF().fit(np.ones((5, 4)))


def test_series_that_are_all_alike_under_dtw_are_refused_for_that_reason():
    steps = (np.arange(80) > np.arange(5, 65)[:, np.newaxis]) * 1.0
    for train, alike in ((steps, "each other"), (np.vstack([steps[:30], 1 - steps[:30]]), "one of two series")):
        with pytest.raises(InputError, match=f'All 60 .* at dtw distance 0 from {alike}.* "lof"'):
            DTWLOF().fit(train)


@given(seed=st.integers(0, 10_000), n=st.integers(3, 15), k=st.integers(1, 16))
def test_leaving_one_out_equals_scikit_learn_fitted_without_it(seed, n, k):
    train, new = walks(seed, n, 6), 1.5 * walks(seed + 1, n, 6)
    fitted = LOF(k).fit(np.repeat(train, 2, axis=0))  # A duplicate must leave with its twin.
    oracles = [LocalOutlierFactor(min(k, n - 2), novelty=True).fit(np.delete(train, row, 0)) for row in range(n)]
    for series in (train, new):
        expected = [oracle.predict([x])[0] == 1 for oracle, x in zip(oracles, series, strict=True)]
        assert_array_equal(fitted.is_inlier_without(series, 2 * np.arange(n) + 1), expected)


def test_auto_gives_the_least_of_scikit_learns_factors_and_fits_inside_small_classes():
    rng = np.random.default_rng(0)
    waves = np.sin(np.outer([1, 2, 3, 4], np.arange(50) / 8))
    train, new = (np.repeat(waves, size, axis=0) + rng.normal(0, 0.1, (4 * size, 50)) for size in (8, 3))
    fitted = LOF().fit(train)
    assert fitted.n_neighbors < 8
    oracles = [LocalOutlierFactor(k, novelty=True).fit(train) for k in (3, 5, 7) if k <= fitted.n_neighbors]
    assert_allclose(fitted.factors(new), np.min([-each.score_samples(new) for each in oracles], axis=0), rtol=1e-9)


@pytest.mark.parametrize("n", [2, 3, 4])
@pytest.mark.parametrize("steps", [1, 2, 8])
def test_k_can_be_chosen_from_very_little(n, steps):
    fitted = DTWLOF().fit(walks(0, n, steps))
    assert not fitted.is_inlier(100 + 100 * walks(1, 3, steps)).any()
