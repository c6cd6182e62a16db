import contextlib
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import types

import numpy as np
import pytest

from cfcore.work.checkpoints import Checkpoints
from cfcore.work.fingerprint import fingerprint
from tests.core.work.conftest import wait_for
from tests.samples import DATA

THREE = ["series", "bias", "compare"]


def test_a_run_killed_again_and_again_equals_one_left_alone_and_repeats_only_what_was_in_flight(project, plain_run):
    results, calls = plain_run
    made = []
    for kind, number in (("series", 2), ("series", 9), ("text", 5), ("compared", 70)):
        project.order("kill", kind, number)
        project.run(THREE, "--resume", status=-signal.SIGKILL)
        made += project.calls()
    assert project.run(THREE, "--resume") == {name: results[name] for name in THREE}

    def count(kind, log):
        return sum(name == kind for name, *_ in log)

    made += project.calls()
    assert count("series", made) <= count("series", calls) + 2
    assert count("text", made) <= count("text", calls) + 1
    assert count("compared", project.calls()) < count("compared", calls)


def test_only_what_has_changed_is_done_again_and_only_on_request(project):
    def rows(*options):
        result = project.run(["bias"], *options)["bias"]
        return sum(int(size) for *_, size in project.calls()), result

    [(first, before), (again, _), (resumed, after)] = rows(), rows(), rows("--resume")
    assert (first, again, resumed, after) == (120, 120, 0, before)
    texts, models = project.folder / "texts.txt", project.folder / "models.py"
    texts.write_text(texts.read_text().replace("39", "99"))
    assert rows("--resume")[0] == 10
    models.write_text(models.read_text().replace("WEIGHT = 0.25", "WEIGHT = 0.5"))
    assert rows("--resume")[0] == 120
    (project.folder / "imported_late.py").write_text("WEIGHT = 1")
    assert rows("--resume")[0] == 120
    with contextlib.closing(sqlite3.connect(project.folder / "out" / "checkpoints.sqlite")) as database:
        assert database.execute("SELECT count(*) FROM calls").fetchone() == (12,)


def test_a_second_run_in_one_folder_is_refused_and_touches_nothing(project):
    project.order("dawdle", "text", 3)
    with project.start(["bias"]) as first:
        try:
            wait_for(project.obeyed)
            assert "Another run is using out" in project.run(["bias"], status=2)
            project.run([], status=2)
            assert not (project.folder / "out" / "junit.xml").exists()
        finally:
            first.send_signal(signal.SIGINT)
    assert first.returncode == 130


@pytest.mark.parametrize("limit", [2_000, 60_000])
def test_with_no_room_to_write_earlier_results_stay_whole(project, limit):
    before = project.run(["bias"])

    def restrict():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    command = [sys.executable, "-m", "cfcore", "run", "c.toml", "--out", "out"]
    project.log.write_text("")
    done = subprocess.run(command, cwd=project.folder, preexec_fn=restrict, capture_output=True, text=True)
    assert (done.returncode, "out/" in done.stderr) == (2, True)
    assert {"bias": project.content("out", "bias")} == before == project.run(["bias"], "--resume")


def test_a_damaged_file_is_named(project):
    (project.folder / "out").mkdir()
    (project.folder / "out" / "checkpoints.sqlite").write_text("not a database" * 99)
    assert "checkpoints.sqlite cannot be used: file is not a database. Delete it" in project.run(["bias"], status=2)


ANSWER = [np.array([[0.25, np.nan]]), np.array(["é", 1, True], dtype=object), np.array([], dtype=str)]


def test_the_stored_sample_of_version_1_opens_whole(tmp_path):
    shutil.copy(DATA / "checkpoints" / "v1.sqlite", tmp_path / "checkpoints.sqlite")
    with Checkpoints(tmp_path, resume=True) as checkpoints:
        checkpoints.put(b"new", ANSWER)
        checkpoints.put(b"tuples", [np.fromiter([(1, 2)], object)])
        assert repr(checkpoints.get(b"sample")) == repr(checkpoints.get(b"new")) == repr(ANSWER)
        assert checkpoints.get(b"tuples") is None


