import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from tslearn.metrics import dtw as tslearn_dtw

from cfcore import DTW, CfcoreWarning, InputError, Proximity
from cfcore_series import kernels
from tests import naive
from tests.samples import walks


def from_tslearn(a, b, window, channels):
    band = {} if window is None else {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": window}
    options = {"be": "numpy", **band}  # Left to guess its backend, tslearn prints each array to a string.
    if channels == "dependent":
        return tslearn_dtw(a.T, b.T, **options)
    return np.mean([tslearn_dtw(x, y, **options) for x, y in zip(a, b, strict=True)])


@st.composite
def two_sets(draw):
    """Up to 81 pairs, so every count of left-over lanes occurs, with equal and with mixed lengths."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    channels, scale = draw(st.integers(1, 3)), draw(st.sampled_from([1e-6, 1, 1e6, 1e99]))

    def one_set():
        lengths = st.just(draw(st.integers(1, 18))) if draw(st.booleans()) else st.integers(1, 18)
        return [scale * rng.normal(size=(channels, n)) for n in draw(st.lists(lengths, min_size=1, max_size=9))]

    return one_set(), one_set()


options = {"window": st.none() | st.integers(0, 20), "channels": st.sampled_from(["independent", "dependent"])}


@pytest.mark.parametrize("oracle", [naive.dtw, from_tslearn])
@settings(max_examples=300)
@given(sets=two_sets(), **options)
def test_equals_the_oracle(oracle, sets, window, channels):
    A, B = sets
    expected = [[oracle(a, b, window, channels) for b in B] for a in A]
    assert_allclose(DTW(window, channels).pairwise(A, B), expected, rtol=1e-13)


@given(sets=two_sets(), **options)
def test_a_pair_has_the_same_bits_however_it_is_asked_for(sets, window, channels):
    A, dtw = sets[0], DTW(window, channels)
    matrix = dtw.pairwise(A)
    assert_array_equal(matrix, dtw.pairwise(A, A))
    assert_array_equal(matrix[0], [dtw.between(b, A[0]) for b in A])
    assert_array_equal(matrix[:, ::-1].diagonal(), dtw.paired(A, A[::-1]))


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("window", [None, 0, 2, 6, 7, 8, 15])
def test_whole_numbers_are_exact_at_every_length_around_a_strip(window, channels):
    """27 pairs fill a wide sweep, a narrow one, and part of another."""
    rng, dtw = np.random.default_rng(0), DTW(window, "dependent")
    for height, width in [*((n, n) for n in range(1, 26)), *((n, 26 - n) for n in range(1, 26, 2))]:
        A, B = (rng.integers(-9, 10, (27, channels, n)).astype(float) for n in (height, width))
        expected = [from_tslearn(a, b, window, "dependent") for a, b in zip(A, B, strict=True)]
        assert_array_equal(dtw.paired(A, B), expected)


@pytest.mark.parametrize("window", [None, 0, 13])
def test_long_series_equal_tslearn(window):
    A, B = walks(0, 3, 1, 427), walks(1, 11, 1, 389)
    expected = [[from_tslearn(a, b, window, "dependent") for b in B] for a in A]
    assert_allclose(DTW(window).pairwise(A, B), expected, rtol=1e-13)


def test_small_differences_between_large_values_survive():
    assert DTW().between([1e12, 1e12 + 10, 1e12 + 20], [1e12 + 1, 1e12 + 11, 1e12 + 21]) == 3**0.5


def test_trailing_nan_is_padding():
    assert DTW().between([0, 3, np.nan, np.nan], [0, 0, 7]) == 4


def test_the_thread_count_changes_nothing(monkeypatch):
    X = [walks(n, 120 + n % 7) for n in range(90)]
    monkeypatch.setenv("CFCORE_THREADS", "1")
    serial = DTW().pairwise(X)
    monkeypatch.setenv("CFCORE_THREADS", "5")
    assert_array_equal(DTW().pairwise(X), serial)


def forked_pool(workers):
    if "fork" not in multiprocessing.get_all_start_methods():
        pytest.skip("this platform cannot fork")
    return ProcessPoolExecutor(workers, multiprocessing.get_context("fork"))


@pytest.mark.parametrize("pool", [ThreadPoolExecutor, forked_pool])
def test_works_from_threads_and_after_a_fork(pool):
    X = walks(0, 80, 150)
    expected = DTW().pairwise(X)
    with pool(2) as workers:
        for matrix in workers.map(DTW().pairwise, [X] * 3, timeout=120):
            assert_array_equal(matrix, expected)


CACHE_PROBE = """
import cfcore
print(cfcore.DTW().between([0, 3], [0, 0, 7]))
from cfcore_series.kernels.dtw import _fill_costs
print(sum(_fill_costs.stats.cache_hits.values()))
"""


def test_the_second_process_loads_compiled_code(python, tmp_path):
    runs = [python("-c", CACHE_PROBE, env={"NUMBA_CACHE_DIR": str(tmp_path)}).stdout.split() for _ in range(2)]
    assert runs == [["4.0", "0"], ["4.0", "1"]]


ELSEWHERE = """
import pathlib, pickle, sys
path = pathlib.Path(sys.argv[1])
path.write_bytes(pickle.dumps([method(*arguments) for method, *arguments in pickle.loads(path.read_bytes())]))
"""


def each_kind_of_sweep(channels):
    """Return calls that have equal and unequal lengths, with and without a band and limits."""
    X, ragged = walks(0, 9, channels, 70), [walks(n, channels, 52 + 5 * n) for n in range(7)]
    calls = []
    for dtw in (DTW(window, "dependent") for window in (None, 3, 26)):
        for A in (X, ragged):
            limits = np.full((len(A), len(X)), 1.01 * np.median(dtw.pairwise(A, X)))
            calls += [(dtw.pairwise, A), (dtw.pairwise_within, A, X, limits)]
    return calls


@pytest.fixture
def here_and_elsewhere(python, tmp_path):
    def run(calls, preamble, **env):
        (path := tmp_path / "calls").write_bytes(pickle.dumps(calls))
        here = [method(*arguments) for method, *arguments in calls]
        printed = python("-c", f"{preamble}\n{ELSEWHERE}", path, env=env).stdout
        return *(np.concatenate(each, axis=None) for each in (here, pickle.loads(path.read_bytes()))), printed

    return run


@pytest.mark.slow
def test_the_strips_of_other_cpus_give_the_same_bits(here_and_elsewhere, tmp_path):
    switch = "from cfcore_series.kernels import jit; jit.AVX512, jit.NEON = not jit.AVX512, not jit.NEON"
    calls = each_kind_of_sweep(1) + each_kind_of_sweep(2)
    here, elsewhere, _ = here_and_elsewhere(calls, switch, NUMBA_CACHE_DIR=str(tmp_path))
    assert_array_equal(elsewhere, here)


@pytest.mark.slow
def test_a_generic_cpu_shares_the_cache_folder_but_none_of_its_files(here_and_elsewhere):
    from cfcore_series.kernels.dtw import _fill_costs

    name = "from cfcore_series.kernels.dtw import _fill_costs; print(_fill_costs._cache._impl.filename_base)"
    here, elsewhere, printed = here_and_elsewhere(each_kind_of_sweep(1), name, NUMBA_CPU_NAME="generic")
    assert printed.strip() != _fill_costs._cache._impl.filename_base
    assert_allclose(elsewhere, here, rtol=1e-14)  # It may have no fused multiply-add.


def test_an_edit_to_any_kernel_file_renames_the_cached_code(python, tmp_path):
    copy = shutil.copytree(Path(kernels.__file__).parent, tmp_path / "copied", ignore=shutil.ignore_patterns("*.nb?"))
    probe = "from copied.jit import kernel; print(kernel(lambda: 0).py_func.__qualname__)"
    before = python("-c", probe, path=tmp_path).stdout
    (copy / "simd.py").write_text("LANES = 4")
    assert python("-c", probe, path=tmp_path).stdout != before


def test_works_where_no_folder_is_writable(python):
    no_folders = "from numba.core import caching; caching.CacheImpl._locator_classes = []"
    assert python("-c", no_folders + CACHE_PROBE).stdout.split() == ["4.0", "0"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: DTW(window=-1), "DTW.window: .*greater than or equal to 0, but got -1"),
        (lambda: DTW(window=0.1), "DTW.window: .*integer"),
        (lambda: DTW().between([0, np.nan, 1], [0, 1]), "A row 0 has NaN at step 1"),
        (lambda: DTW().between([0, 1], [0, 1e200]), "B row 0 has the value 1e\\+200"),
        (lambda: DTW().between(np.ones((2, 3)), np.ones((1, 3))), "B has 1 channels, but must have 2"),
        (lambda: DTW().paired(np.ones((2, 3)), np.ones((1, 3))), "A has 2 series but B has 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_an_array_that_looks_time_first_is_not_read_in_silence():
    with pytest.warns(CfcoreWarning, match="50 channels of 1 step"):
        DTW().pairwise(np.zeros((2, 50, 1)))


def test_a_subclass_that_overrides_between_is_obeyed_everywhere():
    class Doubled(DTW):
        def between(self, a, b):
            return 2 * super().between(a, b)

    assert Doubled().pairwise([[0], [3]]).tolist() == [[0, 6], [6, 0]]
    assert Proximity(distance=Doubled()).compute([[0]], [[2]]) == 1 / 5
