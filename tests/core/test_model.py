import functools
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

from cfcore import Model, ModelError
from cfcore.labels import as_labels, label_meaning
from tests.samples import walks

X = np.zeros((2, 3))
ROWS = [[0.25, 0.75], [0.9, 0.1]]
TEXTS, TONES = ["good day", "bad day", "good good", "bad"], ["up", "down", "up", "down"]


def giving(output):
    return Model(lambda batch: output)


@pytest.mark.parametrize(
    "output", [ROWS, np.array(ROWS), pd.DataFrame(ROWS), [tuple(row) for row in ROWS], [0.75, 0.1], [[0.75], [0.1]]]
)
@pytest.mark.parametrize("wrap", [lambda f: f, lambda f: SimpleNamespace(predict=f)])
def test_probabilities_are_read_in_any_form(output, wrap):
    predictions = Model(wrap(lambda batch: output)).predictions(X)
    assert predictions.labels.tolist() == [1, 0]
    assert_allclose(predictions.probabilities, ROWS)


@pytest.mark.parametrize("labels", [[1, 0], [True, False], ["a", "b"], [1, "1"], [-1.0, 2.0], [(1, "a"), (2, "b")]])
def test_labels_may_be_any_hashable(labels):
    predictions = giving(labels).predictions(X)
    assert predictions.labels.tolist() == labels
    assert not predictions.has_probabilities


def test_probabilities_are_never_rescaled():
    assert giving([[0.33, 0.33, 0.33]] * 2).predict_proba(X).tolist() == [[0.33] * 3] * 2


def test_labels_come_from_predict_even_where_the_likeliest_class_is_another():
    model = SimpleNamespace(classes_=[0.7, 0.2], predict=lambda X: [0.7, 0.2], predict_proba=lambda X: ROWS)
    predictions = Model(model).predictions(X)
    assert predictions.labels.tolist() == [0.7, 0.2]
    assert predictions.columns(as_labels([0.2, 0.7])).tolist() == [1, 0]


def test_columns_are_not_guessed_for_labels_that_do_not_number_them():
    model = SimpleNamespace(predict=lambda X: [1, 1], predict_proba=lambda X: [[0.9, 0.1]] * 2)
    with pytest.raises(ModelError, match="in its classes_ attribute"):
        Model(model).predictions(X).columns(as_labels([1]))


def test_a_scikit_learn_pipeline_and_its_bound_method_give_its_classes():
    pipeline = make_pipeline(CountVectorizer(), LogisticRegression()).fit(TEXTS, TONES)
    for model in (pipeline, pipeline.predict_proba):
        assert Model(model, batch_size=3).predict(TEXTS).tolist() == TONES
        assert_allclose(Model(model).predict_proba(TEXTS), pipeline.predict_proba(TEXTS))


def test_an_estimator_without_probabilities_says_so():
    model = Model(make_pipeline(CountVectorizer(), LinearSVC(random_state=0)).fit(TEXTS, [1.0, 0.0, 1.0, 0.0]))
    assert model.predict(TEXTS).tolist() == [1, 0, 1, 0]
    with pytest.raises(ModelError, match="gives 'margins' outputs. It needs predict_proba"):
        model.predict_proba(TEXTS)


def test_a_tslearn_estimator():
    from tslearn.neighbors import KNeighborsTimeSeriesClassifier

    series = walks(0, 4, 5, 1)
    estimator = KNeighborsTimeSeriesClassifier(1, metric="euclidean").fit(series, TONES)
    assert Model(estimator).predict(series).tolist() == TONES


STEPS, SIDES = np.arange(24.0).reshape(8, 3), np.repeat([0.0, 1.0], 4)


def regressor_of(library):
    if library == "sktime":
        from sktime.regression.dummy import DummyRegressor

        return DummyRegressor()
    if library == "tslearn":
        from tslearn.neighbors import KNeighborsTimeSeriesRegressor

        return KNeighborsTimeSeriesRegressor(1, metric="euclidean")
    return DecisionTreeRegressor(random_state=0)


