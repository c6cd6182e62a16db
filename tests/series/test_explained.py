"""An evaluation takes an explainer's own times."""

import dataclasses
import itertools

import numpy as np
import pytest

from cfcore import Efficiency, Evaluator, Explainer, InputError, explain, run_config
from tests.samples import first_is_positive, walks

X, TRAIN = walks(0, 4, 8), walks(1, 12, 8)
SECONDS = [1, 2, 3, 6]


def made_for(X, train, **options):
    made = explain(X, first_is_positive, train, "minimal_segment", **options)
    timed = [attempt._replace(seconds=seconds) for attempt, seconds in zip(made.attempts, SECONDS, strict=True)]
    return dataclasses.replace(made, attempts=timed)


class Mirror(Explainer):
    def explain(self, X, model, X_train, *, target=None, seed=0):
        return -X


@pytest.mark.parametrize(
    ("X", "train", "options"),
    [
        (X, TRAIN, {"k": 2}),
        ([X[0, :5], *X[1:]], TRAIN, {}),
        (walks(0, 4, 8, 2), walks(1, 12, 8, 2), {"layout": "time_first"}),
    ],
)
def test_explanations_bring_their_times(X, train, options):
    made, evaluator = made_for(X, train, **options), Evaluator(["sparsity", "contiguity", "efficiency"])
    result = evaluator.evaluate(X, made)
    plain = evaluator.evaluate(X, made.X_cf, time_per_instance=SECONDS, layout=options.get("layout"))
    assert result.scores[:-1] == plain.scores[:-1]
    assert Efficiency().compute(X, made) == 3


def test_given_times_go_first_and_own_ones_need_no_metric():
    made = made_for(X, TRAIN)
    assert Efficiency().compute(X, made, [1] * 4) == 1
    assert "time_per_instance" not in Evaluator("sparsity").evaluate(X, made).provenance.inputs


@pytest.mark.parametrize(("other", "message"), [(X[::-1], "their query 0 is not row 0"), (X[:3], r"\(3, 1, 8\)")])
def test_explanations_of_other_queries_are_refused(other, message):
    with pytest.raises(InputError, match=f"explanations of other queries: .*{message}"):
        Evaluator("sparsity").evaluate(other, made_for(X, TRAIN))


def run(folder, keys):
    config = folder / "cfcore.toml"
    np.savez(folder / "data.npz", X=X, X_train=TRAIN, other=X + 1)
    config.write_text(f'[[checks]]\nuse = "evaluate"\nmetrics = ["efficiency"]\n{keys}')
    return run_config(config)["evaluate"]


@pytest.mark.parametrize("reference", ['"made.npz"', '"made.npz:X_cf"', '{ path = "made.npz" }'])
def test_a_saved_file_brings_its_times_if_it_is_of_these_queries(tmp_path, reference):
    made_for(X, TRAIN).save(tmp_path / "made.npz")
    assert run(tmp_path, f'X = "data.npz:X"\nX_cf = {reference}').cases["efficiency_time_s"] == SECONDS
    assert np.isnan(run(tmp_path, f'X = "data.npz:other"\nX_cf = {reference}')["efficiency_time_s"])


@pytest.mark.parametrize(("explainer", "seconds"), [("minimal_segment", 1), (f"{__name__}:Mirror", 1 / 4)])
def test_a_configs_explainer_is_timed(tmp_path, monkeypatch, explainer, seconds):
    clock = type("Clock", (), {"perf_counter": itertools.count().__next__})
    monkeypatch.setattr("cfcore_series.explanation.runner.time", clock)
    keys = 'X = "data.npz:X"\nX_train = "data.npz:X_train"\nmodel = "tests.samples:first_is_positive"'
    result = run(tmp_path, f'{keys}\nexplainer = "{explainer}"')
    assert result.cases["efficiency_time_s"] == [seconds] * 4
    assert any("equal share" in note for note in result.notes) == (seconds < 1)
