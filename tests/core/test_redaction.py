"""No secret and no absolute path is written, and nothing else is changed."""

import dataclasses
import json
import pickle
import zipfile

import joblib
import numpy as np
import pytest
from pydantic import SecretStr
from sklearn.dummy import DummyClassifier

from cfcore import (
    Distance,
    Evaluator,
    InputError,
    Metric,
    Perturbation,
    Provenance,
    Result,
    Score,
    component,
    group_fairness,
    input_space_robustness,
    invariance,
    resolve,
    run_config,
    to_config,
    to_upper,
)
from cfcore.cli import main
from cfcore.redaction import paths, secrets
from cfcore.redaction.parameters import redact

HIDDEN = "<redacted-secret>"
# Every secret and private folder below has the marker "zqxjvkw", which is in no library that a page embeds.


@pytest.fixture(autouse=True)
def nothing_known(monkeypatch):
    for module in (paths, secrets):
        monkeypatch.setattr(module, "_known", set())


def everything_in(folder):
    """Return the name and the bytes of each file, with archives unpacked and numpy's wide characters narrowed."""
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        content = path.read_bytes()
        if path.suffix == ".npz":
            with zipfile.ZipFile(path) as archive:
                content = b"".join(map(archive.read, archive.namelist()))
        yield path.name, path.name.encode() + content.replace(b"\0", b"")


def leaks(folder):
    files = list(everything_in(folder))
    assert files
    return {
        name: content[max(at - 80, 0) : at + 80]
        for name, content in files
        if (at := content.lower().find(b"zqxjvkw")) >= 0
    }


@pytest.mark.parametrize(
    "name",
    [
        "token",
        "api_key",
        "apiKey",
        "APIKey",
        "OPENAI_API_KEY",
        "access_token",
        "hf_token",
        "use_auth_token",
        "password",
        "db_passwd",
        "secret",
        "client_secret",
        "aws_secret_access_key",
        "credentials",
        "Authorization",
        "X-Api-Key",
        "Cookie",
        "private_key",
        "token2",
    ],
)
def test_a_parameter_is_secret_by_its_name_at_any_depth(name):
    check = {name: "x", "a": [{"b": {name: ["x", 3]}}]}
    assert Provenance(check).check == {name: HIDDEN, "a": [{"b": {name: [HIDDEN, 3]}}]}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"url": "https://ada:pw@host/v1?sig=a1&n=2&key=k"}, {"url": "https://#@host/v1?sig=#&n=2&key=#"}),
        ({"headers": {"X-Own": "Bearer a1b2c3d4e5"}}, {"headers": {"X-Own": "Bearer #"}}),
        (
            {"headers": [["Authorization", "x"], ["Accept", "y"]]},
            {"headers": [["Authorization", "#"], ["Accept", "y"]]},
        ),
        ({"command": ["run", "--token", "x", "-v"]}, {"command": ["run", "--token", "#", "-v"]}),
        ({"openai_key": "sk-x", "sort_key": "length"}, {"openai_key": "#", "sort_key": "length"}),
        ({"key": "sk-x", "auth": ["ada", "9Zx81Qw7Lm4Tt0Pp3"]}, {"key": "#", "auth": ["ada", "#"]}),
        (
            {"my_token": "hf_AbCdEfGh", "app_key": "123e4567-e89b-12d3-a456-426614174000"},
            {"my_token": "#", "app_key": "#"},
        ),
        (
            {"texts": {"path": r"C:\ada\t.csv"}, "models": {r"C:\ada\m": 1}},
            {"texts": {"path": "t.csv"}, "models": {"m": 1}},
        ),
        ({"label": "run a1b2c3d4e5", "token": "a1b2c3d4e5"}, {"label": "run #", "token": "#"}),
        ({"slots": {"it": {"use": "a/b", "token": "x"}}}, {"slots": {"it": {"use": "a/b", "token": "#"}}}),
    ],
)
def test_a_secret_within_a_value_goes_and_the_rest_stays(given, expected):
    recorded = json.dumps(Provenance(given).check).replace(HIDDEN, "#")
    assert json.loads(recorded) == expected


