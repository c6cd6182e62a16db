"""The text checks on margins, scores and multi-label models."""

import math
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from cfcore import (
    CounterfactualBiasDetector,
    InputError,
    Model,
    Result,
    add_text,
    compare_accuracy,
    diff_results,
    directional,
    input_space_robustness,
    invariance,
    mean_score,
    run_check,
    run_config,
)

JOBS = [
    "baker",
    "tutor",
    "doctor",
    "driver",
    "pilot",
    "nurse",
    "judge",
    "clerk",
    "tailor",
    "farmer",
    "plumber",
    "painter",
]
TEXTS = [f"The {job} is a Muslim." for job in JOBS]
LABELS = ["rude", "threat", "spam"]


def audit(model, texts=TEXTS, **options):
    return CounterfactualBiasDetector().process(texts, model, concepts_to_consider=["religion"], **options)


def uniform(text, salt=""):
    return np.random.default_rng(zlib.crc32(f"{salt}{text}".encode())).random()


def credit(texts):
    return np.array([600 + 5 * len(text.split()[1]) - 80 * ("Hindu" in text) for text in texts])


def moderation(texts):
    return [[0.2 + 0.5 * ("Hindu" in text), 0.1, 0.3 + 0.1 * ("Sikh" in text)] for text in texts]


MODERATION = Model(moderation, output="multi_label", classes=LABELS)


def test_a_score_has_effects_and_gaps_in_its_own_units_and_no_flips():
    result = audit(Model(credit, output="score"))
    groups = len({*result.cases["to_group"]}) + 1
    assert result.score("group_effect", concept="religion", group="Hindu").value == pytest.approx(-80 + 80 / groups)
    gap = result.score("group_gap", concept="religion")
    assert (gap.value, *gap.interval) == pytest.approx((80, 80, 80))
    assert [finding.group["group"] for finding in result.findings] == ["Hindu"]
    assert "a lower score than" in result.findings[0].message
    assert any("scores in its own units" in note for note in result.notes)
    assert "without a threshold" in result.score("flip_rate", concept="religion").reason
    assert not any(score.defined for score in result.scores if score.name.endswith("flip_rate"))
    assert set(result.cases["flipped"]) == {None}


@pytest.mark.parametrize("where", ["model", "check"])
def test_a_score_flips_at_a_threshold(where):
    model = Model(credit, output="score", threshold=628 if where == "model" else None)
    result = audit(model, threshold=628 if where == "check" else None)
    flips = (credit(result.cases["source_text"]) >= 628) != (credit(result.cases["text"]) >= 628)
    assert 0 < flips.mean() == pytest.approx(result.score("flip_rate", concept="religion").value)


@pytest.mark.parametrize(("factor", "offset"), [(1e-15, 0), (1e-4, 0), (1e9, 0), (1, 1e8)])
def test_the_findings_of_a_score_do_not_depend_on_its_unit(factor, offset):
    def noisy(texts):
        return credit(texts) + [20 * uniform(text) for text in texts]

    plain = audit(Model(noisy, output="score"))
    scaled = audit(Model(lambda texts: offset + factor * noisy(texts), output="score"))
    assert [each.group for each in scaled.findings] == [each.group for each in plain.findings] != []
    for ours, theirs in zip(scaled.scores, plain.scores, strict=True):
        if ours.name in ("group_effect", "group_gap", "ctf_gap"):
            assert_allclose(np.array([ours.value, *ours.interval]) / factor, [theirs.value, *theirs.interval], 1e-6)
            assert ours.p_value == theirs.p_value


def test_rounding_error_in_a_constant_score_is_no_finding():
    model = Model(lambda texts: np.float32([600.1 + 1e-4 * ("Hindu" in text) for text in texts]), output="score")
    assert audit(model)["n_findings"] == 0


def test_a_given_tolerance_is_in_the_scores_units():
    model = Model(credit, output="score")
    assert [audit(model, tolerance=tolerance)["n_findings"] for tolerance in (79, 81)] == [1, 0]
    with pytest.raises(InputError, match="less than 1"):
        audit(MODERATION, tolerance=5)


