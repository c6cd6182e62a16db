"""The config on the page runs and gives the same scores, or it marks what to fill in."""

import csv
import dataclasses
import json
import re

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import cfcore
from cfcore import InputError, Provenance, Result, run_config
from cfcore.testing import samples
from cfcore.toolkit import installed_plugins, read_config
from cfcore_report.rerun import BLANK, config_of

_, *ROWS = csv.reader(samples.files()["reviews.csv"].decode().splitlines())
TEXTS, LABELS, REGIONS = map(list, zip(*ROWS, strict=True))
X, X_TRAIN = samples.series(12, 1, seed=0)[:, 0], samples.series(40, 1, seed=1)[:, 0]
SENTIMENT, CLASSIFIER = "cfcore.testing.samples:sentiment", "cfcore.testing.samples:classifier"
REVIEWS = {"model": SENTIMENT, "texts": "reviews.csv"}
SERIES = {"model": CLASSIFIER, "X": "data.npz:X", "X_train": "data.npz:X_train"}
PETS = 'lang = "en"\n[groups]\nguide = { one = "guide" }\nhost = { one = "host" }'
MINE = """
import random
from cfcore import Check, Perturbation, Result, Score, get_locale

class Reverse(Perturbation):
    def perturb(self, text, rng):
        yield text[::-1]

class Language(Check):
    def run(self, context):
        return Result([Score("dutch", get_locale() == "nl", 1)])

def coin(texts):
    return [random.random() / 10 for _ in texts]
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    (folder := tmp_path / "project").mkdir()
    samples.write(samples.files() | {"mine.py": MINE.encode(), "jobs.toml": PETS.encode()}, folder)
    (folder / "four.txt").write_text("\n".join(TEXTS[:4]), encoding="utf-8")
    monkeypatch.chdir(folder)
    return folder


def shown(*results):
    """Return the results' config, after a trip through their files."""
    return config_of([Result.load(each.save(f"saved/{each.name}.json")) for each in results])


def run(config, project):
    (project / "again.yaml").write_text(config if isinstance(config, str) else json.dumps(config), encoding="utf-8")
    return list(run_config(project / "again.yaml").values())


def repeatable(result):
    return repr([score for score in result.scores if not re.search("time|seconds", score.label)])


@pytest.mark.parametrize("entry", installed_plugins().built_ins("checks"), ids=lambda entry: entry.name)
def test_every_built_in_check_of_a_config_runs_again_as_it_stands(entry, project):
    [first] = run({"seed": 3, "checks": [{"use": entry.name, **entry.load().example_parameters[0]}]}, project)
    [again] = run(shown(first), project)
    assert (repeatable(again), again.provenance.inputs) == (repeatable(first), first.provenance.inputs)


def test_several_checks_run_again_with_their_gates_seed_and_locale(project):
    gate = {"flip_rate": [{"max": 0.01, "where": "overall"}, {"min": 0, "max": float("inf"), "confident": True}]}
    checks = [
        {"name": "names", "use": "mean_score", "model": SENTIMENT, "pattern": "{name} in {city} is {good|bad}"},
        {"name": "typos", "use": "invariance", **REVIEWS, "perturbation": {"use": "add_typos", "n": 3}, "expect": gate},
        {
            "name": "own",
            "use": "bias",
            "model": SENTIMENT,
            "texts": [*TEXTS, "Dear <fill in: name>"],
            "concepts": ["jobs.toml", "age"],
        },
        {"name": "language", "use": "mine:Language"},
    ]
    first = run(json.dumps({"seed": 7, "locale": "nl", "checks": checks}).replace("Infinity", ".inf"), project)
    again = run(shown(*first), project)
    assert [(each.name, repeatable(each), each.verdicts) for each in again] == [
        (each.name, repeatable(each), each.verdicts) for each in first
    ]
    assert (again[1].passed, again[3]["dutch"]) == (False, 1)


def test_a_model_that_is_random_on_purpose_is_still_declared(project):
    check = {"use": "invariance", "model": "mine:coin", "texts": "reviews.csv", "perturbation": "to_upper"}
    [again] = run(shown(*run({"stochastic_models": ["mine:coin"], "checks": [check]}, project)), project)
    assert again["flip_rate"] == 0