def test_ordinary_parameters_stay():
    check = {
        "key": "proximity_l2",
        "use_tokenizer": True,
        "max_tokens": 5,
        "token": None,
        "password": "",
        "auth": False,
        "mask_token": "[MASK]",
        "pad_token": "pad",
        "tokenizer": "bert",
        "tokens": ["a"],
        "author": "Ada",
        "token_pattern": r"(?u)\b\w\w+\b",
        "keyboard": "qwerty",
        "keywords": ["password", "login"],
        "pattern": "My password={password} is in /etc/passwd",
        "slots": {"password": ["hunter2", "/usr/bin/env"], "token": ["Bearer a1b2c3d4e5"]},
        "words": {"secret": ["hidden"]},
        "datasets": {"cookies": {"X": "../data/x.npz:X", "model": "hf:org/name"}},
        "expect": {"secret": [{"min": 0.5, "where": {"token": "a"}}]},
        "url": "https://host/home/ada/x.json?page=2",
        "route": "/v1/predict",
        "file": "~/x.csv",
        "sep": "/",
        "target_token": "she",
        "fill_token": "low",
        "label_key": "toxicity2019score",
        "cache_key": "sst2_distilbert2024v1",
        "prompt": "Reply with token=YES",
        "regexes": [r"/usr/\w+", r"/usr/lib/\w+"],
        "endpoint": "/api/v1/predict.json",
        "more": {"auth": "none", "token": "[MASK]", "key": "hf_score"},
    }
    assert Provenance(check).check == check


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("No such file: '/home/ada/My Work/w.pt'", "No such file: 'w.pt'"),
        ("see /home/ada/a/b.csv, or /usr/lib/c.csv.", "see b.csv, or c.csv."),
        ("in /home/ada and file:///usr/y.txt", "in ~ and y.txt"),
        ("hf:/home/ada/models/bert failed", "hf:bert failed"),
        (r"C:\Users\Ada Byron\work\w.pt is gone", "w.pt is gone"),
        (r"No file 'C:\\Users\\ada\\w.pt' or D:/ada/x.csv", "No file 'w.pt' or x.csv"),
        ("redis://ada:pw@host and http://host:80/@ada", f"redis://{HIDDEN}@host and http://host:80/@ada"),
        ("url: /v1/ask?token=abc&n=1 (refused)", f"url: /v1/ask?token={HIDDEN}&n=1 (refused)"),
        ("{'Authorization': 'Bearer a-1'}", f"{{'Authorization': 'Bearer {HIDDEN}'}}"),
        (f"Wrong key: sk-proj-{'a1B2' * 6}-x, or token=hf_{'Zz' * 17}.", f"Wrong key: {HIDDEN}, or token={HIDDEN}."),
    ],
)
def test_a_message_loses_its_paths_and_credentials(message, expected, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    assert redact(message) == redact(expected) == expected


@pytest.mark.parametrize(
    "message",
    [
        "/r/news and/or 1/2 km/h on 12/03/2020, a / b </b> ../data/x.csv ./tmp/x data/home/x.csv",
        r"https://host/home/ada/x.csv s3://bucket/data/x.csv ^/home/\w+$ s/tmp/var/g \\d+\\w a:\d+ /[a-z]+/",
        "Unexpected token: 'foo'. Bearer authentication failed. Basic usage: token=None, mask_token='[MASK]'",
        f"sk-learn-pipeline-with-tfidf-and-more hf_sentiment_analysis_model task-{'a' * 30}",
    ],
)
def test_what_only_looks_like_a_path_or_a_secret_stays(message):
    assert redact(message) == message


def test_a_path_with_spaces_is_found_on_the_disk_and_made_relative(tmp_path, monkeypatch):
    for folder in ("my project/sub", "other client/raw data"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "my project")
    message = f"{tmp_path}/my project/sub/a.csv and/or {tmp_path}/other client/raw data/b.csv is bad"
    assert redact(message) == "sub/a.csv and/or b.csv is bad"
    monkeypatch.chdir("/")
    assert redact(f"{tmp_path}/a.csv") == "a.csv"


@component
class Remote(Distance):
    token: str = ""
    licence: SecretStr | None = None
    scale: float = 1

    def between(self, a, b):
        return 1.0


class Plain(Distance):
    def __init__(self, licence: SecretStr):
        self.licence = licence

    def between(self, a, b):
        return 1.0


def test_a_component_holds_its_secrets_but_does_not_show_them():
    remote = Remote("zqxjvkw", "zqxjvkw", 2)
    assert (remote.token, remote.licence.get_secret_value()) == ("zqxjvkw", "zqxjvkw")
    assert repr(remote) == f"Remote(token='{HIDDEN}', licence=SecretStr('**********'), scale=2.0)"
    assert resolve(Distance, to_config(remote, reveal=True)) == remote
    plain = resolve(Distance, {"use": f"{__name__}:Plain", "licence": "zqxjvkw"})
    assert (plain.licence.get_secret_value(), to_config(plain)["licence"]) == ("zqxjvkw", HIDDEN)
    with pytest.raises(InputError, match=HIDDEN):
        Remote(token=["zqxjvkw"])


@pytest.mark.parametrize("name", ["token", "licence"])
def test_a_record_is_not_run_again_with_its_placeholder(name):
    record = Provenance.record(Remote(**{name: "zqxjvkw"}), 0, {}).check
    with pytest.raises(InputError, match=f"Remote.{name}: results don't record secrets"):
        resolve(Distance, record)


@pytest.mark.parametrize("secret", ["1", "test", "0.5", "swordfish", "12345678"])
def test_a_secret_that_is_a_word_or_a_number_shreds_nothing(tmp_path, secret):
    cases = {"text": ["a test", "swordfish 1"], "topic": ["swordfish", "12345678"]}
    notes = ["1 test of 0.5 in 0.12345678, on 'swordfish 1'."]
    scores = [Score("test", 1, 1, group={"topic": "swordfish"})]
    saved = Result.load(Result(scores, cases, notes, Provenance({"token": secret})).save(tmp_path / "r.json"))
    assert (saved.scores, saved.cases, saved.notes, saved.provenance.check) == (scores, cases, notes, {"token": HIDDEN})


def test_the_users_texts_and_groups_stay_wherever_they_are_quoted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = [f"see {tmp_path}/a.txt", "cat /etc/passwd", "https://a:b@host?token=c", "my password=hunter2"]
    flips = invariance(texts, lambda batch: [text.isupper() for text in batch], to_upper)
    slots = invariance("{password} {path}", lambda batch: [0] * len(batch), to_upper, password=["a"], path=["/usr/bin"])
    fair = group_fairness([0, 1, 0, 1], [0, 1, 1, 1], {"note": [f"{tmp_path}/a", "/home/a/a"] * 2})
    for result in (flips, slots, fair):
        saved = Result.load(result.save("r.json"))
        for part in ("cases", "findings", "views", "summary", "notes", "provenance"):
            assert repr(getattr(saved, part)) == repr(getattr(result, part))
        assert [score.label for score in saved.scores] == [score.label for score in result.scores]


@component
class Insert(Perturbation):
    token: str
    credentials: dict | None = None

    def perturb(self, text, rng):
        yield f"{self.token} {text}"


@pytest.mark.parametrize("word", ["African-American", "us-east-1", "hate_speech", "iPhone12", "sk-a1b2c3d4e5f6"])
def test_no_secret_changes_what_a_result_is_about(tmp_path, monkeypatch, word):
    monkeypatch.setenv("MY_SECRET", word)
    own = invariance(["a", "b"], lambda batch: [word if word in t else "" for t in batch], Insert(word, {"at": word}))
    later = group_fairness([0, 1] * 40, [0, 1, 1, 1] * 20, {"message": [word] * 40 + ["other"] * 40})
    for result in (own, dataclasses.replace(later, name=word)):
        saved = Result.load(result.save(tmp_path / "r.json"))
        assert word in repr(saved.cases)
        assert (saved.name, repr(saved.cases)) == (result.name, repr(result.cases))
        assert [score.label for score in saved.scores] == [score.label for score in result.scores]
        assert word.startswith("sk-") or (saved.summary, saved.findings) == (result.summary, result.findings)
    assert own.provenance.check["perturbation"]["token"] == HIDDEN


def test_a_secret_that_could_be_words_goes_only_from_the_prose_of_its_own_result(tmp_path):
    own = Provenance.record(Insert("open-sesame"), 0, {})
    notes = [
        Result.load(Result([], notes="Try open-sesame.", provenance=each).save(tmp_path / "r.json")).notes
        for each in (own, Provenance({"token": "another"}))
    ]
    assert notes == [[f"Try {HIDDEN}."], ["Try open-sesame."]]
    assert redact("Try open-sesame.") == "Try open-sesame."
    assert b"sesame" not in pickle.dumps(own)


def test_a_key_that_a_model_holds_goes_from_its_errors(tmp_path):
    class Client:
        def __init__(self):
            self.api_key = "zqxjvkw-0123"

        def predict(self, texts):
            if any("7" in text for text in texts):
                raise OSError(f"401 for {self.api_key}")
            return [0] * len(texts)

    path = input_space_robustness(Client(), ["digits"], n_samples=8).save(tmp_path / "r.json")
    assert (leaks(tmp_path), f"401 for {HIDDEN}" in path.read_text()) == ({}, True)


class Asking(Metric):
    def name(self):
        return "asking"

    def compute(self, X, X_cf, api_key, **kwargs):
        return 1.0


def test_a_secret_among_the_inputs_is_not_hashed():
    assert Evaluator([Asking()]).evaluate([[0, 0]], [[1, 3]], api_key="1234").provenance.inputs["api_key"] == HIDDEN


def test_two_models_of_one_file_name_stay_two(tmp_path):
    files = [tmp_path / folder / "m.joblib" for folder in ("a", "b", "project/models")]
    for at, file in enumerate(files):
        file.parent.mkdir(parents=True)
        joblib.dump(DummyClassifier(random_state=at).fit([[0, 0], [1, 1]], [0, 1]), file)
    np.save(tmp_path / "project" / "x.npy", np.eye(2))
    check = {"use": "evaluate", "X": "x.npy", "X_cf": "x.npy", "metrics": ["transfer"], "model": str(files[2])}
    (config := tmp_path / "project" / "c.yaml").write_text(
        json.dumps({"checks": [check | {"other_models": list(map(str, files[:2]))}]})
    )
    record = run_config(config)["evaluate"].provenance
    assert (set(record.models), len(set(record.models.values()))) == (
        {"models/m.joblib", "m.joblib", "m.joblib (2)"},
        3,
    )
    assert (record.check["model"], record.check["other_models"]) == ("models/m.joblib", ["m.joblib", "m.joblib (2)"])


PLUGIN = """
import os
import numpy as np
from pydantic import SecretStr
from cfcore import Check, Explainer, Finding, Metric, Perturbation, Result, Score, Table, component

def series(X):
    return (np.asarray(X).reshape(len(X), -1).mean(axis=1) > 0).astype(int)

def text(batch):
    if any("7" in each for each in batch):
        raise OSError(f"{'x' * 100} {os.environ['SERVICE_TOKEN']} cannot read {__file__}")
    return [0] * len(batch)

class Foreign:
    def __init__(self, model, headers, cache):
        self.headers, self.cache = headers, cache

    def explain(self, x):
        raise RuntimeError(f"refused {self.headers['Authorization'].split()[1]}, see {self.cache}/log.txt")

@component
class Remote(Explainer):
    licence: SecretStr
    url: str

    def explain(self, X, model, X_train, *, target=None, seed=0):
        raise RuntimeError(f"{self!r} {self.licence.get_secret_value()} at {self.url}")

class Named(Metric):
    def __init__(self, password, weights):
        self.password, self.weights = password, weights

    def name(self):
        return "named"

    def compute(self, X, X_cf, **kwargs):
        if len(X) < 8:
            raise OSError(f"{self.password} cannot open {self.weights}")
        return np.ones(len(X))

class Shout(Perturbation):
    def __init__(self, apiKey):
        pass

    def perturb(self, text, rng):
        yield text.upper()

class Echo(Check):
    def __init__(self, token, stops=False):
        self.token, self.stops = token, stops

    def run(self, context):
        said = f"{self.token} in {context.path('data.npz')}"
        if self.stops:
            raise ValueError(said)
        scores = [Score("rate", 1, 1, better="higher", reason=said)]
        table = Table("Errors", ["reason"], [[said]], caption=said)
        more = {"summary": said, "findings": [Finding("rate", {}, said, said, [said])]}
        return Result(scores, {"error_text": [said], "lastMessages": [[said]]}, said, views=[table], **more)
"""


@pytest.mark.parametrize("options", [[], ["--workers", "2"]])
def test_nothing_that_a_run_writes_holds_a_secret_or_a_folder(tmp_path, monkeypatch, capsys, options):
    monkeypatch.setenv("SERVICE_TOKEN", "zqxjvkw-0-environment")
    project, elsewhere, out = tmp_path / "zqxjvkw project", tmp_path / "zqxjvkw disk", tmp_path / "zqxjvkw out" / "out"
    for folder in (project, elsewhere):
        folder.mkdir()
        X = np.random.default_rng(0).normal(size=(8, 12))
        np.savez(folder / "data.npz", X=X, X_train=X, X_cf=-X)
    (project / "theirs.py").write_text(PLUGIN)
    (elsewhere / "texts.txt").write_text("He left.\nShe came.\n")
    data = {"X": f"{elsewhere}/data.npz:X", "X_train": f"{project}/data.npz:X_train", "model": "theirs:series"}
    metric = {"use": "theirs:Named", "password": "zqxjvkw'1", "weights": f"{elsewhere}/w.pt"}
    foreign = {"headers": {"Authorization": "Bearer zqxjvkw-2"}, "cache": f"{elsewhere}/cache"}
    explainers = [
        "native_guide",
        {"use": "external", "source": "theirs:Foreign", "parameters": foreign},
        {"use": "theirs:Remote", "licence": "zqxjvkw-3", "url": "https://zqxjvkw:zqxjvkw4@host/v1?token=zqxjvkw5"},
    ]
    texts = {"model": "theirs:text", "texts": f"{elsewhere}/texts.txt"}
    checks = [
        {"use": "evaluate", **data, "X_cf": "data.npz:X_cf", "metrics": [metric]},
        {
            "use": "compare",
            "datasets": [{"name": "d", **data}],
            "explainers": explainers,
            "metrics": ["validity", metric],
        },
        {"use": "invariance", **texts, "perturbation": {"use": "theirs:Shout", "apiKey": "zqxjvkw"}},
        {"use": "bias", **texts},
        {
            "use": "input_space_robustness",
            "model": "theirs:text",
            "generators": ["digits"],
            "n_samples": 8,
            "batch_size": 4,
        },
        {"use": "theirs:Echo", "name": "echo", "token": "zqxjvkw-6", "expect": {"rate": {"min": 2}}},
    ]
    (config := project / "c.yaml").write_text(json.dumps({"checks": checks}))
    assert main(["run", str(config), "--out", str(out), *options]) == 1, capsys.readouterr().err
    assert "zqxjvkw-" not in capsys.readouterr().out
    assert main(["diff", str(out), str(out), "--out", str(out / "changes")]) == 0
    for name in ("all.html", "all.md", "all.tex"):
        assert main(["report", str(out), "--out", str(out / name)]) == 0
    assert leaks(out) == {}
    assert f"crashed: RuntimeError: refused {HIDDEN}, see log.txt" in Result.load(out / "compare.json").cases["failure"]
    assert Result.load(out / "echo.json").notes == [f"{HIDDEN} in data.npz"]

    config.write_text(json.dumps({"checks": [checks[-1], {"use": "theirs:Echo", "token": "zqxjvkw-7", "stops": True}]}))
    assert main(["run", str(config), "--out", str(out)]) == 2
    assert leaks(out) == {}
    assert f"ValueError: {HIDDEN} in data.npz" in (out / "junit.xml").read_text().replace("&lt;", "<").replace(
        "&gt;", ">"
    )


def test_what_python_writes_of_a_result_holds_no_secret_or_folder(tmp_path):
    said = f"zqxjvkw-8 in {tmp_path}/zqxjvkw/w.pt"
    result = Result([Score("a", 1, 0, reason=said)], {"error": [said]}, said, Provenance({"token": "zqxjvkw-8"}))
    for write in (result.save, result.to_csv, result.to_markdown, result.to_latex):
        write(tmp_path / write.__name__)
    result.dashboard(tmp_path / "page.html", open=False)
    assert leaks(tmp_path) == {}
