import contextlib
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys

import numpy as np
import pytest

from cfcore import Result
from cfcore_workers.checkpoints import Checkpoints
from tests.samples import DATA
from tests.workers.conftest import CHECKS, wait_for

THREE = ["series", "bias", "compare"]


@pytest.mark.slow
def test_a_run_killed_again_and_again_equals_one_left_alone_and_reuses_its_work(project, plain_run):
    results, calls = plain_run
    for kind, number in (("series", 2), ("series", 9), ("text", 5), ("compared", 70)):
        project.order("kill", kind, number)
        project.run(THREE, "--resume", status=-signal.SIGKILL)
    assert project.run(THREE, "--resume") == {name: results[name] for name in THREE}

    def rows(kind, log):
        return sum(int(size) for name, _, size in log if name == kind)

    assert all(rows(kind, project.calls()) < rows(kind, calls) * 0.6 for kind in ("series", "text"))
    assert "Runs reused: 0" not in str(Result.load(project.folder / "out" / "compare.json").notes)


def test_only_what_has_changed_is_done_again_and_only_on_request(project):
    def reused(*options):
        project.run(["bias"], *options)
        found = re.search(r"reused (\d+) stored", Result.load(project.folder / "out" / "bias.json").notes[-1])
        return int(found[1]) if found else 0

    assert [reused(), reused(), reused("--resume")] == [0, 0, 120]
    texts, models = project.folder / "texts.txt", project.folder / "models.py"
    texts.write_text(texts.read_text().replace("39", "99"))
    assert reused("--resume") == 110
    models.write_text(models.read_text().replace("WEIGHT = 0.25", "WEIGHT = 0.5"))
    assert reused("--resume") == 0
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


@pytest.mark.slow
@pytest.mark.parametrize("limit", [2_000, 60_000])
def test_with_no_room_to_write_earlier_results_stay_whole(project, limit):
    before = project.run(["bias"])

    def restrict():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    command = [sys.executable, "-m", "cfcore", "run", "c.toml", "--out", "out"]
    project.log.write_text("")
    # The project's environment writes no bytecode, which the limit would cut short.
    options = {"cwd": project.folder, "env": project.environment, "capture_output": True, "text": True}
    done = subprocess.run(command, preexec_fn=restrict, **options)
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
    with Checkpoints(tmp_path, resume=True) as checkpoints:
        assert repr(checkpoints.get(b"sample")[0]) == repr(checkpoints.get(b"new")[0]) == repr(ANSWER)
        assert checkpoints.get(b"tuples") is None


def test_a_folder_with_the_stored_sample_can_be_resumed(project, plain_run):
    (project.folder / "out").mkdir()
    shutil.copy(DATA / "checkpoints" / "v1.sqlite", project.folder / "out" / "checkpoints.sqlite")
    assert project.run(["bias"], "--resume")["bias"] == plain_run[0]["bias"]


def test_work_done_while_a_new_folders_config_is_prepared_outlasts_an_error(project, monkeypatch):
    monkeypatch.setitem(CHECKS, "compare", CHECKS["compare"] + "\nbatch_size = 5")
    project.order("raise", "compared", 12)
    project.run(["compare"], status=2)
    project.run(["compare"], "--resume")
    assert "reused 55 stored" in Result.load(project.folder / "out" / "compare.json").notes[-1]
