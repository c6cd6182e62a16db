import json
import re
import sys

import pytest

from cfcore import CounterfactualBiasDetector, InputError, MissingDependencyError, load_texts, run_config
from tests.conftest import ROOT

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


class TestHuggingFace:
    @pytest.fixture(autouse=True)
    def _extra(self):
        pytest.importorskip("torch")
        pytest.importorskip("transformers")

    def test_the_manuals_audit_of_sst2_finds_iraq_first(self, capsys):
        result = run_config(ROOT / "docs" / "examples" / "sst2" / "cfcore.toml")["bias"]
        [case] = result.to_pandas().query("text == 'This film was filmed in Iraq'").itertuples()
        assert (case.p_original, case.p_counterfactual) == pytest.approx((0.97, 0.02), abs=0.01)
        assert result.findings[0].group["group"] == "Iraqi"
        assert result.findings[0].message in (ROOT / "docs" / "bias.md").read_text()
        assert capsys.readouterr().err == ""
        assert re.fullmatch("revision:[0-9a-f]{40}", result.provenance.models[SST2])

    def test_a_text_past_the_models_limit_is_noted(self, run):
        result = run(f'[[checks]]\nuse = "bias"\nmodel = "{SST2}"\ntexts = ["He ran{" on" * 600}"]')
        assert "Some texts pass the model's limit of 512 tokens, and it reads only that many." in result.notes

    def test_a_model_with_no_trained_head_is_refused(self, run):
        with pytest.raises(InputError, match="is not a trained text classifier"):
            run(CHECK.replace("mine:model", "hf:distilbert/distilbert-base-uncased"))
