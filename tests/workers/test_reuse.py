"""A resumed run uses stored answers only if a sample of them comes out the same."""

import os
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfcore import InputError, Result, run_config
from cfcore.execution import spot_check
from tests.samples import walks

MODELS = """
import os
import numpy as np
import cfcore

def setting(name):
    return float(os.environ.get(name, 0))

def log(rows):
    os.environ["ROWS"] = str(int(setting("ROWS")) + len(rows))
    if setting("ROWS") > setting("STOP") > 0:
        raise KeyboardInterrupt

def text(texts):
    log(texts)
    word, shift = os.environ.get("WORD", ""), setting("SHIFT")
    p = np.array([0.3 + len(each) % 7 / 21 + shift * (word in each) for each in texts])
    p += np.random.default_rng().normal(0, setting("NOISE"), len(p))
    return p + np.random.default_rng(len(p)).normal(0, setting("KERNELS"), len(p))

class Distance(cfcore.Distance):
    def between(self, a, b):
        return abs(a - b).max() * (1 + setting("SHIFT"))

    def pairwise(self, A, B=None):
        log(A)
        return abs(A[:, None] - (A if B is None else B)).max(axis=(2, 3)) ** (1 + setting("SHIFT"))

class Explain(cfcore.Check):
    def run(self, context):
        X = np.random.default_rng(0).normal(size=(30, 12))
        made = cfcore.explain(X[:4], lambda X: 1 / (1 + np.exp(-X.sum(axis=1))), X, "minimal_segment", budget=40)
        totals = {"rows": made.model_rows.sum(), "found": made.found.sum()}
        return cfcore.Result([cfcore.Score(name, total, 4) for name, total in totals.items()])

def fragile(texts):
    assert not setting("SHIFT") or all(text.isascii() for text in texts)
    return [0] * len(texts)

class Fixed:
    p = 0.25
    def __call__(self, texts):
        return [self.p] * len(texts)

fixed = Fixed()

@cfcore.component
class Train(cfcore.Check):
    p: float
    def run(self, context):
        scores = []
        for fixed.p in (0.5, self.p):
            scores += [cfcore.Model(fixed).predict_proba(["a"])[0, 1]]
        return cfcore.Result([cfcore.Score("mean_score", sum(scores), 1)])
"""
MEAN = '[[checks]]\nname = "{0}"\nuse = "mean_score"\nmodel = "mine:text"\ntexts = "{0}.txt"\nbatch_size = {1}\n'.format
NEIGHBOURS = """[[checks]]
    use = "evaluate"
    X = "d.npz:X"
    X_cf = "d.npz:X_cf"
    X_train = "d.npz:X_train"
    metrics = [{ use = "plausibility", method = { use = "lof", distance = "mine:Distance", n_neighbors = 5 } }]"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a config with some variables set, and return what it delivered and the rows that it asked about."""
    (tmp_path / "mine.py").write_text(MODELS)
    for name in ("cats", "dogs"):
        lines = (f"{n} {name}{' late' * (n >= 380)}\n" for n in range(400))
        (tmp_path / f"{name}.txt").write_text("".join(lines))
    np.savez(tmp_path / "d.npz", X=(X := walks(0, 10, 4)), X_cf=-X, X_train=walks(1, 1100, 4))

    def run(config, out="out", resume=True, **variables):
        (tmp_path / "c.toml").write_text(config)
        with monkeypatch.context() as patch:
            for name, value in {"ROWS": 0, **variables}.items():
                patch.setenv(name, str(value))
            delivered = []
            run_config(tmp_path / "c.toml", tmp_path / out, resume=resume, on_result=delivered.append)
            return delivered, int(os.environ["ROWS"])

    return run


def content(results):
    return repr([([score for score in each.scores if score.name[0] != "_"], each.cases) for each in results])


@pytest.mark.parametrize("batch_size", [1, 7, 1024])
def test_an_unchanged_model_is_asked_for_a_tenth_and_the_result_says_so(run, batch_size):
    (first, _), (resumed, rows) = run(MEAN("cats", batch_size)), run(MEAN("cats", batch_size))
    assert content(first) == content(resumed)
    assert first[0].notes[-1] == "Resumed, but no checkpoint fitted this check."
    sampled = re.search(r"reused 400 stored answers of a model \((\d+) sampled\).*can't see", resumed[0].notes[-1])[1]
    assert 40 <= int(sampled) < rows <= 40 + 7 + 32


@pytest.mark.parametrize("batch_size", [7, 1024])
@pytest.mark.parametrize("change", [{"SHIFT": 0.2}, {"SHIFT": 1e-4}, {"SHIFT": 0.2, "WORD": "late"}], ids=str)
def test_a_changed_model_gives_a_fresh_runs_result(run, batch_size, change):
    config = MEAN("cats", batch_size)
    [(before, _), (resumed, _), (fresh, _)] = run(config), run(config, **change), run(config, "fresh", **change)
    assert content(before) != content(resumed) == content(fresh)
    assert "all were dropped" in resumed[0].notes[-1]
    assert "reused 400" in run(config, **change)[0][0].notes[-1]


