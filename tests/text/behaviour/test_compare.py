import math

import numpy as np
import pytest
from scipy.stats import beta
from sklearn.metrics import accuracy_score, precision_recall_fscore_support

from cfcore import (
    InputError,
    ModelError,
    OneToManyPerturbation,
    OneToOnePerturbation,
    add_typos,
    compare_accuracy,
    compare_f1,
    compare_metric,
    compare_precision,
    compare_recall,
    to_lower,
    to_upper,
)
from cfcore_text.demo.classifier import model as sentiment

FOUR = ["good", "fine", "bad", "poor"], ["p", "p", "n", "n"]


def lower_case_only(texts):
    return ["p" if {"good", "fine"} & set(text.split()) else "n" for text in texts]


def test_the_perturbed_texts_reach_the_model():
    result = compare_accuracy(FOUR, lower_case_only, to_upper)
    assert dict(result) == {"accuracy_original": 1, "accuracy_perturbed": 0.5, "accuracy_delta": -0.5}
    assert result.cases["flipped"] == [True, True, False, False]
    assert result.findings[0].examples == ["[good -> GOOD]", "[fine -> FINE]"]


def test_precision_and_recall_are_not_swapped_and_no_denominator_is_undefined():
    precision, recall = (
        check(FOUR, lambda texts: ["p"] * len(texts), to_upper) for check in (compare_precision, compare_recall)
    )
    assert precision.score("precision_original", label="p").value == 0.5
    assert recall.score("recall_original", label="p").value == 1
    undefined = precision.score("precision_perturbed", label="n")
    assert (math.isnan(undefined.value), undefined.n, undefined.reason) == (True, 0, "the label is never predicted")
    assert precision["precision_original"] == 0.25
    assert any("takes 0 for it" in note for note in precision.notes)


@pytest.mark.parametrize("seed", range(12))
def test_every_metric_equals_scikit_learns_with_variants_sharing_their_texts_weight(seed):
    rng = np.random.default_rng(seed)
    texts = [str(number) for number in rng.integers(20, size=25)]
    variants = {text: [f"{text}.{at}" for at in range(rng.integers(4))] for text in texts}
    truth = rng.integers(3, size=25).tolist()
    answers = {text: int(rng.integers(3)) for text in texts}
    answers |= {text: int(rng.integers(4)) for each in variants.values() for text in each}
    result = compare_metric(
        (texts, truth), lambda batch: [answers[text] for text in batch], OneToManyPerturbation(variants.get), shrink=0
    )
    after = [
        (label, answers[variant], 1 / max(1, len(variants[text])))
        for text, label in zip(texts, truth, strict=True)
        for variant in variants[text] or [text]
    ]
    sides = {"original": (truth, [answers[text] for text in texts], None), "perturbed": zip(*after, strict=True)}
    for side, (true, predicted, weights) in sides.items():
        assert result[f"accuracy_{side}"] == pytest.approx(accuracy_score(true, predicted, sample_weight=weights))
        options = {"y_true": true, "y_pred": predicted, "sample_weight": weights}
        macros = precision_recall_fscore_support(**options, average="macro", zero_division=0)
        each = precision_recall_fscore_support(**options, labels=[0, 1, 2], average=None, zero_division=np.nan)
        for metric, macro, values in zip(("precision", "recall", "f1"), macros, each, strict=False):
            assert result[f"{metric}_{side}"] == pytest.approx(macro)
            ours = [result.score(f"{metric}_{side}", label=label).value for label in range(3)]
            assert ours == pytest.approx(values, nan_ok=True)
    assert result["f1_delta"] == pytest.approx(result["f1_perturbed"] - result["f1_original"])


def test_a_text_that_is_left_alone_counts_on_both_sides():
    result = compare_accuracy((["good", "BAD", "1", "2"], ["p", "n", "n", "p"]), lower_case_only, to_upper)
    assert (result["accuracy_original"], result["accuracy_perturbed"], result.score("accuracy_delta").n) == (
        0.75,
        0.5,
        4,
    )
    assert "Texts: 4 tried, 1 changed, 3 left alone, which count on both sides. Variants: 1." in result.notes


def test_a_perturbation_that_changes_nothing_is_no_evidence():
    result = compare_f1(FOUR, lower_case_only, to_lower)
    assert result["f1_original"] == 1
    assert np.isnan([result["f1_perturbed"], result["f1_delta"]]).all()
    assert [score.defined for score in result.scores[:3]] == [True, False, False]


