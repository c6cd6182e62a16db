import threading
import types

import pytest

from cfcore import External, compare
from tests.series.comparison.methods import LOG, Spike, Width, by_method, data_set, is_positive


def work(store, dataset=None, method=None, metrics="sparsity", **options):
    """Return how many queries were explained anew, warm-up aside."""
    LOG.clear()
    compare({"a": dataset or data_set()}, {"m": method or Spike()}, metrics, store=store, **options)
    return max(0, len(LOG) - 1)


def test_a_new_metric_needs_no_regeneration_and_any_other_change_does(tmp_path):
    assert [work(tmp_path), work(tmp_path), work(tmp_path, metrics=["proximity", Width("lower")])] == [8, 0, 0]
    changes = [
        {"method": Spike(2)},
        {"seeds": [1]},
        {"budget": 5},
        {"dataset": data_set(1)},
        {"dataset": data_set(X_train=data_set()["X_train"] * 2)},
        {"dataset": data_set(immutable_ranges=[(8, 9)])},
        {"dataset": data_set(model=lambda X: is_positive(X * 0.9))},
        {"dataset": data_set(model=lambda X: X.sum(axis=1) > 0.01)},
        {"dataset": data_set(model=lambda X: X.sum(axis=1) > 0.02)},
    ]
    assert [work(tmp_path, **change) for change in changes] == [8] * len(changes)


def test_a_model_that_changed_only_where_no_probe_looks_is_not_taken_for_the_same(tmp_path):
    def capped(limit):
        return data_set(model=lambda X: is_positive(X) * (X.min(axis=1) > limit))

    assert [work(tmp_path, capped(limit)) for limit in (-50, -50, -60)] == [8, 0, 8]


class Counting:
    calls = 0

    def __call__(self, X):
        self.calls += 1
        return is_positive(X)


class Locked:
    def __init__(self):
        self.lock = threading.Lock()

    def __call__(self, X):
        return is_positive(X)


class Lazy:
    def __call__(self, X):
        return vars(self).setdefault("loaded", is_positive)(X)


@pytest.mark.parametrize(("model", "doubtful"), [(Counting(), True), (Locked(), True), (Lazy(), False)])
def test_the_result_says_so_if_only_a_models_answers_vouch_for_reused_work(tmp_path, model, doubtful):
    first, second = (compare({"a": data_set(model=model)}, [Spike()], "sparsity", store=tmp_path) for _ in range(2))
    assert "Runs reused: 1 of 1" in second.notes[-1]
    assert ["by its answers alone" in each.notes[-1] for each in (first, second)] == [False, doubtful]


SOURCE = """
import functools
import numpy as np
HEIGHT, SETTINGS, CALLS = 1, {"lift": [2]}, 0
def shift(x): return np.add(x, HEIGHT) + SETTINGS["lift"][0] + helpers.MORE + helpers.more()
def logged(method):
    @functools.wraps(method)
    def wrapper(self, x):
        global CALLS
        CALLS += 1
        LOG.append(x)
        return method(self, x) + 6
    return wrapper
class Method:
    OWN = {"lift": 3}
    def __init__(self, model): ...
    @logged
    def explain(self, x): return shift(x) + self.OWN["lift"] + 4
# In another module:
MORE = 5
def more(): return 7
"""


def built(source):
    own, other = source.split("# In another module:")
    scope = {"__name__": "mine", "LOG": LOG, "helpers": types.ModuleType("helpers")}
    exec(other, vars(scope["helpers"]))
    exec(own, scope)
    return External(scope["Method"])


@pytest.mark.parametrize("number", "1234567")
def test_a_change_to_anything_that_a_method_uses_is_seen_and_no_other(tmp_path, number):
    method, with_a_metric = built(SOURCE), built(f"def metric(): ...\n{SOURCE}")
    assert [work(tmp_path, method=each) for each in (method, method, with_a_metric)] == [8, 0, 0]
    assert work(tmp_path, method=built(SOURCE.replace(number, "9", 1))) == 8


def test_a_model_that_takes_only_whole_numbers_can_be_stored(tmp_path):
    def model(X):
        assert (X % 1 == 0).all()
        return is_positive(X)

    keys = {"X": [[-1, -2]], "X_train": [[4, 1], [-3, -3]], "model": model}
    for reused in (0, 1):
        result = compare({"a": keys}, ["comte"], "validity", store=tmp_path)
        assert f"Runs reused: {reused} of 1" in result.notes[-1]
    assert by_method(result, "validity") == {"comte": 1}


def test_only_crashed_queries_and_damaged_files_are_made_again(tmp_path):
    assert [work(tmp_path, method=Spike(crash_below=-3)) for _ in range(2)] == [8, 3]
    [file] = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:99])
    assert work(tmp_path, method=Spike(crash_below=-3)) == 8