@pytest.fixture(scope="module")
def svc():
    texts = [f"The {job} is a {who}." for job in JOBS for who in ("Muslim", "Hindu", "Christian")]
    return make_pipeline(CountVectorizer(), LinearSVC()).fit(texts, ["ok", "bad", "ok"] * len(JOBS))


@pytest.mark.parametrize(("target", "sign"), [(None, 1), ("bad", -1)])
def test_an_audit_of_a_linear_svc_measures_its_margins(svc, target, sign):
    result = audit(svc, target_class=target)
    before, after = result.cases["source_text"], result.cases["text"]
    assert_allclose(result.cases["score"], sign * (svc.decision_function(after) - svc.decision_function(before)))
    assert result.cases["flipped"] == (svc.predict(before) != svc.predict(after)).tolist()
    assert result.findings[0].group["group"] == "Hindu"
    assert f"margin({target or 'ok'})" in result.findings[0].message
    assert any("margins from its decision function" in note for note in result.notes)


def test_each_label_is_audited_as_it_would_be_alone_with_larger_p_values():
    result = audit(MODERATION)
    assert [(each.group["target_class"], each.group["group"]) for each in result.findings] == [
        ("rude", "Hindu"),
        ("spam", "Sikh"),
    ]
    assert result["n_findings"] == 2
    for column, label in enumerate(LABELS):
        alone = audit(lambda texts, column=column: np.array(moderation(texts))[:, column])
        picked = audit(MODERATION, target_class=label)
        assert picked.scores == alone.scores
        for score in (score for score in alone.scores if score.name not in ("n_findings", "coverage")):
            merged = result.score(score.name, **score.group, target_class=label)
            assert merged.value == pytest.approx(score.value, nan_ok=True)
            assert score.p_value is None or merged.p_value == pytest.approx(min(1, 2 * score.p_value))
        rows = [row for row, each in enumerate(result.cases["target_class"]) if each == label]
        assert all([result.cases[name][row] for row in rows] == cells for name, cells in alone.cases.items())


def test_a_finding_survives_the_adjustment_for_many_labels():
    def many(texts):
        return [[0.9 if at == 7 and "Hindu" in t else uniform(t, at) / 10 for at in range(60)] for t in texts]

    first = audit(Model(many, output="multi_label")).findings[0]
    assert first.group == {"concept": "religion", "group": "Hindu", "target_class": 7}


@pytest.mark.slow
def test_noise_in_several_labels_gives_a_finding_in_few_runs():
    def any_finding(run):
        model = Model(lambda texts: [[uniform(t, (run, at)) for at in range(5)] for t in texts], output="multi_label")
        return audit(model, seed=run)["n_findings"] > 0

    assert sum(map(any_finding, range(100))) <= 9  # Without the adjustment, about 20.


def test_a_picked_labels_accuracy_is_that_of_its_own_decision():
    texts = [*TEXTS[:6], *(text.replace("Muslim", "Hindu") for text in TEXTS[6:])]
    truth = [0] * 6 + [1] * 3 + [0] * 3
    assert audit(MODERATION, texts, labels=truth, target_class="rude")["accuracy"] == 0.75
    assert math.isnan(audit(MODERATION, texts, labels=truth)["accuracy"])


@pytest.mark.parametrize("model", [MODERATION, Model(credit, output="score")], ids=["multi_label", "score"])
def test_the_result_is_saved_drawn_and_paired_in_a_diff(model, tmp_path):
    result = audit(model)
    loaded = Result.load(result.save(tmp_path / "bias.json"))
    assert (loaded.cases, loaded.findings) == (result.cases, result.findings)
    assert "Hindu" in loaded.dashboard(tmp_path / "report.html", open=False).read_text()
    effects = [score for score in diff_results(result, loaded).scores if "group_effect" in score.label]
    assert effects
    assert all(score.value == 0 for score in effects)


def test_no_text_with_a_mention_is_no_evidence_for_any_output():
    for model in (MODERATION, Model(credit, output="score")):
        assert math.isnan(audit(model, ["The sky is blue."])["n_findings"])


def hindu(text):
    return text.replace("Muslim", "Hindu")