def half_right(count):
    return [f"good {at}" for at in range(count)], ["p", "n"] * (count // 2)


def test_the_interval_is_paired_and_a_share_gets_jeffreys():
    result = compare_accuracy(half_right(200), lower_case_only, OneToOnePerturbation.from_string(suffix="x"))
    assert result.score("accuracy_original").interval == pytest.approx(
        beta.ppf([0.025, 0.975], 100.5, 100.5), abs=0.005
    )
    low, high = result.score("accuracy_delta").interval
    assert -0.015 < low < -0.005 < 0.005 < high < 0.015


def test_repeating_the_texts_adds_no_certainty():
    texts, labels = half_right(20)
    once, often = (compare_accuracy((texts * k, labels * k), lower_case_only, to_upper) for k in (1, 50))
    assert often.score("accuracy_delta").interval == pytest.approx(once.score("accuracy_delta").interval)


def test_unlabelled_texts_are_skipped_and_labels_match_across_spellings():
    result = compare_accuracy(
        (["a", "b", "C"], ["1", None, "0.0"]), lambda texts: [int(t.islower()) for t in texts], to_upper
    )
    assert (result["accuracy_original"], result["accuracy_perturbed"], result.cases["index"]) == (1, 0.5, [0, 2])
    assert "Texts skipped, as they have no label: 1." in result.notes


def test_the_batch_size_changes_nothing():
    data = [f"The nurse was {word} on day {day}." for word in ("helpful", "rude") for day in range(9)]
    labels = ["positive"] * 9 + ["negative"] * 9
    small, large = (compare_metric((data, labels), sentiment, add_typos(3), batch_size=size) for size in (2, 999))
    assert (small.scores, small.cases) == (large.scores, large.cases)
    assert any(small.cases["flipped"])


@pytest.mark.parametrize(
    ("data", "model", "message"),
    [
        (FOUR[0], lower_case_only, "no labels"),
        ((FOUR[0], ["p"]), lower_case_only, "4 texts but 1 labels"),
        (([], []), lower_case_only, "empty"),
        ((["a", None], ["p", "n"]), lower_case_only, r"texts\[1\] is None"),
        ((FOUR[0], [1, 1, 0, 0]), lower_case_only, "numeric labels .* text labels"),
        ((FOUR[0], ["yes", "yes", "no", "no"]), lower_case_only, "different names"),
        ((FOUR[0], ["P", "P", "n", "n"]), lower_case_only, "'p' is predicted, but the true label is spelt 'P'"),
        ((FOUR[0], ["P", "p", "n", "n"]), lower_case_only, "the true label 'P'"),
        ((FOUR[0], [1, 1, -1, -1]), lambda texts: [int(text < "g") for text in texts], "never true: 0"),
        (FOUR, sentiment, "Choices: negative, positive"),
        ((FOUR[0], [1, 1, 2, 2]), lambda texts: [0.3] * len(texts), "no class 2, .* Choices: 0, 1"),
    ],
)
def test_data_that_would_give_a_wrong_number_is_refused(data, model, message):
    with pytest.raises(InputError, match=message):
        compare_accuracy(data, model, to_upper)


def test_a_wrong_answer_quotes_its_text():
    with pytest.raises(ModelError, match="the text 'BAD'"):
        compare_accuracy(
            (FOUR[0], [1, 1, 0, 0]), lambda texts: [np.nan if t == "BAD" else 0.3 for t in texts], to_upper
        )


@pytest.mark.parametrize(
    ("truth", "answers"), [(["True", "FALSE"], [1, 0]), ([1, -1], [1.0, -1.0]), (["2", "3"], [2.0, 3.0])]
)
def test_booleans_from_a_file_and_whole_floats_are_labels(truth, answers):
    result = compare_accuracy((["a", "b"], truth), lambda texts: [answers[text != "a"] for text in texts], to_upper)
    assert (result["accuracy_original"], result["accuracy_perturbed"]) == (1, 0.5)


def test_among_many_labels_a_doubtful_name_and_scarce_texts_are_noted():
    result = compare_f1(
        (list("abc"), list("abc")), lambda texts: [text.lower().replace("c", "d") for text in texts], to_upper
    )
    assert any("Never predicted: 'c'. Predicted, but never true: 'd'" in note for note in result.notes)
    assert any("under 10 texts" in note for note in result.notes)
