"""What a CI server sees: junit.xml, and configs as pytest's tests."""

from xml.etree import ElementTree

import pytest

from cfcore import InputError, Result, Score, Verdict, run_config
from cfcore.cli import main
from cfcore_report.junit import JUnit

CHECKS = """
from cfcore import Check, Result, Score

class Half(Check):
    def run(self, context):
        return Result([Score("rate", 0.5, 9, (0.3, 0.7))], notes="A note.")

class Crash(Check):
    def run(self, context):
        return 1 / 0
"""
CONFIG = """
[[checks]]
name = "sure"
use = "mine:Half"
expect = { rate = [{ min = 0.2, confident = true }, { max = 0.5 }] }

[[checks]]
name = "unsure"
use = "mine:Half"
expect = { rate = { min = 0.4, confident = true } }

[[checks]]
name = "free"
use = "mine:Half"
"""
CRASH = '[[checks]]\nname = "crash"\nuse = "mine:Crash"\n'


@pytest.fixture
def config(tmp_path):
    (tmp_path / "mine.py").write_text(CHECKS)
    (tmp_path / "cfcore-gates.toml").write_text(CONFIG)
    return tmp_path / "cfcore-gates.toml"


def totals(element):
    return [int(element.get(name, 0)) for name in ("tests", "failures", "errors", "skipped")]


def test_a_run_writes_a_test_for_each_verdict(config, tmp_path):
    assert main(["run", str(config), "--out", str(tmp_path / "out")]) == 1
    root = ElementTree.parse(tmp_path / "out" / "junit.xml").getroot()
    assert list(map(totals, [root, *root])) == [[4, 1, 0, 0], [1, 1, 0, 0], [2, 0, 0, 0], [1, 0, 0, 1]]
    names = [(case.get("classname"), case.get("name")) for case in root.iter("testcase")]
    assert names == [("unsure", "rate"), ("sure", "rate"), ("sure", "rate (2)"), ("free", "expectations")]
    assert "interval is 0.3 to 0.7" in root.find(".//failure").get("message")


@pytest.mark.parametrize(
    ("text", "tests", "cause"), [(CONFIG + CRASH, 5, "ZeroDivisionError"), ("[", 1, "invalid TOML")]
)
def test_a_run_that_stops_replaces_the_earlier_file_with_its_error(config, tmp_path, text, tests, cause):
    arguments = ["run", str(config), "--out", str(tmp_path / "out")]
    main(arguments)
    config.write_text(text)
    assert main(arguments) == 2
    root = ElementTree.parse(tmp_path / "out" / "junit.xml").getroot()
    assert (totals(root)[::2], cause in root.find(".//error").text) == ([tests, 1], True)


def test_results_that_a_stopped_run_left_in_place_are_not_taken_for_its_own(config, tmp_path, capsys):
    out = tmp_path / "out"
    run = ["run", str(config), "--out", str(out)]
    main(run)
    config.write_text(CRASH + CONFIG)
    assert main(run) == main(["diff", str(out), str(out)]) == main(["report", str(out / "sure.json")]) == 2
    assert capsys.readouterr().err.count("the last did not finish") == 2
    assert "The run stopped" in (out / "report.html").read_text()
    config.write_text(CONFIG)
    assert (main(run), main(["report", str(out)])) == (1, 0)


def test_markup_and_control_characters_stay_text(tmp_path):
    odd, shown = '<b a="1">&amp;]]>é\x00\x1b\ud800\uffff', r'<b a="1">&amp;]]>é\x00\x1b\ud800\uffff'
    JUnit().export(
        [Result([Score("a", 1, 1)], {}, odd, name=odd, verdicts=[Verdict("a", {"g": odd}, False, odd)])], tmp_path / "j"
    )
    [suite] = ElementTree.parse(tmp_path / "j").getroot()
    failure = suite.find(".//failure")
    assert {suite.get("name"), failure.text, failure.get("message"), suite.find("system-out").text} == {shown}
    assert suite.find("testcase").get("name") == f"a [g={shown}]"


def test_pytest_runs_each_check_as_a_test(config, tmp_path, python):
    config.write_text(CONFIG + CRASH + '[[checks]]\nuse = "bais"')
    (tmp_path / "other.toml").write_text("not a config")
    out = python("-m", "pytest", "-v", cwd=tmp_path, check=False).stdout
    for name, outcome in {
        "sure": "PASSED",
        "unsure": "FAILED",
        "free": "SKIPPED",
        "crash": "FAILED",
        "bais": "FAILED",
    }.items():
        assert f"cfcore-gates.toml::{name} {outcome}" in out
    assert "\nrate is 0.5, but its 95% interval is 0.3 to 0.7; expected at least 0.4 over the whole interval\n" in out
    assert ("return 1 / 0" in out, "Did you mean 'bias'" in out, "Note: A note." in out) == (True, True, True)


def test_pytest_names_the_fault_of_a_config_without_a_traceback(config, tmp_path, python):
    config.write_text("sead = 1")
    done = python("-m", "pytest", cwd=tmp_path, check=False)
    assert (done.returncode, "Did you mean 'seed'" in done.stdout, "config.py" in done.stdout) == (2, True, False)


def test_the_plugin_imports_nothing_until_there_is_a_config(tmp_path, python):
    light = {"cfcore", "cfcore.facade", "cfcore.hooks", "cfcore_report", "cfcore_report.pytest_plugin"}
    loaded = '{name for name in sys.modules if name.startswith(("cfcore", "pydantic", "numpy"))}'
    (tmp_path / "test_a.py").write_text(f"import sys\ndef test(): assert {loaded} == {light}")
    assert "1 passed" in python("-m", "pytest", "-p", "no:hypothesispytest", cwd=tmp_path).stdout


def test_only_picks_checks_by_name(config):
    assert list(run_config(config, only=["free", "sure"])) == ["sure", "free"]
    with pytest.raises(InputError, match="Did you mean 'free'"):
        run_config(config, only="fre")