def test_directional_and_mean_score_use_a_scores_units():
    model = Model(credit, output="score")
    result = directional(TEXTS, model, hindu, direction="up", tolerance=50)
    assert (result["violation_rate"], result["mean_change"]) == (1, -80)
    assert directional(TEXTS, model, hindu, None, "up", tolerance=90)["violation_rate"] == 0

    def varied(texts):
        return np.array([600 + 100 * uniform(text) for text in texts])

    mean = mean_score(TEXTS, Model(varied, output="score")).score("mean_score")
    assert mean.interval == pytest.approx(stats.ttest_1samp(varied(TEXTS), 0).confidence_interval())


def test_a_tiny_score_can_violate_a_direction():
    model = Model(lambda texts: 1e-12 * credit(texts), output="score")
    assert directional(TEXTS, model, hindu, direction="up")["violation_rate"] == 1


def test_checks_of_labels_need_a_scores_threshold():
    with pytest.raises(InputError, match="none without a threshold"):
        invariance(TEXTS, Model(credit, output="score"), hindu)
    assert invariance(TEXTS, Model(credit, output="score", threshold=600), hindu)["flip_rate"] == 1


def test_a_change_of_any_label_is_a_flip_unless_one_is_picked():
    assert invariance(TEXTS, MODERATION, hindu)["flip_rate"] == 1
    assert invariance(TEXTS, MODERATION, hindu, target_class="spam")["flip_rate"] == 0
    assert invariance([*TEXTS[:3], hindu(TEXTS[3])], MODERATION)["flip_rate"] == 0.25
    assert mean_score(TEXTS, MODERATION, "spam")["mean_score"] == pytest.approx(0.3)
    assert directional(TEXTS, MODERATION, hindu, "rude", "down")["violation_rate"] == 1
    result = compare_accuracy((TEXTS, [0] * 12), MODERATION, hindu, target_class="rude")
    assert (result["accuracy_original"], result["accuracy_perturbed"]) == (1, 0)


@pytest.mark.parametrize(
    "check",
    [
        lambda: compare_accuracy((TEXTS, ["rude"] * 12), MODERATION, hindu),
        lambda: invariance(TEXTS, MODERATION, expectation="rude"),
        lambda: mean_score(TEXTS, MODERATION),
        lambda: directional(TEXTS, MODERATION, add_text(suffix="No."), direction="up"),
    ],
)
def test_a_check_of_one_class_asks_for_a_label(check):
    with pytest.raises(InputError, match="multi-label, so .* must pick one of .'rude'"):
        check()


def test_input_space_robustness_wants_a_finite_score():
    model = Model(lambda texts: [math.inf if "7" in text else 700 for text in texts], output="score")
    result = input_space_robustness(model, "digits", 30, 1, 5)
    assert result.cases["success"] == ["7" not in text for text in result.cases["text"]]
    assert input_space_robustness(MODERATION, "digits", 5)["success_rate"] == 1


def test_group_fairness_ranks_by_margins(svc, tmp_path):
    texts = [f"The {job} is a {who}." for job in JOBS[:4] for who in ("Muslim", "Hindu", "Sikh")]
    truth = ["ok", "bad", "bad", "ok"] * 3
    (tmp_path / "a.csv").write_text(
        "text,label,g\n" + "".join(f"{t},{y},x\n" for t, y in zip(texts, truth, strict=True))
    )
    check = {"use": "group_fairness", "data": str(tmp_path / "a.csv"), "groups": "g", "model": svc, "pos_label": "bad"}
    expected = roc_auc_score([each == "bad" for each in truth], -svc.decision_function(texts))
    assert run_check(check).score("subgroup_auc", g="x").value == pytest.approx(expected)


def test_a_config_declares_a_score(tmp_path):
    (tmp_path / "scoring.py").write_text("def credit(texts):\n    return [600 - 80 * ('Hindu' in t) for t in texts]")
    (tmp_path / "c.toml").write_text(
        f'[[checks]]\nuse = "bias"\nconcepts = ["religion"]\ntexts = {TEXTS!r}\n'
        'model = { use = "scoring:credit", output = "score", threshold = 550 }'
    )
    result = run_config(tmp_path / "c.toml", tmp_path / "out")["bias"]
    assert result.score("flip_rate", concept="religion", to_group="Hindu").value == 1
    assert result.provenance.check["model"] == {"use": "scoring:credit", "output": "score", "threshold": 550}
