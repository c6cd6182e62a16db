import hashlib

import joblib
import numpy as np
import pytest
from scipy.stats import norm
from sklearn.ensemble import RandomForestClassifier

from cfcore import Evaluator, InputError, NoiseValidity, Transfer, run_config
from cfcore_series.metrics import noise_validity
from tests.samples import Linear, first_is_positive, walks

pytestmark = pytest.mark.filterwarnings("ignore::cfcore.CfcoreWarning")

#: Its deviation is 2.
TRAIN = np.array([[2.0, -2], [-2, 2]])
X, X_CF = np.array([[-1.0, 0]] * 4), np.array([[1.0, 0], [2, 0], [3, 0], [-1, 5]])


def above(threshold, classes=(0, 1)):
    return Linear([[0, 0], [1, 0]], [0, -threshold], classes)


@pytest.mark.parametrize(("options", "margin", "deviation"), [({}, 0.06, 0.06), ({"noise": 0.5}, 0.5, 1)])
def test_noise_validity_is_the_normal_probability_of_the_margin(options, margin, deviation):
    value = NoiseValidity(n_samples=5000, **options).compute([[-1, 0]], [[margin, 0]], above(0), X_train=TRAIN)
    assert value == pytest.approx(norm.cdf(margin / deviation), abs=0.02)


def test_noise_follows_each_channel_of_the_queries_without_training_data_and_spares_padding():
    seen = []

    def model(batch):
        seen.append(batch)
        return first_is_positive(batch)

    queries = np.array([[[-1, 1, np.nan], [1e-9, -1e-9, np.nan], [0.1, 0.1, np.nan]]])
    answers = queries * [[-1], [1], [1]]
    result = Evaluator([NoiseValidity(n_samples=1000)]).evaluate(queries, answers, model=model)
    noise = max(seen, key=len) - answers
    assert noise[:, :, :2].std(axis=(0, 2)) == pytest.approx([0.03, 3e-11, 0], rel=0.06, abs=0)
    assert np.isnan(noise[:, :, 2]).all()
    assert "deviation in X" in result.notes[0]
    assert "channels [2] are constant" in result.notes[1]


def test_noise_validity_is_the_same_in_any_unit_and_any_batches(monkeypatch):
    queries = walks(0, 12, 6)
    answers = queries.copy()
    answers[:, 0] *= -0.05

    def values(unit=1, **options):
        result = Evaluator("noise_validity").evaluate(
            queries * unit, answers * unit, model=first_is_positive, **options
        )
        return result.cases["noise_validity"]

    expected = values()
    assert expected == values(1e-9) == values(batch_size=7) != values(seed=1)
    monkeypatch.setattr(noise_validity, "_CELLS_AT_ONCE", 45)
    assert values() == expected


def test_constant_data_gives_the_noise_no_scale():
    score = Evaluator("noise_validity").evaluate([[0, 0]], [[1, 0]], model=first_is_positive).score("noise_validity")
    assert (score.defined, score.reason) == (False, "X is constant, so it gives the noise no scale")


@pytest.mark.parametrize("metric", [NoiseValidity(), Transfer(above(0.5))])
def test_an_invalid_or_unchanged_counterfactual_scores_nothing_and_a_failed_attempt_is_left_out(metric):
    name, evaluator = metric.name(), Evaluator([metric])
    result = evaluator.evaluate(X, [[3, 0], X[0], [-9, 0], None], model=above(0), X_train=TRAIN)
    assert result.cases[name] == pytest.approx([1, 0, 0, np.nan], nan_ok=True)
    assert result.score(name, subset="valid").value == 1
    assert evaluator.evaluate(X, X, model=above(0), target=0)[name] == 0
    assert not evaluator.evaluate(X, [None] * 4, model=above(0)).score(name).defined


@pytest.mark.parametrize("collect", [list, iter, lambda models: dict(zip("ab", models, strict=True))])
def test_transfer_is_the_share_of_models_that_agree(collect):
    others = [above(1.5), lambda batch: batch[:, 0] > 2.5]
    result = Evaluator().evaluate(X, X_CF, model=above(0), other_models=collect(others))
    assert result.cases["transfer"] == [0, 0.5, 1, 0]
    assert len(result.provenance.models) == 2
    assert Transfer(collect(others)).compute(X, X_CF, above(0)) == 0.375


def test_an_ensemble_is_one_model():
    forest = RandomForestClassifier(3, bootstrap=False, random_state=0).fit([[0, 0], [3, 0]], ["a", "b"])
    assert Transfer().compute(X, X_CF, above(0, ["a", "b"]), forest) == 0.5


def test_a_model_that_gives_the_queries_the_class_already_is_noted():
    result = Evaluator("transfer").evaluate(X, X_CF, model=above(0), other_models={"lax": above(-5)})
    assert "for 3 of the 3 counterfactuals that carry over to other_models['lax'], it already" in result.notes[0]


@pytest.mark.parametrize("model", [above(0), first_is_positive, lambda batch: above(0).predict_proba(batch)])
@pytest.mark.parametrize("classes", [["0", "1"], [1, 2], [-1, 1]])
@pytest.mark.parametrize("declared", [True, False])
def test_a_model_that_names_the_classes_otherwise_is_refused(model, classes, declared):
    other = above(0, classes) if declared else lambda batch: above(0, classes).predict(batch)
    with pytest.raises(InputError, match=r"transfer: other_models\[0\]: .*labels.*explained model"):
        Evaluator("transfer").evaluate([*X, *X], [*X_CF, *X_CF], model=model, other_models=other)


@pytest.mark.parametrize(
    ("metric", "others", "message"),
    [
        ("transfer", None, "transfer needs other_models"),
        ("transfer", [], "other_models: give at least one"),
        ("transfer", "a.joblib", "pass the model itself"),
        ("transfer", [3], r"other_models\[0\]: The model must be a function"),
        ("validity", above(1), "no metric uses it"),
    ],
)
def test_unusable_other_models_are_refused(metric, others, message):
    with pytest.raises(InputError, match=message):
        Evaluator(metric).evaluate(X, X_CF, model=above(0), other_models=others)


@pytest.mark.parametrize(
    "keys",
    ['other_models = "b.pkl"', 'other_models = {b = "b.pkl"}', 'metrics = [{use = "transfer", models = ["b.pkl"]}]'],
)
def test_a_config_loads_and_records_the_other_models(tmp_path, keys):
    np.savez(tmp_path / "d.npz", X=X, X_cf=X_CF)
    joblib.dump(above(0), tmp_path / "a.pkl")
    joblib.dump(above(1.5), tmp_path / "b.pkl")
    config = tmp_path / "cfcore.toml"
    config.write_text(f'[[checks]]\nuse = "evaluate"\nX = "d.npz"\nX_cf = "d.npz"\nmodel = "a.pkl"\n{keys}')
    result = run_config(config)["evaluate"]
    assert result["transfer"] == 0.5
    digest = hashlib.sha256((tmp_path / "b.pkl").read_bytes()).hexdigest()
    assert result.provenance.models["b.pkl"] == f"sha256:{digest}"
    assert "b.pkl" in str(result.provenance.check)


def test_a_model_that_refuses_noise_leaves_only_that_score_undefined():
    def of_counts(X):
        if (X % 1).any():
            raise ValueError("counts only")
        return X.sum(axis=1) > 3

    result = Evaluator().evaluate([[0, 1], [1, 1]], [[5, 1], [1, 7]], model=of_counts)
    assert (result["validity"], np.isnan(result["noise_validity"])) == (1, True)
    assert "refuses series with noise (ValueError: counts only)" in result.score("noise_validity").reason
