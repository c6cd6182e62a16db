import numpy as np
import pytest
from scipy.special import softmax
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from cfcore import CfcoreWarning, Confidence, Controllability, Evaluator, InputError, Validity
from tests.samples import Linear, first_is_positive

THREE = Linear(np.eye(3), np.zeros(3), ["z", "y", "x"])
X, X_CF = np.array([[2.0, 0, 0]] * 2), np.array([[0.0, 2, 1], [0, 1, 2]])


@pytest.mark.parametrize(
    ("target", "expected"),
    [(None, 1), ("y", 0.5), (["y", "x"], 1), (("y", "x"), 1), (iter("yx"), 1), (np.array("x"), 0.5)],
)
def test_hard_validity_counts_the_target_only(target, expected):
    assert Validity().compute(X, X_CF, THREE, target=target) == expected


def test_soft_validity_follows_the_target_through_the_models_classes():
    gains = softmax(X_CF, axis=1) - softmax(X, axis=1)
    assert Validity("soft").compute(X, X_CF, THREE, target="x") == pytest.approx(gains[:, 2].mean())
    assert Validity("soft").compute(X, X_CF, THREE) == pytest.approx(gains[[0, 1], [1, 2]].mean())


def test_soft_validity_from_labels_is_the_hard_value_with_a_note():
    with pytest.warns(CfcoreWarning, match="hard validity"):
        assert Validity("soft").compute(X, X_CF, y=[0, 0], y_cf=[0, 1]) == 0.5


def test_queries_that_already_have_the_target_are_counted():
    result = Evaluator(["validity", "controllability"]).evaluate(X, X + 1, model=THREE, target="z")
    assert (result["validity"], result["controllability"]) == (1, 0)
    assert result.notes[0].startswith("2 of 2 queries already have the target")


def test_labels_may_be_tuples():
    assert Validity().compute(X, X_CF, y=[(0, "a"), (0, "a")], y_cf=[(0, "a"), (0, "b")]) == 0.5


@pytest.mark.parametrize("metric", [Validity("soft"), Confidence()])
def test_a_model_of_labels_is_not_enough_for_probabilities(metric):
    with pytest.raises(InputError, match="needs a model with predict_proba"):
        metric.compute(X, X_CF, model=first_is_positive)


def test_a_perfect_share_keeps_its_uncertainty():
    low, high = Evaluator("validity").evaluate(X, X_CF, model=THREE).score("validity").interval
    assert (low, high) == (pytest.approx(0.3424, abs=1e-4), 1)


@pytest.mark.parametrize(("fraction", "reverted"), [(0.01, 1), (0.25, 2), (0.36, 4), (1, 10)])
def test_controllability_reverts_that_many_of_the_changed_cells(fraction, reverted):
    seen = []

    def model(batch):
        seen.append(batch)
        return batch.sum(axis=1) == 10

    changed = np.arange(20)[None] % 2
    assert Controllability([fraction], 30).compute(0 * changed, changed, model) == 1
    assert (seen[-1].sum(axis=1) == 10 - reverted).all()
    assert not seen[-1][:, ::2].any()


def test_controllability_picks_cells_evenly():
    value = Controllability(np.array([0.3]), 4000).compute(np.zeros((1, 10)), np.ones((1, 10)), first_is_positive)
    assert value == pytest.approx(0.3, abs=0.025)


@pytest.mark.parametrize("options", [{"revert_fractions": []}, {"revert_fractions": [0]}, {"n_samples": 0}])
def test_controllability_refuses_to_run_no_trial(options):
    with pytest.raises(InputError, match=f"Controllability.{next(iter(options))}"):
        Controllability(**options)


def test_float_labels_are_not_taken_for_probabilities_when_one_array_has_a_single_class():
    def model(batch):
        return 1.0 + (batch[:, 0] > 0)

    result = Evaluator().evaluate(-X, X, model=model, target=2)
    assert (result["validity"], "mean_conf_cf" in result) == (1, False)
    unflipped = Evaluator().evaluate(-X, -X, model=model, target=2)
    assert unflipped["validity"] == 0
    assert any("only ever 0 or 1" in note for note in unflipped.notes)


def test_a_target_that_numbers_a_column_is_noted():
    result = Evaluator("validity").evaluate(X, X_CF, model=lambda batch: THREE.predict_proba(batch), target=1)
    assert result["validity"] == 0.5
    assert "target is the number of a probability column" in result.notes[0]


class Halved(Confidence):
    def compute(self, X, X_cf, **kwargs):
        return {name: value / 2 for name, value in super().compute(X, X_cf, **kwargs).items()}


@pytest.mark.parametrize(
    "model",
    [
        DecisionTreeClassifier(random_state=0).fit([X[0], *X_CF], [0, 1, 1]),
        KNeighborsClassifier(1).fit([X[0], *X_CF], [0, 1, 1]),
        lambda batch: (batch[:, 0] < 1).astype(float),
    ],
)
def test_probabilities_of_only_0_and_1_leave_their_scores_undefined(model):
    result = Evaluator(["validity", Validity("soft"), "confidence", Halved(key="half")]).evaluate(X, X_CF, model=model)
    undefined = [score for score in result.scores if score.name not in ("validity", "_evaluator_time_s")]
    assert len(undefined) == 14
    assert all(np.isnan(score.value) and "only ever 0 or 1" in score.reason for score in undefined)
    assert "mean_conf_cf" not in Evaluator().evaluate(X, X_CF, model=model)
    with pytest.warns(CfcoreWarning, match="only ever 0 or 1"):
        assert (Validity("soft").compute(X, X_CF, model), Confidence().compute(X, X_CF, model)["mean_conf_cf"]) == (
            1,
            1,
        )


def test_training_series_can_show_that_probabilities_are_graded():
    def model(batch):
        return np.clip(1 - batch[:, 0], 0, 1)

    result = Evaluator("confidence").evaluate(X, X_CF, model=model, X_train=[[0.5, 0, 0]])
    assert (result["mean_conf_cf"], result.notes) == (1, [])
