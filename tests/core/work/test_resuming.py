import contextlib
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys

import numpy as np
import pytest

from cfcore import Result, run_config
from cfcore.work.checkpoints import Checkpoints
from tests.core.work.conftest import CHECKS, wait_for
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
            assert "it is still going" in (project.folder / "out" / "junit.xml").read_text()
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


STATEFUL = {
    "lazy": "def base():\n global W\n if W is None: W = 1\n return W\nW = None",
    "memo": "def base(): return MEMO.setdefault(len(MEMO), 1)\nMEMO = {}",
    "unpicklable once loaded": "import threading\nBOX = []\ndef base(): BOX[:] = [threading.Lock()]; return 1",
}


@pytest.mark.parametrize("source", STATEFUL.values(), ids=STATEFUL)
def test_a_model_that_its_calls_change_is_resumed_in_every_check(project, source):
    models = project.folder / "models.py"
    models.write_text(models.read_text().replace('    """Log the call', '    base()\n    """Log the call') + source)
    for checks in (["bias", "series"], ["compare"]):
        assert project.run(checks) == project.run(checks, "--resume")
        assert {kind for kind, *_ in project.calls()} <= {"compared"}  # It confirms the saved counterfactuals.
    assert "Runs reused: 4 of 4." in Result.load(project.folder / "out" / "compare.json").notes[-1]


TRAINING = """
import cfcore
class Fixed:
    p, asked = 0.25, []
    def __call__(self, texts):
        self.asked.append(texts)
        return [self.p] * len(texts)
model = Fixed()
@cfcore.component
class Train(cfcore.Check):
    p: float
    early: bool
    def run(self, context): ...
    def prepare(self, context):
        adapter = cfcore.Model(model)
        if self.early:
            model.p = self.p
        def run():
            model.p = self.p
            return cfcore.Result([cfcore.Score("mean_score", adapter.predict_proba(["a"])[0, 1], 1)])
        return cfcore.Plan(run)
class Count(cfcore.Check):
    def run(self, context): return cfcore.Result([cfcore.Score("calls", len(model.asked), 1)])
"""
ASK = '[[checks]]\nname = "{}"\nuse = "mean_score"\nmodel = "mine:model"\ntexts = ["{}"]\n'.format
OWN = '[[checks]]\nname = "{}"\nuse = "mine:{}"\n'.format


def resumed(folder, config):
    (folder / "mine.py").write_text(TRAINING)
    (folder / "c.toml").write_text(config)
    return [result.scores[0].value for result in run_config(folder / "c.toml", folder / "out", resume=True).values()]


@pytest.mark.parametrize("early", ["false", "true"])
def test_a_model_that_a_third_partys_check_trains_is_not_taken_for_the_one_that_was_loaded(tmp_path, early):
    for p in (0.5, 0.75):
        config = f"{ASK('a', 'a')}{OWN('t', 'Train')}p = {p}\nearly = {early}\n{ASK('b', 'a')}"
        assert resumed(tmp_path, config) == [p if early == "true" else 0.25, p, p]


def test_a_third_partys_check_that_leaves_a_model_alone_costs_no_work(tmp_path):
    config = ASK("a", "a") + OWN("between", "Count") + ASK("b", "b") + OWN("after", "Count")
    assert [resumed(tmp_path, config)[-1] for _ in range(2)] == [2, 0]


def test_work_done_while_a_new_folders_config_is_prepared_outlasts_an_error(project, monkeypatch):
    monkeypatch.setitem(CHECKS, "compare", CHECKS["compare"] + "\nbatch_size = 5")

    def calls_after(status, out):
        project.run(["compare"], "--resume", status=status, out=out)
        return sum(rows == "5" for *_, rows in project.calls())

    project.order("raise", "compared", 12)
    assert calls_after(2, "out") + calls_after(0, "out") == calls_after(0, "fresh") + 1