@pytest.mark.parametrize("library", ["sklearn", "sktime", "tslearn"])
@pytest.mark.parametrize(
    "hold", [lambda model: model, make_pipeline, lambda model: make_pipeline(make_pipeline(model))]
)
def test_a_regressor_is_refused_though_its_numbers_look_like_labels_or_probabilities(library, hold):
    fitted = hold(regressor_of(library).fit(STEPS, SIDES))
    for model in (fitted, fitted.predict, functools.partial(fitted.predict), FrozenEstimator(fitted)):
        with pytest.raises(ModelError, match=r"is a regressor .* regressor.predict\(X\) >= threshold"):
            Model(model)


def test_a_regressor_is_refused_in_a_search_and_by_the_former_attribute():
    search = GridSearchCV(make_pipeline(DecisionTreeRegressor()), {}, cv=2).fit(STEPS, SIDES)
    for model in (search, SimpleNamespace(_estimator_type="regressor", predict=np.ravel)):
        with pytest.raises(ModelError, match="is a regressor"):
            Model(model)


def test_a_regressor_behind_a_threshold_is_a_classifier():
    class Decision(BaseEstimator):
        best_estimator_ = DecisionTreeRegressor().fit(STEPS, SIDES)

        def predict(self, X):
            return self.best_estimator_.predict(X) >= 0.3

    for model in (Decision(), lambda X: Decision.best_estimator_.predict(X) >= 0.3):
        assert Model(model).predict(STEPS).tolist() == [False] * 4 + [True] * 4


@pytest.mark.parametrize("estimator", [KMeans(3, random_state=0), IsolationForest(n_estimators=5, random_state=0)])
def test_clusters_and_outlier_flags_are_labels(estimator):
    assert Model(estimator.fit(STEPS)).predict(STEPS).tolist() == estimator.predict(STEPS).tolist()


def test_a_function_does_not_import_scikit_learn(python):
    python("-c", "import sys, cfcore; cfcore.Model(lambda X: X).predict([0.2]); assert 'sklearn' not in sys.modules")


@pytest.mark.parametrize("batch_size", [1, 2])
@pytest.mark.parametrize(
    ("numbers", "classes"),
    [
        ([3.0, 0.4], None),
        (np.array([3, 0.4], dtype=object), None),
        ([Decimal(3), Decimal("0.4")], None),
        ([1.0, 1.4], [0, 1]),
        ([1.0, 0.4], [0, 1, 2]),
    ],
)
def test_a_function_whose_numbers_are_neither_labels_nor_probabilities_is_refused(numbers, classes, batch_size):
    model = SimpleNamespace(classes_=classes, predict=np.asarray(numbers).__getitem__)
    with pytest.raises(ModelError, match=r"regressor's numbers with a threshold|3 classes but gave 2"):
        Model(model, batch_size=batch_size).predict([0, 1])


def test_whole_numbers_in_one_call_and_fractions_in_the_next_are_refused():
    model = Model(np.array)
    model.predict([3.0, 2.0])
    with pytest.raises(ModelError, match="labels at first"):
        model.predict([0.4])


def test_an_instancelib_classifier():
    import instancelib

    environment = instancelib.TextEnvironment.from_data(["up", "down"], range(4), TEXTS, [[t] for t in TONES], None)
    pipeline = make_pipeline(CountVectorizer(), LogisticRegression())
    classifier = instancelib.SkLearnDataClassifier.build(pipeline, environment)
    classifier.fit_provider(environment.dataset, environment.labels)
    predictions = Model(classifier).predictions(TEXTS)
    assert predictions.labels.tolist() == TONES
    assert_array_equal(predictions.columns(predictions.labels), predictions.probabilities.argmax(axis=1))


