import io
import re
import threading
import warnings

import numpy as np
import pytest

from cfcore import LOF, CfcoreWarning, Evaluator, InputError, OutlierDetector, Plausibility, PluginError
from tests.samples import first_is_positive, load, walks

pytestmark = pytest.mark.filterwarnings("ignore::cfcore.CfcoreWarning")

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


def two_classes(size, seed=0):
    """Waves around -3 and +3. The second class is noisier."""
    rng = np.random.default_rng(seed)
    levels, spreads = np.repeat([[-3, 3], [0.05, 0.2]], size, axis=1)[..., np.newaxis]
    return levels + np.sin(np.arange(40) / 3) + spreads * rng.normal(size=(2 * size, 40))


def test_per_class_judges_by_the_predicted_class_alone():
    train, X_cf = two_classes(20), two_classes(1, seed=1)[[0, 1, 1]]
    inputs = {"X_train": train, "y_train": np.repeat([0, 1], 20), "y_cf": [0, 0, 1]}
    result = Evaluator([Plausibility(), Plausibility(per_class=True, key="each")]).evaluate(X_cf, X_cf, **inputs)
    assert (result.cases["plausibility_dtw_lof"], result.cases["each"]) == ([1, 1, 1], [1, 0, 1])
    assert result.score("each", control="real").n == 40
    assert sum(note.startswith("each: for class") for note in result.notes) == 2


def test_per_class_counts_what_it_cannot_judge():
    X_cf, metric = two_classes(1, seed=1), Plausibility(per_class=True)
    result = Evaluator([metric]).evaluate(X_cf, X_cf, X_train=two_classes(20)[19:], model=first_is_positive)
    assert result.score("plausibility_dtw_lof").n == 1
    assert "class 0 has fewer than 2 distinct training series, so its 1 counterfactuals" in result.notes[0]


def test_one_class_that_cannot_be_tested_leaves_the_score_undefined():
    X_cf, metric = two_classes(1, seed=1), Plausibility(per_class=True)
    result = Evaluator([metric]).evaluate(X_cf, X_cf, X_train=two_classes(20)[15:], model=first_is_positive)
    assert np.isnan(result["plausibility_dtw_lof"])
    assert "for class 0, 5 distinct training series are too few" in result.score("plausibility_dtw_lof").reason


@pytest.fixture(scope="module")
def motions():
    data = load("BasicMotions")
    metrics = [Plausibility(key="chosen"), Plausibility(n_neighbors=20, key="twenty")]
    return Evaluator(metrics).evaluate(data["X"], data["X_cf"], X_train=data["X_train"], model=data["model"])


def test_a_detector_that_accepts_noise_gives_no_score(motions):
    assert motions.score("chosen").defined
    assert np.isnan([motions["twenty"], motions.score("twenty", subset="valid").value, *motions.cases["twenty"]]).all()
    assert re.search("100% of 40 held-out real series .*noise 100%.* Try ", motions.score("twenty").reason)
    with pytest.raises(AssertionError):
        motions.expect("twenty", min=0)
    motions.expect("chosen", min=0.5)  # The controls are not held to it.


def test_the_pass_rates_stand_beside_the_score(motions, tmp_path):
    kinds = ["real", "noise", "shuffled", "flat", "shrunk"]
    assert [motions.score("twenty", control=kind).value for kind in kinds] == [1] * 5
    assert re.search(r"chosen: .*\d+% of 40 held-out real .* corrupted .* chose \d+ neighbours", motions.notes[0])
    motions.report(printed := io.StringIO())
    rows = [line.split()[0] for line in printed.getvalue().splitlines()[3:10]]
    assert rows == ["chosen", "subset=valid", *(f"control={kind}" for kind in kinds)]
    page = motions.dashboard(tmp_path / "report.html", open=False).read_text()
    assert "chosen and its controls" in page
    assert "control=shrunk" in page


def test_a_bare_compute_warns_only_where_the_controls_fail():
    data = load("BasicMotions")
    inputs = data["X"], data["X_cf"], data["X_train"]
    with pytest.warns(CfcoreWarning, match="undefined: the detector failed its controls.*returns the raw share"):
        assert Plausibility(n_neighbors=20).compute(*inputs) == 0.95
    with warnings.catch_warnings(action="error"):
        Plausibility().compute(*inputs)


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
