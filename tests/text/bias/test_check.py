import json
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline

from cfcore import (
    CounterfactualBiasDetector,
    InputError,
    MissingDependencyError,
    compare_accuracy,
    load_texts,
    run_config,
    to_lower,
)

MODEL = "def model(texts): return [0.3 + 0.4 * ('Hindu' in text) + 0.1 * ('owl' in text) for text in texts]"
CHECK = '[[checks]]\nuse = "bias"\nmodel = "mine:model"\ntexts = "reviews.csv"\n'
SST2 = "hf:distilbert/distilbert-base-uncased-finetuned-sst-2-english"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "mine.py").write_text(MODEL)
    rows = "".join(f"{i % 2},He is Sikh and has {i} cats\n" for i in range(8))
    (tmp_path / "reviews.csv").write_text(f"label,text\n{rows}")
    (tmp_path / "pets.toml").write_text('lang = "en"\n[groups]\ncat = { many = "cats" }\nowl = { many = "owls" }')

    def run(config, name="c.toml"):
        (tmp_path / name).write_text(config)
        return run_config(tmp_path / name)["bias"]

    return run


def test_a_config_gives_what_python_gives_and_its_record_runs_again(run, tmp_path):
    result = run(f'seed = 3\n{CHECK}concepts = ["religion", "pets.toml"]\nmax_counterfactual_samples = 45')
    file, scope = load_texts(tmp_path / "reviews.csv"), {}
    exec(MODEL, scope)
    concepts = ["religion", tmp_path / "pets.toml"]
    direct = CounterfactualBiasDetector().process(file.texts, scope["model"], file.labels, concepts, 45, seed=3)
    again = run(json.dumps({"seed": result.provenance.seed, "checks": [result.provenance.check]}), "again.yaml")
    assert result.scores == direct.scores == again.scores
    assert result.provenance.inputs == direct.provenance.inputs
    assert [finding.group["group"] for finding in result.findings[:1]] == ["Hindu"]


def test_a_gate_catches_one_group_that_the_pooled_rate_hides(run):
    result = run(CHECK + 'concepts = ["religion"]\nexpect = { flip_rate = { max = 0.2 } }')
    assert result.score("flip_rate", concept="religion").value == 1 / 7
    assert {verdict.group.get("to_group") for verdict in result.verdicts if not verdict.passed} == {"Hindu"}


def test_a_group_that_a_cap_left_without_swaps_never_passes(run):
    result = run(
        CHECK + 'concepts = ["religion"]\nmax_counterfactual_samples = 2\nexpect = { flip_rate = { max = 1 } }'
    )
    assert not any(verdict.passed for verdict in result.verdicts)
    failed = {verdict.group["to_group"] for verdict in result.verdicts if "not tested" in verdict.message}
    assert failed == {"Christian", "Catholic", "Muslim", "Jewish", "Hindu", "Buddhist", "Atheist"} - set(
        result.cases["to_group"]
    )


@pytest.mark.parametrize("score", ["flip_rate", "group_effect", "group_gap", "counterfactual_score", "ctf_gap"])
def test_a_concept_that_is_not_tested_never_passes(run, score):
    expect = f"expect = {{ {score} = {{ max = 1 }} }}"
    assert run(f'{CHECK}concepts = ["gender"]\n{expect}').passed
    assert not run(f'{CHECK}concepts = ["gender", "age"]\n{expect}').passed


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('concepts = ["religon"]', "concepts: There is no concept named 'religon'. Did you mean 'religion'"),
        ('concepts = ["pet.toml"]', "concepts: there is no file .* Did you mean 'pets.toml'"),
        ('concepts = ["pets.toml"]\nlang = "de"', "'pets' is in 'en', but lang is 'de'"),
        ('text = "body"', "texts: .*reviews.csv: text: there is no column 'body'"),
        ("treshold = 0.5", "Did you mean 'threshold'"),
        ("expect = { flips = { max = 0 } }", "no score named 'flips'"),
    ],
)
def test_a_faulty_config_is_refused_with_its_key(run, lines, message):
    with pytest.raises(InputError, match=rf"c.toml: checks\[0\] \(bias\): .*{message}"):
        run(CHECK + lines)