def test_a_change_that_only_a_later_check_shows_discredits_the_earlier_before_it_is_delivered(run):
    config = MEAN("cats", 50) + MEAN("dogs", 50)
    run(config)
    delivered, _ = run(config, SHIFT=0.2, WORD="dogs")
    assert [(each.name, "all were dropped" in each.notes[-1]) for each in delivered] == [("cats", True), ("dogs", True)]


def test_a_result_that_was_held_back_outlasts_a_later_error(run, tmp_path):
    run(MEAN("cats", 50) + MEAN("dogs", 50))
    (tmp_path / "out" / "cats.json").unlink()
    with pytest.raises(KeyboardInterrupt):
        run(MEAN("cats", 50) + MEAN("dogs", 50), STOP=90)
    assert Result.load(tmp_path / "out" / "cats.json").name == "cats"


@pytest.mark.parametrize(("config", "stop"), [(MEAN("cats", 7), 400), (NEIGHBOURS, 600)], ids=["model", "distance"])
def test_a_stopped_run_of_a_changed_model_does_not_vouch_for_the_run_before_it(run, config, stop):
    run(config)
    with pytest.raises(KeyboardInterrupt):
        run(config, resume=False, SHIFT=0.2, STOP=stop)
    assert content(run(config, SHIFT=0.2)[0]) == content(run(config, "fresh", SHIFT=0.2)[0])


def test_a_distance_is_sampled_too(run):
    [(first, all_rows), (same, rows), (changed, _)] = run(NEIGHBOURS), run(NEIGHBOURS), run(NEIGHBOURS, SHIFT=1)
    assert content(first) == content(same) != content(changed) == content(run(NEIGHBOURS, "fresh", SHIFT=1)[0])
    assert 0 < rows < all_rows / 2
    assert "other stored calls" in same[0].notes[-1]


@pytest.mark.parametrize("noise", [{"NOISE": 1e-6}, {"KERNELS": 1e-3}], ids=str)
def test_float_noise_is_no_change_and_hides_none(run, noise):
    config = MEAN("cats", 50)
    assert content(run(config, **noise)[0]) == content(resumed := run(config, **noise)[0])
    assert "reused 400" in resumed[0].notes[-1]
    assert "all were dropped" in run(config, SHIFT=1e-3, **noise)[0][0].notes[-1]


def test_a_model_that_has_turned_random_is_refused(run):
    run(MEAN("cats", 50))
    with pytest.raises(InputError, match="dropout"):
        run(MEAN("cats", 50), NOISE=0.01)


def test_an_edit_beside_the_config_is_seen_though_no_sample_would(run, tmp_path):
    run(MEAN("cats", 50))
    (tmp_path / "mine.py").write_text(MODELS.replace("0.3 + ", "0.3 + 0.1 * (each == '123 cats') + "))
    assert content(run(MEAN("cats", 50))[0]) == content(run(MEAN("cats", 50), "fresh")[0])


def test_a_check_that_trains_a_model_gets_each_states_own_answers(run):
    for p in (0.25, 0.25, 0.75):
        assert run(f'[[checks]]\nuse = "mine:Train"\np = {p}')[0][0]["mean_score"] == 0.5 + p


@given(st.integers(0, 500), st.integers(1, 20), st.integers(0, 99))
def test_a_sample_has_distinct_rows_and_skips_no_twenty(count, at_least, seed):
    rows = spot_check(count, at_least, seed)
    assert len(set(rows)) == len(rows) == min(count, max(at_least, np.ceil(count / 10)))
    assert 1 <= np.diff([-1, *rows, count]).min() <= np.diff([-1, *rows, count]).max() <= 20


def test_resuming_costs_an_explainer_none_of_its_budget(run):
    (first, _), (resumed, _) = (run('[[checks]]\nuse = "mine:Explain"') for _ in range(2))
    assert content(first) == content(resumed)
    assert resumed[0]["found"] > 0


def test_crashes_are_looked_for_again_and_cost_no_other_check_its_checkpoints(run):
    space = '[[checks]]\nuse = "input_space_robustness"\nmodel = "mine:fragile"\ngenerators = ["digits", "emojis"]\n'
    config = f"{space}batch_size = 20\nshrink = 0\n{MEAN('cats', 50)}"
    run(config)
    assert "reused 400" in run(config)[0][1].notes[-1]
    assert run(config, SHIFT=0.1, WORD="no such word")[0][0]["success_rate"] < 0.6
