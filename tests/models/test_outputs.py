"""Logits, margins, scores and multi-label outputs, as `Model` reads them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from sklearn.ensemble import IsolationForest, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from cfcore import Context, InputError, Model, ModelError
from cfcore.toolkit import InconsistentModelError, check_scope

X = np.random.default_rng(0).normal(size=(60, 4))
TWO, THREE = np.where(X[:, 0] > 0, "up", "down"), X[:, :3].argmax(axis=1)
SEVERAL = (X[:, :3] > 0).astype(int)


def echo(rows):
    return rows


@given(arrays(float, (5, 3), elements=st.floats(-2000, 2000)))
def test_logits_become_the_softmax(logits):
    model = Model(echo, output="logits", classes=["a", "b", "c"], batch_size=2)
    assert_allclose(model.predict_proba(logits), softmax(logits, axis=1), atol=1e-12)


def test_a_single_logit_is_that_of_the_second_class():
    model = Model(echo, output="logits", classes=["no", "yes"])
    assert_allclose(model.predict_proba(np.array([-2, 0, 1.0]))[:, 1], expit([-2, 0, 1]))
    assert model.predict(np.array([-2, 0, 1.0])).tolist() == ["no", "no", "yes"]


def test_declared_logits_are_logits_even_if_they_look_like_labels_or_probabilities():
    assert_allclose(Model(echo, output="logits").predict_proba(np.array([[0, 1]]))[0], softmax([0, 1]))
    assert_allclose(Model(echo, output="logits").predict_proba(np.array([1, 0]))[:, 1], expit([1, 0]))


def test_log_probabilities_may_hold_minus_infinity():
    assert Model(echo, output="logits").predict_proba(np.array([[0, -np.inf]])).tolist() == [[1, 0]]


@pytest.mark.parametrize("labels", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize("estimator", [RidgeClassifier, LinearSVC, SVC])
@pytest.mark.parametrize("method", [None, "decision_function"])
def test_a_decision_function_gives_margins(estimator, labels, method):
    fitted = make_pipeline(StandardScaler(), estimator()).fit(X, labels)
    model, margins = Model(getattr(fitted, method) if method else fitted), fitted.decision_function(X)
    assert model.scale == "margins"
    assert not model.predictions(X).has_probabilities
    assert_allclose(model.scores(X), np.column_stack([-margins, margins]) if margins.ndim == 1 else margins)
    assert model.predict(X).tolist() == fitted.predict(X).tolist()


def test_an_object_with_nothing_but_a_decision_function_is_a_model():
    class Margins:
        classes_ = ("low", "high")

        def decision_function(self, X):
            return X[:, 0]

    assert Model(Margins()).predict(np.array([[-1.0], [2.0]])).tolist() == ["low", "high"]


def test_probabilities_go_before_margins_and_a_bound_predict_gives_labels():
    assert Model(LogisticRegression().fit(X, TWO)).scale == "probabilities"
    assert Model(LinearSVC().fit(X, TWO).predict).scale == "probabilities"
    assert Model(IsolationForest(n_estimators=3, random_state=0).fit(X)).scale == "probabilities"


def test_margins_of_pairs_of_classes_are_never_read_as_those_of_classes():
    fitted = make_pipeline(SVC(decision_function_shape="ovo")).fit(X, THREE)
    assert Model(fitted).scale == "probabilities"
    with pytest.raises(ModelError, match="pairs of classes"):
        Model(fitted.decision_function)
    with pytest.raises(ModelError, match="a column a class"):
        Model(fitted, output="margins")


def test_a_regressor_is_a_score_and_has_labels_only_with_a_threshold():
    fitted = LinearRegression().fit(X, 600 + 50 * X[:, 0])
    model = Model(fitted, output="score", classes=["deny", "approve"])
    assert_allclose(model.scores(X)[:, 1], fitted.predict(X))
    with pytest.raises(ModelError, match="without a threshold"):
        model.predict(X)
    assert Model(model, threshold=600).predict(X).tolist() == np.where(X[:, 0] >= 0, "approve", "deny").tolist()


def test_a_score_equal_to_the_threshold_gets_the_second_class_though_it_is_a_whole_number():
    assert Model(echo, output="score", threshold=0).predict(np.array([-1, 0, 1])).tolist() == [0, 1, 1]


def test_a_classifiers_labels_are_never_taken_for_scores_or_logits():
    forest = RandomForestClassifier(3, random_state=0).fit(X, X[:, 0] > 0)
    for output in ("score", "logits", "margins"):
        with pytest.raises(ModelError, match="needs a decision_function"):
            Model(forest, output=output)


def test_a_multi_label_model_gives_tuples_of_labels():
    p = np.array([[0.9, 0.5, 0.6], [0.1, 0.2, 0.3]])
    model = Model(echo, output="multi_label", classes=["rude", "threat", "spam"])
    assert model.scores(p).tolist() == p.tolist()
    assert model.predict(p).tolist() == [("rude", "spam"), ()]
    assert Model(model, threshold=0.3).predict(p).tolist() == [("rude", "threat", "spam"), ("spam",)]
    assert not model.predictions(p).has_probabilities
    assert_allclose(Model(echo, output="multi_label_logits").scores(X), expit(X))


def test_target_class_makes_a_binary_model_of_one_label():
    p = np.array([[0.9, 0.4], [0.1, 0.2]])
    model = Model(echo, output="multi_label", classes=["rude", "spam"], target_class="spam", threshold=0.3)
    assert_allclose(model.predict_proba(p), [[0.6, 0.4], [0.8, 0.2]])
    assert model.predict(p).tolist() == [1, 0]
    assert "only 'spam' is tested" in model.notes[0]
    assert "threshold 0.3" in model.notes[1]


def test_picking_a_label_leaves_the_model_that_it_was_picked_from_alone():
    whole = Model(echo, output="multi_label", classes=["rude", "spam"])
    Model(whole, target_class="spam")
    assert (whole.scale, whole.notes) == ("multi_label", [])


def test_scikit_learns_multi_label_estimators_need_no_declaration():
    one_each = OneVsRestClassifier(LogisticRegression()).fit(X, SEVERAL)
    assert_allclose(Model(one_each, classes=[*"abc"]).scores(X), one_each.predict_proba(X))
    forest = RandomForestClassifier(5, random_state=0).fit(X, SEVERAL)
    expected = np.column_stack([each[:, 1] for each in forest.predict_proba(X)])
    assert_allclose(Model(make_pipeline(forest)).scores(X), expected)
    assert Model(forest).predict(X).tolist() == [tuple(np.flatnonzero(row)) for row in forest.predict(X)]


@pytest.mark.parametrize(
    ("declared", "answers", "message"),
    [
        ({"output": "score"}, [1, 2, np.nan], "nan for row 2"),
        ({"output": "score"}, [1, 2, np.inf], "inf for row 2"),
        ({"output": "score"}, [[1, 2]] * 3, "one number for each input"),
        ({"output": "score"}, ["a", "b", "c"], "'a' where numbers were due"),
        ({"output": "score"}, ["1", "0", "1"], "'1' where numbers were due"),
        ({"output": "logits"}, [[0, 1], [0, 1], [0, np.inf]], "row 2. A logit must be finite"),
        ({"output": "logits", "classes": [*"abc"]}, [[0, 1]] * 3, "3 classes, but its outputs are of 2"),
        ({"output": "multi_label"}, [[0, 1], [0, 1], [0, 3]], "3 for row 2.*multi_label_logits"),
        ({"output": "multi_label", "target_class": 2}, [[0, 1]] * 3, "labels are 0 to 1"),
        ({"output": "probabilities"}, [[0.5, 0.9]] * 3, "doesn't sum to 1"),
    ],
)
def test_a_faulty_answer_is_refused_with_its_row(declared, answers, message):
    with pytest.raises(ModelError, match=message):
        Model(echo, batch_size=2, **declared).scores(np.array(answers))


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ({"output": "logit"}, "Did you mean 'logits'"),
        ({"output": "logits", "classes": "ab"}, "must list the label"),
        ({"output": "logits", "classes": {"a", "b"}}, "must list the label"),
        ({"output": "logits", "classes": ["a", "a"]}, "distinct"),
        ({"output": "score", "classes": [*"abc"]}, "two classes"),
        ({"output": "score", "threshold": np.nan}, "threshold"),
        ({"output": "multi_label", "threshold": 3}, "between 0 and 1"),
        ({"output": "multi_label", "classes": ["spam"], "target_class": "sapm"}, "Did you mean 'spam'"),
        ({"threshold": 0.3}, "threshold goes with"),
        ({"target_class": 1}, "multi-label"),
    ],
)
def test_a_faulty_declaration_is_refused_at_once(declared, message):
    with pytest.raises(InputError, match=message):
        Model(echo, **declared)


def test_classes_name_a_functions_columns_but_never_reorder_an_estimators():
    assert Model(echo, classes=["ham", "spam"]).predict(np.array([0.2, 0.9])).tolist() == ["ham", "spam"]
    with pytest.raises(InputError, match="the model's own are"):
        Model(LogisticRegression().fit(X, TWO), classes=["up", "down"])


@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
def test_the_probe_tells_noise_from_rounding_in_any_unit(size):
    rng = np.random.default_rng(0)

    def noisy(share):
        return Model(lambda X: size * (600 + 50 * X[:, 0]) * rng.normal(1, share, len(X)), output="score")

    with check_scope():
        assert len(noisy(1e-7).scores(X)) == len(X)
        with pytest.raises(InconsistentModelError, match="random"):
            noisy(0.01).scores(X)


def test_a_declared_model_can_be_sent_to_a_worker():
    model = pickle.loads(pickle.dumps(Model(np.abs, output="score", threshold=2)))
    assert model.predict(np.array([-3, 1])).tolist() == [1, 0]


def test_a_configs_table_declares_the_outputs():
    context = Context()
    model = context.model({"use": "numpy:abs", "output": "score", "threshold": 2})
    assert model.predict(np.array([-3, 1])).tolist() == [1, 0]
    assert list(context.models) == ["numpy:abs"]
    with pytest.raises(InputError, match="outpt: no such parameter. Did you mean 'output'"):
        context.model({"use": "numpy:abs", "outpt": "score"})
    with pytest.raises(InputError, match="'use' must name the model"):
        context.model({"output": "score"})


@pytest.mark.parametrize("declared", [{}, {"output": "multi_label"}, {"output": "logits"}])
def test_a_frame_is_read_by_the_names_of_its_columns(declared):
    values = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]])
    named = Model(lambda rows: pd.DataFrame(rows[:, ::-1], columns=[*"cba"]), classes=[*"abc"], **declared)
    assert_allclose(named.scores(values), Model(echo, classes=[*"abc"], **declared).scores(values))


def test_a_frame_that_has_a_class_in_another_column_is_refused():
    with pytest.raises(ModelError, match="returned the columns"):
        Model(lambda rows: pd.DataFrame(rows, columns=[*"bx"]), classes=[*"ab"]).predict(np.array([[0.2, 0.8]]))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_perceptron_that_was_fitted_on_several_labels_is_multi_label():
    fitted = MLPClassifier((4,), max_iter=5, random_state=0).fit(X, SEVERAL)
    assert Model(fitted).scale == "multi_label"
    assert_allclose(Model(fitted).scores(X), fitted.predict_proba(X))


@pytest.mark.parametrize("estimator", [RidgeClassifier(), OneVsRestClassifier(LinearSVC())])
def test_a_multi_label_estimator_without_probabilities_says_that_it_gives_labels(estimator):
    model = Model(estimator.fit(X, SEVERAL))
    assert_allclose(model.scores(X), estimator.predict(X))
    assert "multi_label_logits" in model.notes[0]
    logits = Model(estimator, output="multi_label_logits")
    assert_allclose(logits.scores(X), expit(estimator.decision_function(X)))
    assert not logits.notes


def test_the_origin_says_which_label_and_threshold_were_tested():
    assert Model(echo, output="multi_label", target_class=2, threshold=0.3).origin[1] == "target_class=2, threshold=0.3"
