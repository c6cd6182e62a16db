import json

import numpy as np
import pytest

from cfcore import InputError, Metric, compare, run_config
from tests.series.comparison.methods import LOG, Spike, by_method, data_set

PRICES = np.arange(8.0) ** 2


class Price(Metric):
    better = "lower"
    per_query = ("prices",)

    def name(self):
        return "price"

    def compute(self, X, X_cf, prices, factor=1):
        return np.asarray(prices) * factor


class Careless(Price):
    per_query = ()


def test_an_input_per_query_follows_the_rows_that_are_scored():
    methods = {"some": Spike(1, 3), "all": Spike(2)}
    result = compare({"a": data_set(inputs={"prices": PRICES})}, methods, [Price()], n_queries=5, seed=1)
    rows = np.array(result.cases["index"][:5])
    assert by_method(result, "price")["all"] == pytest.approx(PRICES[rows[rows < 5]].mean())
    assert by_method(result, "price_own")["all"] == pytest.approx(PRICES[rows].mean())
    assert "a prices" in result.provenance.inputs
    assert "49" not in json.dumps(result.provenance.check)


def test_a_data_sets_inputs_come_before_the_shared_ones():
    datasets = {"a": data_set(), "b": data_set(inputs={"factor": 3})}
    result = compare(datasets, [Spike()], [Price()], inputs={"prices": [1] * 8, "factor": 2})
    assert [result.score("price", dataset=name, model="model", method="spike").value for name in "ab"] == [2, 3]


def test_an_input_that_may_be_per_query_is_never_matched_to_other_rows():
    result = compare({"a": data_set()}, {"some": Spike(1, 3), "all": Spike()}, [Careless()], inputs={"prices": PRICES})
    assert "list it in the metric's per_query" in result.score("price", method="all").reason
    assert by_method(result, "price_own")["all"] == PRICES.mean()


def second_step(X):
    return (X[:, 1] > 0).astype(int)


def test_the_default_metrics_have_noise_validity_and_with_other_models_transfer():
    methods = {"narrow": Spike(1), "wide": Spike(2, 3)}
    result = compare({"a": data_set(other_models=[second_step])}, methods)
    # The three queries that wide did not solve count against its validity, and not once more here.
    assert by_method(result, "transfer") == {"narrow": 0, "wide": 1}
    assert by_method(result, "noise_validity") == {"narrow": 1, "wide": 1}
    assert not by_method(compare({"a": data_set()}, methods), "transfer")


CONFIG = """
[[checks]]
use = "compare"
metrics = ["transfer", {{ use = "transfer", key = "mine", models = ["{here}:second_step"] }}, "{here}:Price"]
inputs = {{ factor = 2 }}

[checks.datasets.a]
X = "d.npz"
X_train = "d.npz"
model = "tests.series.comparison.methods:is_positive"
counterfactuals = {{ theirs = "d.npz" }}
other_models = {{ second = "{here}:second_step" }}
inputs = {{ prices = "d.npz" }}
"""


def test_a_config_names_files_and_other_models(tmp_path):
    keys = data_set()
    np.savez(tmp_path / "d.npz", X=keys["X"], X_train=keys["X_train"], X_cf=-keys["X"], prices=PRICES)
    (tmp_path / "c.toml").write_text(CONFIG.format(here=(here := "tests.series.comparison.test_metric_inputs")))
    result = run_config(tmp_path / "c.toml")["compare"]
    assert [by_method(result, name)["theirs"] for name in ("transfer", "mine", "price")] == [1, 1, 2 * PRICES.mean()]
    assert f"{here}:second_step" in result.provenance.models


@pytest.mark.parametrize(
    ("keys", "metric", "message"),
    [
        ({"inputs": {"prices": PRICES, "factr": 1}}, Price(), "Did you mean 'factor'"),
        ({"inputs": {"prices": PRICES[:4]}}, Price(), "an entry for each of the 8 rows of X, but has 4"),
        ({"inputs": {"prices": PRICES}}, Careless(), "list it in the metric's per_query"),
        ({}, Price(), "price needs prices"),
        ({"inputs": {"target": 1}}, "sparsity", "is a standard key"),
        ({"inputs": {"cf_sets": []}}, "sparsity", "one method's answers"),
        ({"other_models": [second_step]}, "sparsity", 'Add "transfer"'),
        ({}, "transfer", "needs other_models"),
    ],
)
def test_bad_inputs_are_refused_before_any_work(keys, metric, message):
    LOG.clear()
    with pytest.raises(InputError, match=message):
        compare({"a": data_set(**keys)}, [Spike()], [metric], n_queries=4)
    assert not LOG
