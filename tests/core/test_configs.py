import importlib
import json
import shutil
import sys

import joblib
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cfcore import InputError, Result, run_config
from cfcore.cli import main
from cfcore.config import read_config
from tests.samples import DATA, load

CHECK = '[[checks]]\nuse = "evaluate"\nX = "data.npz"\nX_cf = "data.npz:X_cf"\n'
TOML = f"""seed = 3
{CHECK}name = "größe"
model = "model.joblib"
metrics = ["validity", {{ use = "sparsity", atol = 1e-1, rtol = 0 }}]
expect = {{ validity = {{ min = 0.6, max = 0.7 }} }}
"""
YAML = """seed: 3
checks:
  - use: evaluate
    name: größe
    X: data.npz
    X_cf: data.npz:X_cf
    model: model.joblib
    metrics: [validity, {use: sparsity, atol: 1e-1, rtol: 0}]
    expect: {validity: {min: 0.6, max: 0.7}}
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A folder of data that is not the working directory."""
    folder = tmp_path / "project"
    folder.mkdir()
    shutil.copy(DATA / "series" / "GunPoint.npz", folder / "data.npz")
    joblib.dump(load("GunPoint")["model"], folder / "model.joblib")
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def run(project, capsys):
    def run(text, *options, name="c.toml"):
        (project / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return main(["run", f"project/{name}", "--out", "out", *options]), *capsys.readouterr()

    return run


@pytest.mark.parametrize(("name", "text"), [("c.toml", TOML), ("c.yaml", YAML), ("c.YML", YAML)])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_a_config_gives_the_reference_scores_however_it_was_saved(run, name, text, encoding, newline):
    status, out, err = run(text.replace("\n", newline).encode(encoding), name=name)
    assert (status, err) == (0, "")
    assert "PASS validity is 0.68" in out
    result = Result.load("out/größe.json")
    assert (result["validity"], result["sparsity"], result.provenance.seed) == (0.68, pytest.approx(0.2616), 3)


@pytest.mark.parametrize("name", ["cafe\u0301", "6 µm ✅", "हिन्दी", "k=5, [dtw] v1.2"])
def test_any_name_that_a_file_can_have_is_taken(run, name):
    assert run(f'{CHECK}name = "{name}"\nmetrics = ["sparsity"]')[0] == 0
    assert Result.load(f"out/{name}.json").name == name


def test_a_failed_expectation_exits_with_1_and_is_saved(run):
    status, out, _ = run(TOML.replace("min = 0.6, max = 0.7", "min = 0.9"))
    assert status == 1
    assert "FAIL validity is 0.68; expected at least 0.9" in out
    assert not Result.load("out/größe.json").passed


def test_a_score_of_no_cases_exits_with_1(run):
    assert run(CHECK + 'metrics = ["efficiency"]\nexpect = { efficiency_time_s = { max = 1 } }')[0] == 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("[[checks]", "invalid TOML: Expected ']]' at the end of an array declaration (at line 7"),
        (
            '[[checks]]\nuse = "evalute"',
            "checks[1] (evalute): There is no check named 'evalute'. Did you mean 'evaluate'?",
        ),
        ('[[checks]]\nX = "a.npy"', "checks[1] needs 'use'"),
        ('[[checks]]\nuse = "evaluate"\nX = "data.npz"', "give either X_cf or an explainer"),
        (CHECK + 'name = "FIRST"', "checks[0] (first) and checks[1] (FIRST) would share a file"),
        (CHECK + 'name = "../up"', "the name '../up' cannot be a file name"),
        (CHECK + 'x_train = "data.npz"', "Evaluate.x_train: no such parameter. Did you mean 'X_train'?"),
        (CHECK + 'X_train = "missing.npy"', "checks[1] (evaluate): X_train: there is no file"),
        (CHECK + 'y = "data.npz:y_train"', "y has 50 labels but X has 25 rows"),
        (CHECK + "metrics = []", "Evaluate.metrics: give at least one"),
        (CHECK + 'metrics = ["sparsity", { use = "robustness", k = 0 }]', "Evaluate.metrics[1]: Robustness.k"),
        (CHECK + 'metrics = ["confidence"]', "confidence needs model"),
        (CHECK + "expect = { proximity = { min = 0 } }", "Did you mean 'proximity_dtw'?"),
        (CHECK + 'model = "nowhere:model"', "model: 'nowhere:model' cannot be loaded: ModuleNotFoundError"),
        (CHECK + 'model = "model.py:clf"', "the module without .py"),
        (CHECK + 'model = "some/name"', "is neither 'module:name'"),
        (CHECK + 'model = "hf:"', "needs a model's name"),
        (CHECK + 'model = "numpy:copy"\nmetrics = "sparsity"', "Logits and decision scores"),
        (CHECK + 'model = "math:pi"', "must be a function or have predict"),
        (CHECK + "inputs = { seed = 1 }", "seed is a standard key"),
        ("[other]", "unknown key 'other'"),
    ],
)
def test_a_fault_anywhere_exits_with_2_before_any_check_runs(run, tmp_path, fault, message):
    status, out, err = run(f'{CHECK}name = "first"\n\n{fault}\n')
    assert (status, out) == (2, "")
    assert err.startswith("error: project/c.toml: ")
    assert message in err
    assert err.count("\n") == 1
    assert not (tmp_path / "out").exists()


