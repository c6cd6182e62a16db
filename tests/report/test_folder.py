"""A folder of results never passes an earlier run off as the last, and Jenkins can read its junit.xml."""

import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest
import xmlschema

from cfcore import Finding, Result, Score, Verdict, run_config
from cfcore.cli import main
from cfcore_report.junit import JUnit
from cfcore_workers.checkpoints import Checkpoints

SCHEMA = xmlschema.XMLSchema(Path(__file__).parents[1] / "data" / "schemas" / "junit-10.xsd")
CHECKS = """
import os, signal
from cfcore import Check, Result, Score

class Rate(Check):
    def __init__(self, value=0.5, dies=None):
        self.value, self.dies = value, dies
        self.reach("built")

    def reach(self, moment):
        if self.dies == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    def run(self, context):
        self.reach("run")
        return Result([Score("rate", 1 / (1 / self.value), 9, better="higher")])
"""


@pytest.fixture
def config(tmp_path):
    """Write a config with a check of each name, given its further lines."""
    (tmp_path / "mine.py").write_text(CHECKS)

    def write(**checks):
        check = '[[checks]]\nuse = "mine:Rate"\nname = "{}"\nexpect.rate.min = 0.4\n{}\n'
        (path := tmp_path / "c.toml").write_text("".join(check.format(*each) for each in checks.items()))
        return str(path)

    return write


def faults(out):
    SCHEMA.validate(out / "junit.xml")
    root = ElementTree.parse(out / "junit.xml").getroot()
    return [each.text for each in root.iter() if each.tag in ("failure", "error")]


ODD = '<b a="1">&amp;]]>é😀\x00\x1b\ud800\uffff\n'
PASS, FAIL = Verdict("a", {}, True, "fine"), Verdict("a", {"g": ODD}, False, ODD)


@pytest.mark.parametrize("error", [None, ODD], ids=["finished", "stopped"])
@pytest.mark.parametrize("suites", [[], [[]], [[PASS]], [[FAIL]], [[PASS, PASS, FAIL], [], [FAIL]]])
def test_junit_is_valid_by_the_schema_of_jenkins(tmp_path, suites, error):
    texts = {"notes": [ODD], "summary": [ODD], "findings": [Finding("a", {}, ODD, ODD)], "name": ODD}
    JUnit(error).export([Result([Score("a", 1, 1)], verdicts=each, **texts) for each in suites], tmp_path / "junit.xml")
    assert len(faults(tmp_path)) == sum(each.count(FAIL) for each in suites) + bool(error)