def test_batches_are_copies_never_empty_and_sent_once():
    sizes, buffer = [], np.empty(2)

    def model(batch):
        sizes.append(len(batch))
        buffer[: len(batch)] = batch
        batch[:] = 0
        return buffer[: len(batch)]

    inputs = np.array([0.1, 0.2, 0.7, 0.8, 0.9])
    predictions = Model(model, batch_size=2).predictions(inputs)
    assert predictions.labels.tolist() == [0, 0, 1, 1, 1]
    assert_array_equal(predictions.probabilities[:, 1], inputs)
    assert len(Model(model).predict([])) == 0
    assert sizes == [2, 2, 1]


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ([0.5, np.nan], r"\[nan\] for row 1. A probability cannot be NaN"),
        ([[0.5, 0.5], [np.inf, 0]], "for row 1. A probability cannot be NaN or infinite"),
        ([2.3, -1.2], "outside 0 to 1. Logits"),
        ([[2.0, -1.0], [0.5, 0.5]], "outside 0 to 1. Logits"),
        ([[0.9, 0.9], [0.5, 0.5]], "doesn't sum to 1"),
        ([1, 0, 1], r"given 2 rows but returned a list of shape \(3,\)"),
        (None, "given 2 rows but returned a NoneType"),
        (np.zeros((2, 2, 2)), r"shape \(2, 2, 2\)"),
        ([[1], [0.5, 0.5]], "not an array"),
        (["a", None], "None as the label of row 1"),
        ([{"label": 1}] * 2, "a dict for row 0"),
    ],
)
def test_what_is_neither_labels_nor_probabilities_is_refused(output, message):
    with pytest.raises(ModelError, match=message):
        giving(output).predict(X)


def test_the_count_of_columns_must_match_the_classes():
    with pytest.raises(ModelError, match="3 classes but gave 2"):
        Model(SimpleNamespace(classes_="abc", predict=lambda X: ROWS)).predict(X)


def test_a_models_own_exception_surfaces_as_the_cause():
    with pytest.raises(ModelError, match="The model raised NotFittedError") as raised:
        Model(LogisticRegression()).predict(X)
    assert type(raised.value.__cause__).__name__ == "NotFittedError"


@pytest.mark.parametrize(("model", "message"), [("model.pkl", "it is a str"), (LogisticRegression, "fitted instance")])
def test_what_is_not_a_model_is_refused(model, message):
    with pytest.raises(ModelError, match=message):
        Model(model)


def test_a_probability_from_predict_is_no_label_beside_predict_proba():
    model = SimpleNamespace(predict=lambda X: [[0.75], [0.1]], predict_proba=lambda X: ROWS)
    assert Model(model).predict(X).tolist() == [1, 0]
    assert giving(np.array([np.float32(0.75), np.float32(0.1)], dtype=object)).predict(X).tolist() == [1, 0]


def test_a_label_outside_the_classes_is_refused():
    with pytest.raises(ModelError, match="label 0 for row 1, which is not in its classes_"):
        Model(SimpleNamespace(classes_=[1, 2], predict=lambda X: [1, 0])).predict(X)


def test_a_saturated_probability_is_read_as_the_models_other_answers_were():
    model = Model(SimpleNamespace(classes_=[1, 2], predict=np.array))
    with pytest.raises(ModelError, match="could be a label or the probability"):
        model.predict([1.0])
    assert [model.predict(inputs).tolist() for inputs in ([0.2, 1.0], [1.0])] == [[1, 2], [2]]
    with pytest.raises(ModelError, match="probabilities at first, and then what look like labels"):
        model.predict([2.0])
    assert Model(SimpleNamespace(classes_=[1.0, 2.0], predict=np.array)).predict([1.0]).tolist() == [1]


def test_a_predict_proba_that_is_not_really_there_means_labels_only():
    inner = LinearSVC()
    wrapper = SimpleNamespace(predict=lambda X: [0, 1], predict_proba=lambda X: inner.predict_proba(X))
    assert not Model(wrapper).predictions(X).has_probabilities


def test_a_model_that_is_wrapped_again_keeps_its_settings():
    inner = Model(lambda batch: [f"{len(batch)} {batch.dtype}"] * len(batch), batch_size=1, present=np.float32)
    assert Model(inner).predict(X).tolist() == ["1 float32"] * 2


def test_probabilities_alone_cost_no_call_to_predict():
    model = SimpleNamespace(predict=lambda X: pytest.fail("predict was called"), predict_proba=lambda X: ROWS)
    assert Model(model).predict_proba(X).tolist() == ROWS


@pytest.mark.parametrize(("one", "other", "alike"), [(True, "1.0", True), ("false", 0, True), ("v1.0", "v1", False)])
def test_spellings_of_one_label_mean_the_same(one, other, alike):
    assert (label_meaning(one) == label_meaning(other)) is alike
