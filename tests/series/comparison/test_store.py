import shutil
import threading

import numpy as np
import pytest

from cfcore import Explanations, External, Model, compare, run_config
from tests.samples import DATA, walks
from tests.series.comparison.methods import LOG, Spike, Width, by_method, data_set, is_positive, spiked

#: The queries that are explained of 8, warm-up included, and those that are sampled.
ALL, SAMPLE = 9, 2


def work(store, dataset=None, method=None, metrics="sparsity", **options):
    """Return how many queries were explained."""
    LOG.clear()
    compare({"a": dataset or data_set()}, {"m": method or Spike()}, metrics, store=store, **options)
    return len(LOG)


def test_a_new_metric_needs_only_a_sample_and_any_other_change_all(tmp_path):
    counts = [work(tmp_path), work(tmp_path), work(tmp_path, metrics=["proximity", Width("lower")])]
    assert counts == [ALL, SAMPLE, SAMPLE]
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
    assert [work(tmp_path, **change) for change in changes] == [ALL] * len(changes)


def test_a_model_that_changed_only_at_a_saved_counterfactual_is_not_taken_for_the_same(tmp_path):
    def capped(limit):
        return data_set(model=lambda X: is_positive(X) * (X.max(axis=1) < limit))

    assert [work(tmp_path, capped(limit)) for limit in (50, 50, 8.89)] == [ALL, SAMPLE, ALL]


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


@pytest.mark.parametrize("model", [Counting(), Locked()])
def test_a_model_is_known_by_its_answers_and_the_result_says_what_was_reused(tmp_path, model):
    first, second = (compare({"a": data_set(model=model)}, [Spike()], "sparsity", store=tmp_path) for _ in range(2))
    assert first.notes[-1].endswith("Runs reused: 0 of 1.")
    assert "Runs reused: 1 of 1. Of 8 reused answers, a sample of 2 was made again" in second.notes[-1]
    assert "A sample can't see" in second.notes[-1]


WIDTH = [1]


class Method:
    def __init__(self, model): ...

    def explain(self, x):
        return spiked(x, WIDTH[0])


def test_a_method_that_has_changed_costs_all_runs_their_reuse_but_not_their_files(tmp_path, monkeypatch):
    def run():
        return compare({"a": data_set()}, {"same": Spike(), "new": External(Method)}, "sparsity", store=tmp_path)

    run()
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    monkeypatch.setitem(globals(), "WIDTH", [3])
    changed, again = run(), run()
    assert by_method(changed, "sparsity") == by_method(again, "sparsity") == pytest.approx({"same": 0.1, "new": 0.3})
    assert "Runs reused: 0 of 2. The saved answers of new on a did not come out the same" in changed.notes[-1]
    assert "Runs reused: 2 of 2" in again.notes[-1]
    assert {file.name: file.read_bytes() for file in (tmp_path / "superseded").iterdir()} == before


@pytest.mark.slow
@pytest.mark.parametrize("method", ["robust_segment", "native_guide", "comte", "tsevo", "minimal_segment"])
def test_every_built_in_repeats_its_sample(tmp_path, method):
    keys = {"X": walks(0, 12, 2, 16), "X_train": walks(1, 30, 2, 16), "model": lambda X: is_positive(X / 20)}
    notes = [compare({"a": keys}, [method], "validity", store=tmp_path, k=2).notes[-1] for _ in range(2)]
    assert "Runs reused: 1 of 1" in notes[1]


def test_a_config_reuses_only_to_resume_and_leaves_older_files_whole(tmp_path):
    keys, folder = data_set(), tmp_path / "out" / "counterfactuals"
    np.savez(tmp_path / "d.npz", X=keys["X"], X_train=keys["X_train"])
    (tmp_path / "c.toml").write_text(f"""[[checks]]
        use = "compare"
        explainers = ["{Spike.__module__}:Spike"]
        metrics = ["sparsity"]
        datasets.a = {{ X = "d.npz:X", X_train = "d.npz:X_train", model = "{Spike.__module__}:is_positive" }}""")
    folder.mkdir(parents=True)
    old = shutil.copy(DATA / "explanations" / "v1.npz", folder / "a-model-spike-seed0-0123456789abcdef.npz")

    def explained(resume):
        LOG.clear()
        run_config(tmp_path / "c.toml", tmp_path / "out", resume=resume)
        return len(LOG)

    assert [explained(resume) for resume in (True, False, True)] == [ALL, ALL, SAMPLE]
    assert Explanations.load(old).found.any()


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
    assert [work(tmp_path, method=Spike(crash_below=-3)) for _ in range(2)] == [ALL, SAMPLE + 1 + 3]
    [file] = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:99])
    assert work(tmp_path, method=Spike(crash_below=-3)) == ALL


def builder(rows):
    class Asking:
        def __init__(self, model):
            self.model = model

        def explain(self, x):
            self.model.predict([x] * rows)
            return spiked(x)

    return External(Asking)


def test_a_change_of_cost_alone_is_a_change_and_like_names_keep_their_own_files(tmp_path):
    def rows(up, down):
        methods = {"rank +1": builder(up), "rank -1": builder(down)}
        result = compare({"a": data_set()}, methods, ["validity", "efficiency"], store=tmp_path)
        return list(by_method(result, "model_rows").values()), "Runs reused: 2 of 2" in result.notes[-1]

    assert [rows(1, 2), rows(1, 2), rows(1, 50)] == [([1, 2], False), ([1, 2], True), ([1, 50], False)]


def test_a_model_that_is_declared_random_has_nothing_reused(tmp_path):
    assert [work(tmp_path, data_set(model=Model(is_positive, stochastic=True))) for _ in range(2)] == [ALL, ALL]
