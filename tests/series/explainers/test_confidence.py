"""`confidence`, the least probability of the new class."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.tree import DecisionTreeClassifier

from cfcore import External, InputError, explain
from tests.samples import Linear, load

METHODS = [
    {"use": "native_guide"},
    {"use": "native_guide", "form": "barycentre"},
    {"use": "comte"},
    {"use": "tsevo", "generations": 8},
    {"use": "minimal_segment"},
    {"use": "minimal_segment", "detector": "lof"},
    {"use": "robust_segment", "max_rows": 200},
    {"use": "sets", "n_candidates": 12},
    {"use": "glacier"},
    {"use": "latent_cf"},
    {"use": "cels"},
]
RISING = Linear([[0, 0], [1, 1]], [0, 0], ["down", "up"])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("name", "least"), [("ItalyPowerDemand", 0.9), ("BasicMotions", 0.8)])
def test_the_new_class_has_at_least_that_probability(method, name, least):
    data = load(name)
    X, model = data["X"][:4], data["model"]
    made = explain(X, model, data["X_train"], method | {"confidence": least})
    assert (model.predict(made.X_cf) != model.predict(X)).all()
    assert (model.predict_proba(made.X_cf).max(axis=1) >= least).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("budget", [1, 2, 7, 60])
def test_asking_for_probabilities_stays_within_the_budget(method, budget):
    data = load("ItalyPowerDemand")
    made = explain(data["X"][:3], data["model"], data["X_train"], method | {"confidence": 0.7}, budget=budget)
    assert (made.model_rows <= budget).all()
    assert (data["model"].predict_proba(made.X_cf).max(axis=1)[made.found] >= 0.7).all()
    assert made.found.all() or budget < 60


@pytest.mark.parametrize("method", ["native_guide", "comte", "tsevo", "minimal_segment", "robust_segment"])
def test_a_confidence_out_of_reach_is_a_failure_that_says_so(method):
    made = explain([[-1, -1]], RISING, [[1, 1], [-2, -2]], method, confidence=0.99)
    assert made.failures == ["it found too few of the confidence asked for"]


def test_a_query_that_has_its_target_too_narrowly_is_changed():
    made = explain([[3, 3], [0.1, 0]], RISING, [[0.1, 5], [-2, -2]], "minimal_segment", "up", confidence=0.9)
    assert made.X_cf.tolist() == [[3, 3], [0.1, 5]]


@pytest.mark.parametrize("method", ["native_guide", "comte", "tsevo", "minimal_segment", "sets", "glacier"])
def test_a_model_without_graded_probabilities_is_refused(method):
    data = load("ItalyPowerDemand")
    X, train = data["X"][:2], data["X_train"]
    for model in (data["model"].predict, DecisionTreeClassifier(random_state=0).fit(train, data["y_train"])):
        with pytest.raises(InputError, match="confidence needs a model that gives probabilities other than 0 and 1"):
            explain(X, model, train, method, confidence=0.8)


def test_a_forest_that_is_certain_of_its_training_series_still_has_probabilities():
    data = load("ItalyPowerDemand")
    forest = ExtraTreesClassifier(20, random_state=0).fit(data["X_train"], data["y_train"])
    assert np.isin(forest.predict_proba(data["X_train"]), (0, 1)).all()
    made = explain(data["X"][:2], forest, data["X_train"], "native_guide", confidence=0.8)
    assert (forest.predict_proba(made.X_cf).max(axis=1) >= 0.8).all()


class Mirror:
    def __init__(self, model):
        pass

    def explain(self, x):
        return -x


def test_another_librarys_answer_that_falls_short_is_a_failure():
    made = explain([[-3, -3], [-0.1, 0]], RISING, [[1, 1]], External(Mirror, confidence=0.9))
    assert made.failures == [None, "the model gives its answer less than the confidence asked for"]
