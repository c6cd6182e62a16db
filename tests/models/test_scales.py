"""Results say which label and which units their numbers are of, and are never compared across units."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier

from cfcore import (
    CounterfactualBiasDetector,
    Evaluator,
    InputError,
    Model,
    Result,
    Validity,
    add_text,
    compare,
    diff_results,
    invariance,
    mean_score,
    to_upper,
)

TEXTS = [f"He is {age} years old." for age in range(20, 40)]


def two_labels(texts):
    return [[0.9 if text.startswith("He") else 0.7, 0.2] for text in texts]


def audit(model, **options):
    return CounterfactualBiasDetector().process(TEXTS, model, concepts_to_consider=["gender"], **options)


@pytest.mark.parametrize("label", [None, 0])
def test_a_label_that_the_model_picks_may_be_named_again(label):
    model = Model(two_labels, output="multi_label", target_class=0)
    result = mean_score(TEXTS, model, label)
    assert result["mean_score"] == pytest.approx(0.9)
    assert "P(0)" in result.summary[0]
    assert audit(model, target_class=label).score("group_effect", concept="gender", group="male").value > 0


def test_a_picked_label_is_audited_at_a_threshold_as_the_whole_model_is():
    picked = audit(Model(two_labels, output="multi_label", target_class=0), threshold=0.8, labels=[1] * 20)
    whole = audit(Model(two_labels, output="multi_label"), target_class=0, threshold=0.8, labels=[1] * 20)
    assert picked["accuracy"] == whole["accuracy"] == 1
    assert picked.cases["flipped"] == whole.cases["flipped"] == [True] * 40


def test_another_label_or_threshold_than_the_models_own_is_refused():
    model = Model(two_labels, output="multi_label", target_class=0, threshold=0.4)
    with pytest.raises(InputError, match="selected_label is 1, but the model's own target_class is 0"):
        mean_score(TEXTS, model, 1)
    with pytest.raises(InputError, match="target_class is 1, but"):
        invariance(TEXTS, model, to_upper(), target_class=1)
    with pytest.raises(InputError, match="threshold is 0.8, but the model's own is 0.4"):
        audit(model, threshold=0.8)


def test_a_text_that_gains_its_first_label_is_described_so():
    model = Model(lambda texts: [[0.9 if "!" in text else 0.1, 0.1] for text in texts], output="multi_label")
    [finding] = invariance(TEXTS, model, add_text(suffix="!")).findings
    assert finding.message.startswith("A text with no label gains one in 20 variants.")


def test_a_diff_fails_where_the_units_changed(tmp_path):
    def model(texts):
        return [row[0] for row in two_labels(texts)]

    old, new = audit(model), Result.load(audit(Model(model, output="margins")).save(tmp_path / "new.json"))
    assert {score.name for score in new.scores if score.scale == "margins"} == {
        *("group_gap", "group_effect", "group_instability", "counterfactual_score", "ctf_gap")
    }
    changes = diff_results(old, new, scores="ctf_gap")
    assert not changes.passed
    assert not changes.scores[0].defined
    assert "was in probabilities, and is now in margins" in changes.verdicts[0].message
    assert diff_results(new, new).passed


X = np.random.default_rng(0).normal(size=(20, 6))
Y = (X[:, 0] > 0).astype(int)


def test_a_comparison_takes_no_mean_of_margins_and_probabilities():
    def overall(*models):
        sets = {
            f"set{at}": {"X": X, "X_train": X, "y_train": Y, "model": model.fit(X, Y), "counterfactuals": {"flip": -X}}
            for at, model in enumerate(models)
        }
        scores = compare(sets, metrics=[Validity("soft")]).scores
        return next(each for each in scores if each.name == "validity_soft" and each.group == {"method": "flip"})

    assert overall(RidgeClassifier(), RidgeClassifier(5)).scale == "margins"
    assert overall(RidgeClassifier(), LogisticRegression()).reason == "the models give it in different units"


def test_soft_validity_asks_for_one_label_of_a_multi_label_model():
    model = Model(lambda rows: (rows[:, :2] > 0) * 0.9, output="multi_label")
    with pytest.raises(InputError, match="target_class"):
        Evaluator([Validity("soft")]).evaluate(X, -X, model=model)
