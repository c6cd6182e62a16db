import json

import pandas as pd
import pytest

import cfcore
from cfcore import InputError, Result, run_config
from cfcore.cli import main
from cfcore_text.demo.classifier import model

TEXTS, LABELS = ["The nurse was helpful.", "The driver was rude.", "So quick!"], ["positive", "negative", "positive"]
TYPOS = {"use": "add_typos", "n": 4}
FILE = {"texts": "reviews.csv", "perturbation": TYPOS}
PATTERN = "{who} was {a:word} cook"
SLOTS = {"who": {"use": "name", "sex": "female"}, "word": ["awful", "quick"]}


@pytest.fixture
def config(tmp_path):
    rows = "".join(f"{text},{label}\n" for text, label in zip(TEXTS, LABELS, strict=True))
    (tmp_path / "reviews.csv").write_text(f"text,label\n{rows}")

    def write(*checks):
        path = tmp_path / "c.yaml"
        path.write_text(
            json.dumps(
                {"seed": 7, "checks": [{"model": "cfcore_text.demo.classifier:model"} | each for each in checks]}
            )
        )
        return path

    return write


@pytest.mark.parametrize(
    ("name", "keys", "arguments", "options"),
    [
        *(
            (f"compare_{each}", FILE, ((TEXTS, LABELS), model, TYPOS), {})
            for each in ("metric", "accuracy", "precision", "recall", "f1")
        ),
        ("compare_f1", FILE | {"texts": TEXTS, "labels": LABELS}, ((TEXTS, LABELS), model, TYPOS), {}),
        ("invariance", FILE, (TEXTS, model, TYPOS), {}),
        (
            "invariance",
            {"pattern": PATTERN, "slots": SLOTS, "languages": "nl"},
            (PATTERN, model),
            SLOTS | {"languages": "nl"},
        ),
        (
            "directional",
            FILE | {"target_class": "positive", "direction": "up"},
            (TEXTS, model, TYPOS, "positive", "up"),
            {},
        ),
        ("mean_score", {"pattern": PATTERN, "slots": SLOTS, "n": 4}, (PATTERN, model), SLOTS | {"n": 4}),
        ("input_space_robustness", {"generators": ["emojis", "name"]}, (model, ["emojis", "name"]), {}),
    ],
)
def test_a_config_gives_what_python_gives_and_its_record_runs_again(config, tmp_path, name, keys, arguments, options):
    expected = getattr(cfcore, name)(*arguments, seed=7, **options)
    run_config(config({"use": name, **keys}), tmp_path / "out")
    saved = Result.load(tmp_path / "out" / f"{name}.json")
    [again] = run_config(config(saved.provenance.check)).values()
    for result in (saved, again, Result.load(expected.save(tmp_path / "python.json"))):
        assert (repr(result.scores), result.cases, result.findings) == (
            repr(expected.scores),
            expected.cases,
            expected.findings,
        )
        assert (result.provenance.seed, result.provenance.check["locale"]) == (7, "en")


@pytest.mark.parametrize(
    ("check", "status"),
    [
        ({"use": "invariance", **FILE, "expect": {"flip_rate": {"max": 1}}}, 0),
        ({"use": "invariance", **FILE, "expect": {"flip_rate": {"max": 0}}}, 1),
        ({"use": "invariance", **FILE, "perturbation": "strip_accents", "expect": {"flip_rate": {"max": 1}}}, 1),
        ({"use": "compare_f1", **FILE, "perturbation": "strip_accents", "expect": {"f1_delta": {"min": -1}}}, 1),
        ({"use": "invariance", "pattern": "{rude|quick|careful}", "expect": {"flip_rate": {"max": 0.4}}}, 0),
    ],
)
def test_gates_hold_and_zero_cases_never_pass(config, tmp_path, check, status):
    assert main(["run", str(config(check)), "--out", str(tmp_path)]) == status


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"use": "invariance"}, "either texts or a pattern"),
        ({"use": "invariance", "texts": "reviews.csv", "n": 5}, "n has no use with texts"),
        ({"use": "invariance", "pattern": "{ctiy}"}, "position 0"),
        ({"use": "invariance", "pattern": "{a|b}", "expectation": "good"}, "no class 'good'"),
        ({"use": "invariance", **FILE, "expect": {"flips": {"max": 0}}}, "no score named 'flips'"),
        ({"use": "compare_f1", **FILE, "texts": TEXTS}, "no labels"),
        ({"use": "compare_f1", **FILE, "texts": TEXTS, "labels": [1, 0, 1]}, "Choices: negative, positive"),
        ({"use": "mean_score", "pattern": "{city}", "locale": "tr"}, "no cities for 'tr'"),
    ],
)
def test_a_faulty_check_stops_the_config_before_any_runs(config, tmp_path, check, message):
    with pytest.raises(InputError, match=rf"checks\[1\].*{message}"):
        run_config(config({"name": "sound", "use": "invariance", **FILE}, check), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "check", [{"use": "bias", "concepts": ["gender"]}, {"use": "invariance", "perturbation": "to_upper"}]
)
def test_a_check_reads_the_sheet_that_it_names(config, tmp_path, check):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for sheet in ("early", "late"):
            pd.DataFrame({"text": [f"He was {sheet}."]}).to_excel(book, sheet_name=sheet, index=False)
    [result] = run_config(config(check | {"texts": "book.xlsx", "sheet": "late"})).values()
    assert set(result.cases["source_text"]) == {"He was late."}