@pytest.mark.parametrize(("moment", "is_first"), [("built", False), ("run", False), ("built", True)])
def test_a_killed_run_leaves_nothing_that_passes(config, tmp_path, python, moment, is_first):
    out = tmp_path / "out"
    if not is_first:
        assert (main(["run", config(a="", b=""), "--out", str(out)]), faults(out)) == (0, [])
        assert "All 2 expectations hold" in (out / "report.html").read_text()
    killed = python("-m", "cfcore", "run", config(a="", b=f'dies = "{moment}"'), "--out", out, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert ["did not finish" in text for text in (*faults(out), (out / "report.html").read_text())] == [True, True]
    assert main(["report", str(out)]) == main(["report", str(out / "b.json")]) == 2
    assert is_first or Result.load(out / "b.json").passed
    assert (main(["run", config(a="", b=""), "--out", str(out)]), faults(out), main(["report", str(out)])) == (0, [], 0)


def test_a_refused_config_leaves_none_of_the_folders_that_it_made(config, tmp_path):
    assert main(["run", config(a="valeu = 1"), "--out", str(tmp_path / "deep" / "out")]) == 2
    assert not (tmp_path / "deep").exists()


def test_two_configs_may_share_a_folder(config, tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    for folder, lines in ((old, ""), (new, "value = 0.45")):
        main(["run", config(a=lines), "--out", str(folder)])
        main(["run", config(b=""), "--out", str(folder)])
    assert (main(["diff", str(old), str(old)]), main(["diff", str(old), str(new)])) == (0, 1)
    assert main(["report", str(new)]) == 0
    assert "All 2 expectations hold" in (new / "report.html").read_text()


KILLED_ON_IMPORT = """
import os, signal, sys
from cfcore.cli import main

slow = ("numpy", "pydantic", "rich", "scipy")
sys.addaudithook(lambda event, args: event == "import" and args[0] in slow and os.kill(os.getpid(), signal.SIGKILL))
main()
"""


@pytest.mark.parametrize("command", ["run", "demo", "diff"])
def test_a_kill_during_the_slow_imports_leaves_nothing_that_passes(config, tmp_path, python, command):
    main(["run", config(a=""), "--out", str(out := tmp_path / "out")])
    arguments = {"run": [config(a="")], "demo": [], "diff": [out, out]}[command]
    assert python("-c", KILLED_ON_IMPORT, command, *arguments, "--out", out, check=False).returncode == -signal.SIGKILL
    assert ["did not finish" in text for text in (*faults(out), (out / "report.html").read_text())] == [True, True]


@pytest.mark.parametrize(
    ("options", "status", "failures"),
    [(["--workers", "two"], 2, 1), (["--wrokers", "2"], 2, 1), (["--out"], 2, 0), (["--help"], 0, 0)],
)
@pytest.mark.parametrize("folder", [[], ["--out", "out"]])
def test_a_wrong_option_leaves_nothing_that_passes(config, tmp_path, monkeypatch, folder, options, status, failures):
    monkeypatch.chdir(tmp_path)
    main(["run", config(a=""), *folder])
    with pytest.raises(SystemExit, match=str(status)):
        main(["run", config(a=""), *folder, *options])
    assert len(faults(tmp_path / ("out" if folder else "cfcore-results"))) == failures


@pytest.mark.parametrize("options", [[], ["--workers", "two"]])
def test_a_folder_that_another_run_holds_is_not_touched(config, tmp_path, python, options):
    main(["run", config(a=""), "--out", str(out := tmp_path / "out")])
    with Checkpoints(out, resume=False) as held:
        held.claim()
        assert python("-m", "cfcore", "run", config(a=""), "--out", out, *options, check=False).returncode == 2
    assert (faults(out), main(["report", str(out)])) == ([], 0)


def test_a_run_from_python_replaces_the_reports_that_it_finds(config, tmp_path):
    out = tmp_path / "out"
    run_config(config(a=""), out)
    assert not (out / "junit.xml").exists()
    main(["run", config(a=""), "--out", str(out)])
    run_config(config(a="value = 0.25"), out)
    assert faults(out) == ["rate is 0.25; expected at least 0.4"]
    with pytest.raises(ZeroDivisionError):
        run_config(config(a="value = 0"), out)
    assert (faults(out), main(["report", str(out)])) == (["ZeroDivisionError: division by zero"], 2)


def test_running_only_some_checks_leaves_the_others_in_force(config, tmp_path):
    out = tmp_path / "out"
    main(["run", config(a="", b="value = 0.25"), "--out", str(out)])
    run_config(config(a="", b="value = 0.25"), out, only="a")
    assert not (out / "junit.xml").exists()
    assert main(["report", str(out)]) == 0
    assert "1 of 2 expectations failed" in (out / "report.html").read_text()


def test_running_only_some_checks_does_not_finish_a_run_that_stopped(config, tmp_path):
    out = tmp_path / "out"
    main(["run", config(a="", b=""), "--out", str(out)])
    assert main(["run", config(a="", b="value = 0"), "--out", str(out)]) == 2
    run_config(config(a="", b="value = 0"), out, only="a")
    assert [main(["report", str(out / name)]) for name in ("", "b.json", "a.json")] == [2, 2, 0]


def test_a_diff_that_stops_leaves_no_earlier_pass(config, tmp_path):
    out, changes = tmp_path / "out", tmp_path / "changes"
    main(["run", config(a=""), "--out", str(out)])
    assert (main(["diff", str(out), str(out), "--out", str(changes)]), faults(changes)) == (0, [])
    assert main(["diff", str(out), str(tmp_path / "missing"), "--out", str(changes)]) == 2
    assert len(faults(changes)) == 1
