"""The series checks on margins, scores and multi-label models."""

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

from cfcore import Evaluator, InputError, Model, Validity, compare, explain

X_TRAIN, X = np.random.default_rng(0).normal(size=(2, 30, 12)).cumsum(axis=-1)


def soft(model, X_cf, **keywords):
    return Evaluator([Validity(mode="soft")]).evaluate(X, X_cf, model=model, **keywords)


def last(X):
    return 600 + 50 * X[:, -1]


def test_soft_validity_of_a_ridge_is_the_gain_in_its_margin():
    ridge = RidgeClassifier().fit(X_TRAIN, X_TRAIN[:, -1] > 0)
    before, after = ridge.decision_function(X), ridge.decision_function(-3 * X)
    result = soft(ridge, -3 * X)
    assert 1 < result["validity_soft"] == pytest.approx(np.maximum(np.sign(before) * (before - after), 0).mean())
    assert any("gain in the margin" in note for note in result.notes)


def test_with_three_classes_it_is_the_gain_in_the_targets_margin():
    ridge = RidgeClassifier().fit(X_TRAIN, np.array([*"abc"])[np.arange(30) % 3])
    gains = (ridge.decision_function(-X) - ridge.decision_function(X))[:, 1]
    assert soft(ridge, -X, target="b")["validity_soft"] == pytest.approx(np.maximum(gains, 0).mean())


def test_a_score_is_explained_at_its_threshold():
    model = Model(last, output="score", threshold=620, classes=["deny", "approve"])
    made = explain(X, model, X_TRAIN, "minimal_segment", target="approve")
    assert (last(made.X_cf) >= 620).all()
    assert soft(model, made, target="approve")["validity_soft"] == pytest.approx((last(made.X_cf) - last(X)).mean())
    with pytest.raises(InputError, match="none without a threshold"):
        explain(X, Model(last, output="score"), X_TRAIN)


def test_a_multi_label_model_changes_any_label_or_the_one_that_is_picked():
    model = Model(lambda X: X[:, [0, -1]], output="multi_label_logits", classes=["starts high", "ends high"])
    made = explain(X[:6], model, X_TRAIN)
    assert ((made.X_cf[:, [0, -1]] > 0) != (X[:6, [0, -1]] > 0)).any(axis=1).all()
    result = Evaluator().evaluate(X[:6], made, model=model, X_train=X_TRAIN, other_models=Model(model))
    assert (result["validity"], result["transfer"]) == (1, 1)
    picked = explain(X[:6], Model(model, target_class="ends high"), X_TRAIN, target=1)
    assert (picked.X_cf[:, -1] > 0).all()
    with pytest.raises(InputError, match="Pick its label"):
        explain(X, model, X_TRAIN, target="ends high")


def test_a_comparison_takes_models_of_every_output():
    models = {
        "margins": RidgeClassifier().fit(X_TRAIN, X_TRAIN[:, -1] > 0),
        "score": Model(last, output="score", threshold=600),
        "logits": Model(lambda X: X[:, -2:], output="logits"),
        "multi_label": Model(lambda X: X[:, [0, -1]], output="multi_label_logits"),
    }
    result = compare(
        {"walks": {"X": X[:3], "X_train": X_TRAIN, "models": models}}, ["comte", "native_guide"], ["validity"]
    )
    assert {score.value for score in result.scores if score.name == "validity"} == {1}