FITTED = """
import sys
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from cfcore.work.fingerprint import fingerprint
for ending, C in (("a", 1), ("b", 1), ("a", 2)):
    exec(f"def clean(text): return text + {ending!r}")
    model = make_pipeline(TfidfVectorizer(preprocessor=clean), RandomForestClassifier(5 * C, random_state=0))
    print(fingerprint(GridSearchCV(model, {}, cv=2).fit(["good day", "bad day"] * 2, [1, 0] * 2).predict))
"""


def test_a_model_fitted_anew_is_known_again_unless_its_data_or_code_differ(python):
    first, second = (python("-c", FITTED).stdout.split() for _ in range(2))
    assert (first, len(set(first))) == (second, 3)


def test_a_keras_model_is_known_by_its_layers_and_weights_whatever_the_time(monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    keras = pytest.importorskip("keras")

    def built(weight=1, activation="softmax", **attributes):
        keras.utils.clear_session()
        model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(2, activation, use_bias=False)])
        model.set_weights([np.full((1, 2), weight)])
        vars(model.layers[0]).update(attributes)
        return fingerprint(model.predict)

    first = built()
    time.sleep(1)
    assert built() == first
    assert len({first, built(weight=2), built(activation="sigmoid"), built(scale=2)}) == 4


def test_what_cannot_be_pickled_is_never_taken_for_the_same():
    endless = (n for n in range(9))
    assert fingerprint(lambda: next(endless)) != fingerprint(lambda: next(endless))


@pytest.mark.parametrize(
    "source",
    [
        "class M:\n rules = [1]\n def add(self): self.rules.append(0)\nmodel = M()",
        "RULES = [1]\ndef model(): RULES.append(0); return RULES[0]",
        "import collections\nmodel = collections.defaultdict(lambda: 1)",
        "import typing\nclass M(typing.NamedTuple):\n a: int\n def f(self): return 1\nmodel = M(0)",
        "import functools\nclass M: ...\nmodel = functools.update_wrapper(M(), len); model.w = 1",
        "import functools\n@functools.cache\ndef load(): return 1\nmodel = functools.partial(lambda: load())",
        "def model(): ...\nmodel.w = 1",
        "import types\nmodel = types.SimpleNamespace(own=types.ModuleType('own')); model.own.w = 1",
        "import numba\nmodel = numba.njit(lambda: 1)",
        "import shutil\nmodel = shutil.ignore_patterns('1')",
        "import cfcore\nclass D(cfcore.Distance):\n def between(self, a, b): ...\nmodel = D(); model.w = 1",
        "model = {n: [n] for n in range(999)} | {'w': 1}",
    ],
)
def test_a_change_anywhere_in_a_model_is_seen_and_nothing_else(source, monkeypatch):
    def built(text):
        monkeypatch.setitem(sys.modules, "mine", module := types.ModuleType("mine"))
        exec(text, vars(module))
        return fingerprint(module.model)

    assert built(source) == built(source) != built(source.replace("1", "2"))


@pytest.mark.parametrize(
    "source",
    [
        "def model(): return load('here/w.pt')",
        "import functools\n@functools.cache\ndef weights(): return load(HERE / 'w.pt')\ndef model(): weights()",
        "NAME = 'w.pt'\ndef model(): return load(HERE / NAME)",
        "FILE = HERE / 'w.pt'\ndef model(): return load(FILE)",
        "def model(name='w.pt'): return load(HERE / name)",
        "class M: ...\nmodel = M(); model.file = str(HERE / 'w.pt')",
    ],
)
def test_weights_that_a_model_loads_when_called_are_seen_but_not_its_log(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "mine", module := types.ModuleType("mine"))
    module.HERE = tmp_path / "here"
    module.HERE.mkdir()
    exec(compile(f"{source}\nmodel.log = 'calls.log'", module.HERE / "mine.py", "exec"), vars(module))

    def after(file, content):
        (tmp_path / file).write_text(content)
        return fingerprint(module.model)

    assert after("here/w.pt", "1") == after("here/w.pt", "1") == after("calls.log", "1") != after("here/w.pt", "2")