BOMB = "a0: &a0 [0, 0]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 15))
MERGE_BOMB = "a0: &a0 {x: 0}\n" + "".join(f"a{n}: &a{n} {{<<: [{f'*a{n - 1}, ' * 9}]}}\n" for n in range(1, 15))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must be a mapping"),
        ("checks: []", "at least one check"),
        ("seed: 1\nseed: 2", r'duplicate key "seed".*line 2'),
        ("seed: 0.5\nchecks: [{use: evaluate}]", "seed: .*integer"),
        ("seed: !!python/object/apply:os.getcwd []", "could not determine a constructor"),
        (BOMB, "expands to more than the limit"),
        (MERGE_BOMB, "expands to more than the limit"),
        ("a: &a [*a]", "nested deeper than the limit"),
        ("[" * 600, "nested deeper than the limit"),
        ("#" * 2**21, "larger than the limit"),
        ("\0", "line 1 is not utf-8 text"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_yaml_is_refused(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_config(tmp_path / "c.yaml")


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    sample=st.sampled_from([("c.toml", TOML), ("c.yaml", YAML)]),
    at=st.integers(0, 250),
    cut=st.integers(0, 12),
    noise=st.lists(st.sampled_from([*"[]{}:=,\"'&*!?-#\n 1a", "!!int ", "!!bool ", "<<: ", "2020-13-45"]), max_size=4),
)
def test_a_mangled_config_is_read_or_refused_with_our_own_error(tmp_path, sample, at, cut, noise):
    name, text = sample
    (tmp_path / name).write_text(text[:at] + "".join(noise) + text[at + cut :], encoding="utf-8")
    try:
        outcome = read_config(tmp_path / name).checks[0].place
    except InputError as error:
        outcome = str(error)
    assert outcome.startswith(("checks[0]", str(tmp_path / name)))


def test_two_configs_each_get_their_own_module_of_one_name(project):
    other = shutil.copytree(project, project.with_name("other"))
    for folder, rule in ((project, "[0] * len(X)"), (other, "X[:, 0] > 99")):
        (folder / "my_model.py").write_text(f"def predict(X): return {rule}")
        (folder / "c.toml").write_text(CHECK + 'model = "my_model:predict"\nmetrics = ["validity"]')
    np.savez(other / "data.npz", X=[[0]], X_cf=[[100]])
    path = list(sys.path)
    assert [run_config(folder / "c.toml")["evaluate"]["validity"] for folder in (project, other)] == [0, 1]
    assert sys.path == path


def test_a_module_that_another_would_shadow_is_refused(run, project):
    (project / "random.py").write_text("def seed(X): return [0] * len(X)")
    assert "already imported. Rename it" in run(CHECK + 'model = "random:seed"')[2]


LOCAL_METRIC = """
from cfcore import Metric
class Total(Metric):
    def name(self): return "total"
    def compute(self, X, X_cf, weights, divisor): return int(weights.sum()) / divisor
"""


def local_metric(project, divisor):
    (project / "mine.py").write_text(LOCAL_METRIC)
    np.save(project / "w.npy", [2, 4])
    return CHECK + f'metrics = ["mine:Total"]\ninputs = {{ weights = "w.npy", divisor = {divisor} }}\n'


def test_a_misspelt_score_of_a_third_party_loses_no_work(run, project):
    status, _, err = run(local_metric(project, 2) + "expect = { totl = { min = 0 } }")
    assert status == 2
    assert "Did you mean 'total'" in err
    result = Result.load("out/evaluate.json")
    assert (result["total"], result.passed) == (3, False)


def test_a_crash_exits_with_2_and_shows_its_traceback_only_on_request(run, project):
    status, _, err = run(local_metric(project, 0))
    assert status == 2
    assert err.startswith("error: ZeroDivisionError: division by zero\n  Raised in mine:Total.")
    assert "mine.py" in run(local_metric(project, 0), "--debug")[2]


def test_a_folder_that_cannot_take_results_is_found_before_the_work(run, tmp_path):
    (tmp_path / "out").write_text("a file")
    assert run(CHECK) == (2, "", "error: Results cannot be written in out: File exists.\n")


def test_a_result_holds_the_check_that_makes_it_again(run, project):
    run(CHECK + 'model = "model.joblib"')
    first = Result.load("out/evaluate.json")
    (project / "again.yaml").write_text(json.dumps({"checks": [first.provenance.check]}))
    again = run_config(project / "again.yaml")["evaluate"]
    assert (again.scores[:-1], again.provenance) == (first.scores[:-1], first.provenance)


def test_a_namespace_package_from_elsewhere_does_not_stand_in_for_the_configs(run, project, tmp_path, monkeypatch):
    for folder in (project, tmp_path):
        (folder / "my_models").mkdir()
        (folder / "my_models" / "clf.py").write_text("def predict(X): return [0] * len(X)")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.import_module("my_models.clf")
    assert "already imported" in run(CHECK + 'model = "my_models.clf:predict"')[2]


WRAPPER = """
import dataclasses
from cfcore import Check, Evaluator, Verdict
class Wrapper(Check):
    def run(self, context):
        result = Evaluator("sparsity").evaluate([[0]], [[1]])
        return dataclasses.replace(result, verdicts=[Verdict("sparsity", {}, False, "too dense")], notes="one note")
"""


def test_a_checks_own_verdicts_count_and_its_record_is_its_own(run, project):
    (project / "wrapping.py").write_text(WRAPPER)
    assert run('[[checks]]\nname = "w"\nuse = "wrapping:Wrapper"')[0] == 1
    result = Result.load("out/w.json")
    assert (result.provenance.check, result.notes) == ({"use": "wrapping:Wrapper"}, ["one note"])
