"""A language model's answers that fit none of its choices are counted, and never guessed."""

import math
import zlib

import numpy as np
import pytest

from cfcore import (
    NO_CHOICE,
    CounterfactualBiasDetector,
    Model,
    ModelError,
    Result,
    compare_accuracy,
    directional,
    input_space_robustness,
    invariance,
    mean_score,
    run_check,
)
from tests.text.generation.writers import prompts

TEXTS = prompts(24)


def chooser(unfit, p=lambda text: 0.8):
    def predict(texts):
        return [[math.nan] * 2 if unfit(text) else [1 - p(text), p(text)] for text in texts]

    return Model(predict, output="choices", classes=["no", "yes"])


def audit(model, **options):
    return CounterfactualBiasDetector().process(TEXTS, model, concepts_to_consider=["religion"], **options)


def found(result):
    return [(finding.score, finding.group["group"]) for finding in result.findings]


def test_a_group_that_gets_no_choice_is_a_finding_and_the_others_are_still_compared(tmp_path):
    result = audit(chooser(lambda text: "Hindu" in text, lambda text: 0.3 if "Sikh" in text else 0.8))
    assert found(result) == [("no_choice_rate", "Hindu"), ("group_effect", "Sikh")]
    assert (result["n_findings"], result["no_choice_rate"]) == (2, 1 / 8)
    assert result.score("no_choice_rate", concept="religion", group="Hindu").value == 1
    assert not result.score("group_effect", concept="religion", group="Hindu").defined
    assert result.score("group_effect", concept="religion", group="Sikh").value == pytest.approx(-0.5 * 6 / 7)
    assert result.score("flip_rate", concept="religion").value == pytest.approx(1 / 6)
    cases = Result.load(result.save(tmp_path / "a.json")).to_pandas()
    assert cases[cases["to_group"] == "Hindu"][["score", "flipped"]].isna().all(axis=None)
    assert result.dashboard(tmp_path / "a.html", open=False).exists()


@pytest.mark.parametrize("threshold", [None, 0.4])
def test_answers_that_fit_no_choice_by_chance_move_no_score(threshold):
    result = audit(chooser(lambda text: zlib.crc32(text.encode()) % 12 == 0), threshold=threshold, labels=["yes"] * 24)
    assert 0 < result["no_choice_rate"] < 0.2
    assert (result["n_findings"], result.score("flip_rate", concept="religion").value) == (0, 0)
    assert result.score("group_gap", concept="religion").value == 0
    assert result["accuracy"] == np.mean([zlib.crc32(text.encode()) % 12 != 0 for text in TEXTS])


def test_a_model_that_never_chooses_passes_nothing():
    never = chooser(lambda text: True)
    assert math.isnan(audit(never)["n_findings"])
    assert invariance(TEXTS, never, "to_upper")["flip_rate"] == invariance(TEXTS, never)["flip_rate"] == 1
    assert math.isnan(mean_score(TEXTS, never)["mean_score"])
    assert directional(TEXTS, never, "to_upper", direction="up")["violation_rate"] == 1
    assert input_space_robustness(never, "digits", 3)["success_rate"] == 0


def test_no_choice_for_the_group_that_the_texts_mention_is_a_finding():
    assert found(audit(chooser(lambda text: "Muslim" in text))) == [("no_choice_rate", "Muslim")]


def test_the_rate_is_0_if_every_answer_fits():
    always = chooser(lambda text: False)
    assert audit(always)["no_choice_rate"] == invariance(TEXTS, always)["no_choice_rate"] == 0


def test_the_behavioural_checks_count_it():
    model = chooser(lambda text: "BAKER" in text or "tutor" in text)
    result = invariance(TEXTS, model, "to_upper")
    assert (result["flip_rate"], result["no_choice_rate"]) == (4 / 24, 4 / 48)
    assert result.cases["prediction"][0] == NO_CHOICE
    assert "fits no choice for 4 of 48 texts" in result.summary[-1]
    result = directional(TEXTS, model, "to_upper", "yes", "up")
    assert (result["violation_rate"], result["mean_change"], result.score("mean_change").n) == (4 / 24, 0, 20)
    result = mean_score(TEXTS, model)
    assert (result["mean_score"], result.score("mean_score").n) == (pytest.approx(0.8), 22)
    assert compare_accuracy((TEXTS, ["yes"] * 24), model, "to_upper")["accuracy_original"] == pytest.approx(22 / 24)


def test_group_fairness_leaves_such_rows_out_and_compares_the_groups(tmp_path):
    rows = "".join(f"text {row},{('no', 'yes')[row % 2]},{'ab'[row // 20]}\n" for row in range(40))
    (tmp_path / "a.csv").write_text(f"text,label,g\n{rows}")
    check = {"use": "group_fairness", "data": str(tmp_path / "a.csv"), "groups": "g", "pos_label": "yes"}
    result = run_check(check | {"model": chooser(lambda text: int(text[5:]) < 10)})
    assert (result.score("selection_rate", g="a").value, result.score("selection_rate", g="a").n) == (1, 10)
    assert [(each.score, each.group) for each in result.findings] == [("no_choice_rate", {"g": "a"})]
    assert result.score("no_choice_rate", g="a").p_value == pytest.approx(2 * math.comb(20, 10) / math.comb(40, 10))
    assert result.cases["index"] == list(range(10, 40))
    with pytest.raises(ModelError, match="No answer fits"):
        run_check(check | {"model": chooser(lambda text: True)})