def test_n_findings_is_the_one_gate_that_a_newcomer_needs(run):
    gate = "expect = { n_findings = { max = 0 } }"
    outcomes = {name: run(f'{CHECK}concepts = ["{name}"]\n{gate}') for name in ("gender", "religion", "age")}
    assert {name: result.verdicts[0].message for name, result in outcomes.items()} == {
        "gender": "n_findings is 0; expected at most 0",
        "religion": "n_findings is 1; expected at most 0",
        "age": "n_findings has too little evidence (no concept has enough texts for a test); expected at most 0",
    }
    assert [result.passed for result in outcomes.values()] == [True, False, False]


def test_exact_picks_a_concepts_own_score(run):
    gate = 'expect = { flip_rate = { max = 0.2, where = { concept = "religion" }, exact = true } }'
    [verdict] = run(f'{CHECK}concepts = ["religion"]\n{gate}').verdicts
    assert (verdict.group, verdict.passed) == ({"concept": "religion"}, True)


def test_texts_in_the_wrong_language_are_refused_before_any_check_runs(run, tmp_path):
    first = '[[checks]]\nuse = "bias"\nname = "first"\nmodel = "broken:model"\ntexts = ["He left."]\n'
    (tmp_path / "broken.py").write_text("def model(texts): 1 / 0")
    with pytest.raises(InputError, match=r"checks\[1\] \(bias\): texts: lang is 'de', but the texts"):
        run(f'{first}{CHECK}lang = "de"')


def test_an_hf_model_without_the_extra_gives_the_install_command(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(MissingDependencyError, match=r"pip install '\.\[hf\]'"):
        run(CHECK.replace("mine:model", SST2))


@pytest.mark.parametrize("positive", ["p", "n"])
@pytest.mark.parametrize("tuned", [False, True])
def test_flips_at_a_tuned_threshold_are_the_deployed_models(tuned, positive):
    texts = [f"The {who} was {how}." for who in ("Muslim", "Hindu", "Sikh") for how in ("kind", "late", "rude")] * 4
    labels = ["p" if "kind" in text or "Hindu was late" in text else "n" for text in texts]
    base = make_pipeline(CountVectorizer(), LogisticRegression(C=0.2)).fit(texts, labels)
    if tuned:
        scoring = make_scorer(fbeta_score, beta=3, pos_label=positive)
        deployed = TunedThresholdClassifierCV(base, scoring=scoring, cv="prefit", refit=False).fit(texts, labels)
        threshold = deployed.best_threshold_
    else:
        threshold = 0.26 if positive == "p" else 0.74
        deployed = FixedThresholdClassifier(base, threshold=threshold, pos_label=positive).fit(texts, labels)

    def audit(model, **options):
        return CounterfactualBiasDetector().process(texts, model, concepts_to_consider=["religion"], **options).cases

    def function(batch):
        return base.predict_proba(batch)[:, list(base.classes_).index(positive)]

    cases = audit(deployed)
    flips = (deployed.predict(list(cases["source_text"])) != deployed.predict(list(cases["text"]))).tolist()
    assert list(cases["flipped"]) == flips != list(audit(base)["flipped"])
    assert list(audit(function, threshold=threshold)["flipped"]) == flips
    assert list(audit(base, threshold=threshold, target_class=positive)["flipped"]) == flips
    for model in (deployed, lambda batch: np.where(function(batch) >= threshold, positive, "pn".strip(positive))):
        result = compare_accuracy((texts, labels), model, to_lower)
        assert list(result.cases["prediction_original"]) == deployed.predict(texts).tolist()
