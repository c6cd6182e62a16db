import threading

import numpy as np
import pytest

from cfcore import LOF, Evaluator, InputError, OutlierDetector, Plausibility, PluginError
from tests.samples import first_is_positive, walks

FITS = []


class Box(OutlierDetector):
    """Keeps its state in itself, as scikit-learn's estimators do."""

    def fit(self, X):
        FITS.append(len(X))
        self.low, self.high = X.min(axis=0), X.max(axis=0)
        return self

    def is_inlier(self, X):
        return ((self.low <= X) & (self.high >= X)).all(axis=(1, 2))


def test_fits_are_kept_by_content_until_cleared():
    FITS.clear()
    metric, train = Plausibility(Box()), np.array([[0.0], [2.0]])
    assert [metric.compute([[0]], [[1]], data) for data in (train, train.copy())] == [1, 1]
    assert len(FITS) == 1
    train += 5
    assert metric.compute([[0]], [[1]], train) == 0
    assert metric.compute([[0]], [[1]], train - 5) == 1
    assert len(FITS) == 2
    metric.clear_cache()
    metric.compute([[0]], [[1]], train)
    assert len(FITS) == 3


def test_per_class_judges_by_the_predicted_class_alone():
    inputs = {"X_train": [[-4], [-3], [3], [4]], "model": first_is_positive}
    metrics = [Plausibility(Box()), Plausibility(Box(), per_class=True, key="per_class")]
    result = Evaluator(metrics).evaluate([[0]] * 3, [[-3.5], [1], [3.5]], **inputs)
    assert (result.cases["plausibility_box"], result.cases["per_class"]) == ([1, 1, 1], [1, 0, 1])


def test_per_class_counts_what_it_cannot_judge():
    metric = Plausibility(Box(), per_class=True)
    result = Evaluator([metric]).evaluate([[0]] * 2, [[-1], [2]], X_train=[[1], [3]], model=first_is_positive)
    assert result.score("plausibility_box").n == 1
    assert "class 0 has fewer than 2 distinct training series, so its 1 counterfactuals" in result.notes[0]


def test_notes_a_fit_on_the_queries_and_the_detectors_own_notes():
    X = np.tile(walks(0, 4, 5), (2, 1))
    notes = " ".join(Evaluator("plausibility").evaluate(X, X).notes)
    assert "fitted on the 8 queries" in notes
    assert "4 of 8 training series are duplicates" in notes


def test_further_keywords_go_to_the_detector():
    expected = Plausibility(LOF(3))
    assert Plausibility("lof", n_neighbors=3) == Plausibility(method={"use": "lof"}, n_neighbors=3) == expected
    with pytest.raises(InputError, match="Did you mean 'n_neighbors'"):
        Plausibility(n_neighbours=3)
    with pytest.raises(InputError, match="give n_neighbors to the detector itself"):
        Plausibility(LOF(), n_neighbors=3)


def test_minus_one_for_an_outlier_is_not_read_as_true():
    class Signs(Box):
        def is_inlier(self, X):
            return np.where(super().is_inlier(X), 1, -1)

    with pytest.raises(PluginError, match="must return True or False"):
        Plausibility(Signs()).compute([[0]], [[9]], [[0], [1]])


def test_a_detector_that_was_changed_or_cannot_be_copied_is_fitted_again():
    class Limit(OutlierDetector):
        def fit(self, X):
            return self

        def is_inlier(self, X):
            return X[:, 0, 0] < self.limit

    detector = Limit()
    metric, scores = Plausibility(detector), []
    for state in ({"limit": 2}, {"limit": 0}, {"limit": 2, "lock": threading.Lock()}):
        vars(detector).update(state)
        scores.append(metric.compute([[0]], [[1]], [[0], [1]]))
    assert scores == [1, 0, 1]


@pytest.mark.parametrize("method", ["lof", "if", "mp_ocsvm", {"use": "mp_ocsvm", "window": "full"}])
def test_a_fitted_detector_refuses_other_channels(method):
    with pytest.raises(InputError, match="X has 1 channels, but must have 2"):
        Plausibility(method).method.fit(walks(0, 5, 2, 8)).is_inlier(walks(1, 5, 8))
