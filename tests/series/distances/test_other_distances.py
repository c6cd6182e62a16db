import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from tslearn.metrics import cdist_soft_dtw_normalized

from cfcore import LCSS, CfcoreWarning, Euclidean, Evaluator, InputError, Lp, MPdist, Plausibility, SoftDTW
from tests import naive
from tests.samples import walks

A, B = walks(0, 4, 2, 20), walks(1, 3, 2, 20)


@pytest.mark.parametrize("p", [0.5, 1, 2, 3, np.inf])
def test_lp_equals_scipy(p):
    expected = cdist(A.reshape(4, -1), B.reshape(3, -1), "minkowski", p=p)
    assert_allclose(Lp(p).pairwise(A, B), expected)
    assert_allclose(Lp(p).paired(A[:3], B), expected.diagonal())


def test_a_large_p_neither_overflows_nor_vanishes():
    assert_allclose(Lp(2000).paired([[0, 0], [0, 0]], [[30, 1], [0.003, 0]]), [30, 0.003])


def test_euclidean_pairs_series_of_any_length_but_not_of_two_lengths():
    assert_allclose(Euclidean().paired([[0], [0, 0]], [[1], [3, 4]]), [1, 5])
    for compare in (Euclidean().paired, Euclidean().pairwise):
        with pytest.raises(InputError, match="needs series of equal length, but got lengths 1 and 2"):
            compare([[0]], [[0, 0]])


def test_soft_dtw_is_the_divergence():
    expected = cdist_soft_dtw_normalized(A.swapaxes(1, 2), B[..., :15].swapaxes(1, 2), gamma=0.5)
    assert_allclose(SoftDTW(0.5).pairwise(A, B[..., :15]), expected)
    assert SoftDTW().between(A[0], A[0]) == 0


@pytest.mark.parametrize("eps", [0.5, 2])
def test_lcss_equals_its_naive_twin(eps):
    expected = [[naive.lcss(a, b, eps) for b in B[..., :15]] for a in A]
    assert_allclose(LCSS(eps).pairwise(A, B[..., :15]), expected)


def test_mpdist_is_a_low_quantile_of_both_profiles():
    def of_channel(x, y):
        return sorted(naive.profile(x, [y], 5, True) + naive.profile(y, [x], 5, True))[2]  # ceil(5% of 40)

    assert MPdist(window=5).between(A[0], B[0]) == pytest.approx(np.mean(list(map(of_channel, A[0], B[0]))))
    with pytest.raises(InputError, match="window of 30 steps, but a series has only 20"):
        MPdist(window=30).between(A[0], B[0])


@pytest.mark.parametrize("name", ["dtw", "lp", "euclidean", "soft_dtw", "lcss", "mpdist"])
def test_every_distance_works_by_name_in_metrics_and_in_lof(name):
    metrics = [{"use": metric, "distance": name} for metric in ("proximity", "robustness")]
    result = Evaluator(metrics).evaluate(A, A, X_train=np.concatenate([A, B]))
    label = {"lp": "l2"}.get(name, name)
    assert result[f"proximity_{label}"] == 1
    assert result["robustness_lipschitz" if name == "euclidean" else f"robustness_lipschitz_{label}"] == pytest.approx(
        1
    )
    with pytest.warns(CfcoreWarning, match="too few to test the detector"):
        assert Plausibility(distance=name, n_neighbors=20).compute(A, A, X_train=np.concatenate([A, B])) > 0.5


@pytest.mark.parametrize("normalize", [True, False])
def test_mpdist_follows_the_unit_of_measurement(normalize):
    distance = MPdist(normalize=normalize)
    small = distance.between(A[0] * 1e-9, B[0] * 1e-9)
    assert small * (1 if normalize else 1e9) == pytest.approx(distance.between(A[0], B[0]))
