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


def alone(case, X, X_cf, inputs):
    value = getattr(cfcore, case["metric"])(**case["params"]).compute(X, X_cf, **inputs)
    return value[case["key"]] if isinstance(value, dict) else value


def in_evaluator(case, X, X_cf, inputs):
    metric = getattr(cfcore, case["metric"])(**case["params"])
    return cfcore.Evaluator([metric]).evaluate(X, X_cf, **inputs)[case["key"]]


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
    if case.get("expect") == "error":
        with pytest.raises(cfcore.InputError, match="X_cf has the shape"):
            score(case, X, X_cf, inputs)
    elif "value_at_most" in case:
        assert score(case, X, X_cf, inputs) <= case["value_at_most"]
    else:
        assert score(case, X, X_cf, inputs) == expected(case)