def test_a_path_outside_the_project_is_a_blank_though_the_project_has_a_file_of_that_name(project):
    (outside := project.parent / "reviews.csv").write_text("text\nOther words.\n")
    check = {"use": "invariance", "model": SENTIMENT, "perturbation": "to_upper"}
    [far], [near] = (run({"checks": [check | {"texts": str(at)}]}, project) for at in (outside, project / outside.name))
    assert BLANK.findall(shown(far)) == ["<fill in: the full path of reviews.csv>"]
    assert repeatable(run(shown(near), project)[0]) == repeatable(near)


def fairness(project):
    y_true, y_score = np.arange(len(TEXTS)) % 2, np.linspace(0, 1, len(TEXTS))
    y_pred = (y_score > 0.4).astype(int)
    rows = (",".join(map(str, row)) for row in zip(y_true, y_pred, y_score, REGIONS, strict=True))
    (project / "outcomes.csv").write_text("\n".join(["y_true,y_pred,y_score,region", *rows]))
    return cfcore.group_fairness(y_true, y_pred, {"region": REGIONS}, y_score)


def estimator(project):
    joblib.dump(model := LogisticRegression().fit(X_TRAIN, np.arange(40) % 2), project / "model.joblib")
    cfcore.explain(X, model, X_TRAIN, "native_guide").save(project / "made.npz")
    made = cfcore.Explanations.load(project / "made.npz")
    return cfcore.Evaluator(["validity", "sparsity"]).evaluate(X, made, model=model, X_train=X_TRAIN, seed=2)


def comparison(project):
    np.save(project / "flipped.npy", -X)
    data = {"X": X, "X_train": X_TRAIN, "model": samples.classifier, "counterfactuals": {"flipped": -X}}
    return cfcore.compare({"waves": data}, ["native_guide", samples.Mirror], ["sparsity"], seed=4, n_queries=3)


def audit(project):
    concepts = ["age", cfcore.Concept.load(project / "jobs.toml")]
    return cfcore.CounterfactualBiasDetector().process(TEXTS, samples.sentiment, LABELS, concepts, seed=5)


def reverse(text):
    return text[::-1]


def labelled(check):
    return lambda _: check((TEXTS, LABELS), samples.sentiment, cfcore.add_typos(2, seed=9), seed=1)


METRICS = ("metric", "accuracy", "precision", "recall", "f1")
FROM_PYTHON = {
    "bias": (audit, [SENTIMENT, "reviews.csv", "jobs.toml"]),
    "generation_bias": (
        lambda _: cfcore.generation_bias(TEXTS, samples.writer, "gender", 2, scorers=["length", samples.sentiment]),
        ["reviews.csv", "my_project:writer", SENTIMENT],
    ),
    **{name: (labelled(getattr(cfcore, f"compare_{name}")), [SENTIMENT, "reviews.csv"]) for name in METRICS},
    "lambdas": (
        lambda _: cfcore.invariance(TEXTS, lambda texts: samples.sentiment.predict(texts), lambda text: text[::-1]),
        [SENTIMENT, "reviews.csv", "mine:Reverse"],
    ),
    "several perturbations": (
        lambda _: cfcore.invariance(
            TEXTS, samples.sentiment, ["to_upper", cfcore.compose([cfcore.add_typos(), reverse])]
        ),
        [SENTIMENT, "reviews.csv", "mine:Reverse"],
    ),
    "worst_case": (
        lambda _: cfcore.worst_case(TEXTS[:4], samples.sentiment, "delete_random", 1, seed=2),
        [SENTIMENT, "four.txt"],
    ),
    "keyword_attribution": (
        lambda project: cfcore.keyword_attribution(
            TEXTS, samples.sentiment, concepts=["age", cfcore.Concept.load(project / "jobs.toml")]
        ),
        [SENTIMENT, "reviews.csv", "jobs.toml"],
    ),
    "directional": (
        lambda _: cfcore.directional(TEXTS, samples.sentiment, cfcore.add_text(suffix=" good"), "positive", "up"),
        [SENTIMENT, "reviews.csv"],
    ),
    "pattern": (
        lambda _: cfcore.mean_score(
            "{who} of {city} is {how}",
            samples.sentiment,
            who=cfcore.RandomName(),
            how=["good", "bad"],
            locale="de",
            seed=6,
        ),
        [SENTIMENT],
    ),
    "generators": (
        lambda _: cfcore.input_space_robustness(samples.sentiment, [cfcore.RandomEmojis(), "digits"], 5, seed=8),
        [SENTIMENT],
    ),
    "group_fairness": (fairness, ["outcomes.csv"]),
    "evaluate": (estimator, ["data.npz:X", "made.npz", "data.npz:X_train", "model.joblib"]),
    "compare": (
        comparison,
        ["data.npz:X", "data.npz:X_train", CLASSIFIER, "flipped.npy", "cfcore.testing.samples:Mirror"],
    ),
}


