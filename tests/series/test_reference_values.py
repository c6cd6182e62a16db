import json
import math

import numpy as np
import pytest

import cfcore
from tests.samples import DATA, DATA_SETS, Linear, load

pytestmark = pytest.mark.filterwarnings("ignore::cfcore.CfcoreWarning")


def cases(*names):
    return [
        pytest.param(name, case, id=f"{name}-{index}-{case['key']}")
        for name in names
        for index, case in enumerate(json.loads((DATA / "series" / f"{name}.json").read_text()))
    ]


def metric_of(case):
    """The LOF values were made with 20 neighbours, where a case names no other number."""
    made_with = {"n_neighbors": 20} if case["params"].get("method") in ("lof", "dtw_lof") else {}
    return getattr(cfcore, case["metric"])(**made_with | case["params"])


def alone(case, X, X_cf, inputs):
    value = metric_of(case).compute(X, X_cf, **inputs)
    return value[case["key"]] if isinstance(value, dict) else value


def in_evaluator(case, X, X_cf, inputs):
    return cfcore.Evaluator([metric_of(case)]).evaluate(X, X_cf, **inputs)[case["key"]]


def accepts_corrupted_series(name, case):
    """Whether the case's detector fails its controls, so that only a bare compute gives the value."""
    if case["metric"] != "Plausibility":
        return False
    # A flat series lies amid BasicMotions' class Standing, and z-normalising a whole series undoes its shrinking.
    if name == "BasicMotions" or case["params"].get("window") == "full":
        return True
    # With 20 neighbours, Euclidean LOF accepts shrunk series on GunPoint, and when it is fitted on the queries.
    return case["params"] == {"method": "lof"} and (name == "GunPoint" or not case["uses"])


def expected(case):
    value = math.nan if case["value"] is None else case["value"]
    return pytest.approx(value, abs=case.get("tolerance", 1e-9), rel=0, nan_ok=True)


@pytest.mark.parametrize("score", [alone, in_evaluator])
@pytest.mark.parametrize(("name", "case"), cases(*DATA_SETS))
def test_real_data_gives_the_reference_value(name, case, score):
    data = load(name)
    rows = case.get("rows", slice(None))
    whole = ("model", "X_train", "hardness_scores")
    inputs = {key: data[key] if key in whole else data[key][rows] for key in case["uses"]}
    if score is in_evaluator and accepts_corrupted_series(name, case):
        case = case | {"value": None}
    assert score(case, data["X"][rows], data[case["cf"]][rows], inputs) == expected(case)


@pytest.mark.parametrize("score", [alone, in_evaluator])
@pytest.mark.parametrize("as_lists", [False, True])
@pytest.mark.parametrize(("name", "case"), cases("edge-cases"))
def test_edge_case_gives_the_reference_value(name, case, as_lists, score):
    X, X_cf = case["X"], case["X_cf"]
    if not as_lists:
        dtypes = case.get("dtypes", ["float64"] * 2)
        X, X_cf = np.array(X, dtypes[0]), np.array(X_cf, dtypes[1])
    inputs = {key: case[key] for key in ("y", "y_cf") if key in case}
    if "model" in case:
        inputs["model"] = Linear(**case["model"])
    if score is in_evaluator and case["metric"] in ("Robustness", "Efficiency") and case.get("value") == 0:
        case = case | {"value": None}  # That zero stands for "undefined", and only a bare compute keeps it.
    if case.get("expect") == "error":
        with pytest.raises(cfcore.InputError, match="X_cf has the shape"):
            score(case, X, X_cf, inputs)
    elif "value_at_most" in case:
        assert score(case, X, X_cf, inputs) <= case["value_at_most"]
    else:
        assert score(case, X, X_cf, inputs) == expected(case)