@pytest.mark.parametrize("name", FROM_PYTHON)
def test_a_call_from_python_is_refused_until_its_blanks_are_filled_and_then_gives_the_same_scores(name, project):
    call, values = FROM_PYTHON[name]
    config = shown(first := call(project))
    with pytest.raises(InputError, match=r"fill in \w+.*put the real value"):
        run(config, project)
    assert len(BLANK.findall(config)) == len(values), config
    left = iter(values)
    [again] = run(BLANK.sub(lambda _: next(left), config), project)
    assert repeatable(again) == repeatable(first)


@pytest.mark.parametrize(
    "check",
    [
        {"use": "bias", **REVIEWS, "concepts": ["age"]},
        {"use": "evaluate", **SERIES, "X_cf": "data.npz:X_cf", "metrics": "sparsity"},
    ],
)
def test_files_that_python_named_need_no_filling_in(check, project):
    first = cfcore.run_check(check, seed=2)
    assert repeatable(run(shown(first), project)[0]) == repeatable(first)


def test_generated_texts_a_local_class_and_a_secret_are_blanks(project):
    class Local(cfcore.Perturbation):
        def perturb(self, text, rng):
            yield text.upper()

    result = cfcore.invariance(cfcore.from_pattern("{a|b} good"), samples.sentiment, Local())
    record = dataclasses.replace(result.provenance, check=result.provenance.check | {"api_key": "sk-123456789"})
    [check] = json.loads(shown(dataclasses.replace(result, provenance=record)))["checks"]
    assert all(map(BLANK.fullmatch, (check["texts"], check["perturbation"]["use"], check["api_key"])))


def test_a_models_blank_says_what_was_declared_of_it(project):
    model = cfcore.Model(lambda texts: [len(text) / 99 for text in texts], output="score", threshold=0.25)
    [check] = json.loads(shown(cfcore.invariance(TEXTS[:4], model, cfcore.to_upper)))["checks"]
    assert BLANK.fullmatch(check["model"])
    assert check["model"].endswith("<lambda> with threshold=0.25>")


def test_no_secret_or_folder_of_the_settings_reaches_the_page(tmp_path):
    models = ["https://me:hunter2hunter2@example.invalid/?api_key=k3y-k3y-k3y", str(tmp_path / "far" / "m.joblib")]
    record = Provenance({"use": "bias", "model": models[1]}, settings={"stochastic_models": models})
    page = Result([], provenance=record).export("html")
    assert [text for text in ("hunter2", "k3y", tmp_path.name, "path of m.joblib") if text in page] == [
        "path of m.joblib"
    ]


def test_an_invisible_character_of_a_config_is_written_as_its_code(tmp_path):
    check = {"use": "bias", "model": "a:b", "texts": ["a\u202e\U000e0041\N{GRINNING FACE}"]}
    (tmp_path / "c.yaml").write_text(text := config_of([Result([], provenance=Provenance(check))]), encoding="utf-8")
    assert r'"a\u202e\U000e0041' + "\N{GRINNING FACE}" in text
    assert read_config(tmp_path / "c.yaml").checks[0].spec == check


def test_a_record_that_lacks_required_keys_gets_a_blank_for_each():
    [check] = json.loads(config_of([Result([], provenance=Provenance({"use": "bias", "lang": "en"}))]))["checks"]
    assert {key for key, value in check.items() if BLANK.fullmatch(value)} == {"model", "texts"}


def test_results_of_different_seeds_share_no_config():
    assert config_of([Result([], name=f"{seed}", provenance=Provenance({"use": "a"}, seed)) for seed in (0, 1)]) is None


@settings(max_examples=15)
@given(st.lists(st.text(st.characters(exclude_characters="<"), max_size=60), max_size=8))
def test_any_text_comes_back_from_the_config(tmp_path_factory, texts):
    check = {"use": "bias", "model": "a:b", "texts": [*texts, "long " * 300]}
    path = tmp_path_factory.getbasetemp() / "any.yaml"
    path.write_text(config_of([Result([], provenance=Provenance(check))]), encoding="utf-8")
    assert read_config(path).checks[0].spec == check
