"""The kit passes every built-in, and catches a faulty plugin for each of its rules."""

import pickle
import random
import re
import sys

import numpy as np
import pytest

from cfcore import DTW, ConformanceError, Distance, InputError, check_component, check_plugin, conformance_trials
from cfcore.cli import main
from cfcore.registry import installed_plugins
from cfcore_authoring.conformance.component_rules import rules_for
from tests.conftest import ROOT

CONTRACT, RELOAD, PICKLES = "keeps its contract", "parameters reload", "pickles"
INPUTS, SEED, GLOBAL = "leaves its inputs untouched", "repeats with a seed", "leaves global random state alone"
PROCESS, BOUNDS = "answers alike in another process", "stays within its bounds"
SYMMETRY, FAST = "is symmetric if it says so", "paired and pairwise equal between"
FAULTS = {
    "Sound": {},
    "Change": {},
    "GivesWeights": {},
    "DrawsOnImport": {},
    "RichParameters": {},
    "Uncapped": {},
    "OnBaseModel": {},
    "FailsOnUnchanged": {CONTRACT: "(On series of one channel, left unchanged.)"},
    "Inverted": {CONTRACT: "False for typical series"},
    "Overwrites": {INPUTS: "its own parameter scale: None, then 1"},
    "UnseededThreshold": {SEED: "two runs differ"},
    "SeedsLate": {GLOBAL: "calls numpy.random.seed on import or on first use"},
    "CasesPastOne": {BOUNDS: "change is 7"},
    "Lost": {"loads": "No module named 'faulty_cf.nowhere'"},
    "Negative": {CONTRACT: "not negative, but got -"},
    "NeedsExample": {CONTRACT: "NeedsExample.scale: this is required"},
    "ScoresColumns": {CONTRACT: "compute must return a number or numbers of shape (12,)"},
    "OnlyNaN": {CONTRACT: "no number but NaN"},
    "NeedsWeights": {CONTRACT: "it needs weights, which its example_inputs must give"},
    "MinusOne": {CONTRACT: "True or False for each series"},
    "DropsAnAxis": {CONTRACT: "of shape (2, 32)"},
    "OneShort": {CONTRACT: "was asked for 1 texts"},
    "Endless": {CONTRACT: "must stop by itself"},
    "FailsOnEmpty": {CONTRACT: "(On the text ''.)"},
    "HidesAScore": {CONTRACT: "its Plan must list the score 'one'"},
    "TakesFunction": {RELOAD: "Its parameter norm holds a numpy.ufunc"},
    "TellsTupleFromList": {RELOAD: "it answers otherwise"},
    "HoldsLambda": {PICKLES: "lambda"},
    "LocksOnUse": {PICKLES: "lock"},
    "Rounds": {INPUTS: "It changed A."},
    "SortsTraining": {INPUTS: "It changed X_train."},
    "EditsQueries": {INPUTS: "It changed X."},
    "RewritesData": {INPUTS: "It changed files."},
    "IgnoresSeed": {SEED: "two runs differ on a draw of 1"},
    "KeepsItsOwnStream": {SEED: "two runs differ"},
    "Reseeds": {GLOBAL: "the global numpy.random"},
    "UsesRandom": {SEED: "two runs differ", GLOBAL: "the global random"},
    "SeedsOnImport": {GLOBAL: "calls random.seed on import or on first use"},
    "DrawsFromASet": {PROCESS: "A new process answers otherwise"},
    "Unbounded": {BOUNDS: "outside its bounds of 0 to 100"},
    "PastOne": {BOUNDS: "changed out of all recognition, outside its bounds"},
    "Lopsided": {SYMMETRY: "but d(b, a) is"},
    "NeverZero": {SYMMETRY: "d(a, a) is 1"},
    "SquaresInPairwise": {FAST: "pairwise(A, B) gives"},
    "PrunesTooMuch": {FAST: "pairwise_within gives inf"},
    "PairsOneChannel": {FAST: "On series of three channels, paired(A, B) gives"},
    "RanksTheBatch": {"judges each series alone": "4 of 8 get another verdict"},
}


@pytest.mark.slow
@pytest.mark.parametrize("plugin", [plugin.name for plugin in installed_plugins().plugins if plugin.built_in])
def test_every_built_in_keeps_every_rule(plugin, capsys):
    status = main(["check-plugin", plugin])
    out = capsys.readouterr().out
    assert (status, out.endswith(" 0 broken, 0 skipped.\n")) == (0, True), out
    for entry in (entry for entry in installed_plugins().built_ins() if entry.plugin.name == plugin):
        assert re.search(rf"^PASS .*[ /]{re.escape(entry.name)}\b", out, re.MULTILINE)


@pytest.fixture(scope="module")
def printed(python, pip_install, tmp_path_factory):
    site = pip_install(tmp_path_factory.mktemp("site"), ROOT / "tests" / "data" / "plugins" / "faulty")
    done = python("-m", "cfcore", "check-plugin", "faulty", path=site, check=False)
    assert (done.returncode, done.stderr) == (1, "")
    return done.stdout


def failures(out, subject):
    return dict(re.findall(rf"^FAIL .*{subject}: (.*)\n((?:  .*\n)+)", out, re.MULTILINE))


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_breaks_its_own_rule_alone_and_is_told_how_to_mend_it(printed, name):
    found = failures(printed, f"faulty/{name}")
    assert found.keys() == FAULTS[name].keys()
    assert bool(re.search(rf"^PASS .* faulty/{name} ", printed, re.MULTILINE)) is not bool(found)
    for rule, message in FAULTS[name].items():
        assert message in found[rule]
        assert "To mend it: " in found[rule]


def test_each_rule_has_a_fault_to_catch():
    rules = {rule.name for kind in installed_plugins().kinds for rule in rules_for(kind)}
    assert rules | {"loads"} == {rule for faults in FAULTS.values() for rule in faults} | {"can be built"}


def test_a_heavy_manifest_and_an_unmarked_hook_are_caught(printed):
    found = failures(printed, r"\(package faulty-cf 1.2.3\)")
    assert "cfcore_demos lacks @hookimpl" in found["loads"]
    assert re.search("imports .*numpy", found["has a light manifest"])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("1 / 0", "loads\n  failed to load: ZeroDivisionError"),
        ("import time; time.sleep(1.6)", "light manifest\n  Reading the hooks of bad_cf takes"),
        ("@hookimpl\ndef cfcore_demos(): return {'a': 'none.toml'}", "none.toml: cannot be read"),
    ],
)
def test_a_plugin_that_is_faulty_as_a_whole(add_plugin, source, message):
    add_plugin("bad_cf", "bad", source)
    with pytest.raises(ConformanceError, match=message):
        check_plugin("bad")


OTHER_KINDS = """
from pathlib import Path
from cfcore import Command, Component, ReportFormat, hookspec
class Idle(Command):
    def run(self, arguments): return 0
class Clashing(Idle):
    def configure(self, parser): parser.add_argument("--debug")
class Silent(ReportFormat):
    def render(self, results): return None
class Ascii(ReportFormat):
    def render(self, results): return results[0].name.encode("ascii")
class Widget(Component): ...
class Sized(Widget):
    def __init__(self, size): ...
class Plain: ...
@hookspec("odd_cf:Widget")
def widgets(): ...
@hookspec("odd_cf:Plain")
def plains(): ...
@hookspec()
def assets(): ...
import sys, types
sys.modules["odd_specs"] = specs = types.ModuleType("odd_specs")
specs.cfcore_widgets, specs.cfcore_plains, specs.cfcore_assets = widgets, plains, assets
@hookimpl
def cfcore_hookspecs(): return {"own": "odd_specs"}
"""


@pytest.fixture
def offer(add_plugin, monkeypatch):
    """Install the plugin "odd", which specifies three kinds, and offers one target under the name "it"."""
    monkeypatch.setitem(sys.modules, "odd_specs", None)

    def offer(kind, target):
        hook = f"@hookimpl\ndef cfcore_{kind}(): return {{'it': {target}}}"
        add_plugin("odd_cf", "odd", OTHER_KINDS + hook)

    return offer


KINDS = "readers", "model_loaders", "report_formats", "commands", "grammars", "settings", "backends"


@pytest.mark.parametrize(
    ("kind", "target", "message"),
    [
        *((kind, "'nowhere:It'", "No module named 'nowhere'") for kind in (*KINDS, "widgets", "plains", "assets")),
        ("settings", "'math:pi'", "is not a function"),
        ("assets", "Path('absent.bin')", "absent.bin, which does not exist"),
        ("hookspecs", "'nowhere'", "No module named 'nowhere'"),
        ("hookspecs", "'json'", "no function that is marked with @hookspec()"),
    ],
)
def test_a_broken_entry_of_any_kind_is_reported(offer, capsys, kind, target, message):
    offer(kind, target)
    assert main(["plugins"]) == 0
    assert re.search(f"error: .*{re.escape(message)}", capsys.readouterr().out)
    with pytest.raises(ConformanceError, match=re.escape(message)):
        check_plugin("odd")


def test_a_reader_that_no_suffix_could_pick_is_reported(add_plugin):
    add_plugin("odd_cf", "odd", "@hookimpl\ndef cfcore_readers(): return {'.dot': 'cfcore_tables.readers:Csv'}")
    with pytest.raises(ConformanceError, match="matches no file. Name it by its suffix"):
        check_plugin("odd")


def test_implementing_a_third_partys_hook_is_not_taken_for_importing_every_plugin(add_plugin):
    spec = "from cfcore import hookspec\n@hookspec()\n@hookimpl\ndef cfcore_things(): return {}\n"
    add_plugin("maker", "maker", spec + "@hookimpl\ndef cfcore_hookspecs(): return {'own': 'maker'}")
    add_plugin("odd_cf", "odd", "@hookimpl\ndef cfcore_things(): return {'a': 'json:loads'}")
    check_plugin("odd")


def test_a_hook_whose_contract_is_missing_stops_no_command(add_plugin, capsys):
    spec = "from cfcore import hookspec\n@hookspec('nowhere:It')\n@hookimpl\ndef cfcore_things(): return {'a': 'a:B'}"
    add_plugin("odd_cf", "odd", spec + "\n@hookimpl\ndef cfcore_hookspecs(): return {'own': 'odd_cf'}")
    assert [main(command.split()) for command in ("plugins", "schema", "check-plugin odd")] == [0, 0, 1]
    assert "error: The hookspec 'odd/own' of the plugin 'odd'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("kind", "target", "message"),
    [
        ("commands", "Clashing", f"{CONTRACT}\n.*conflicting option string: --debug"),
        ("report_formats", "Silent", f"{CONTRACT}\n.*str or bytes, but got None"),
        ("report_formats", "Ascii", f"{CONTRACT}\n.*UnicodeEncodeError"),
        ("widgets", "Sized", "can be built\n.*Sized.size: this is required"),
    ],
)
def test_a_component_of_another_kind_breaks_a_rule(offer, kind, target, message):
    offer(kind, target)
    with pytest.raises(ConformanceError, match=message):
        check_plugin("odd")


@pytest.mark.parametrize(
    ("kind", "target", "rules"),
    [
        ("commands", "Idle", [CONTRACT, RELOAD, PICKLES]),
        ("widgets", "Widget", ["can be built", RELOAD, PICKLES]),
        ("plains", "Plain", ["loads"]),
        ("backends", "'json:loads'", ["loads"]),
    ],
)
def test_only_the_rules_that_can_fail_apply(offer, kind, target, rules):
    offer(kind, target)
    check_plugin("odd/it")
    assert [test.rule.name for test in conformance_trials("odd/it")] == rules
    assert main(["describe", "odd/it"]) == 0


@pytest.mark.parametrize(
    ("kind", "name", "remedy"),
    [
        ("readers", "csv", "The plain name means the built-in: write 'one/csv' or 'two/csv' as the file's 'reader'."),
        ("model_loaders", "onnx", "The plain name is ambiguous: write 'one/onnx:SOURCE' or 'two/onnx:SOURCE'."),
        ("commands", "run", "The plain name means the built-in: write 'one/run' or 'two/run'."),
        ("grammars", "en", "cfcore uses the built-in."),
        ("backends", "dask", "cfcore uses the built-in."),
        ("grammars", "nl", None),
        ("hookspecs", "text", None),
    ],
)
def test_a_name_clash_says_what_to_do_for_its_kind(add_plugin, capsys, kind, name, remedy):
    for plugin in ("one", "two"):
        add_plugin(f"{plugin}_cf", plugin, f"@hookimpl\ndef cfcore_{kind}(): return {{{name!r}: 'json'}}")
    main(["plugins"])
    clashes = re.findall(r"^Name clash: .*\)\. (.*)", capsys.readouterr().out, re.MULTILINE)
    assert clashes == ([remedy] if remedy else [])


class Scaled(Distance):
    def __init__(self, scale=1):
        self.scale = scale

    def between(self, a, b):
        return self.scale * np.abs(a - b).max()


def test_an_instance_is_checked_as_it_is():
    check_component(distance := Scaled(2))
    distance.scale = 3
    with pytest.raises(ConformanceError, match="Scaled: parameters reload\n.*answers otherwise"):
        check_component(distance)


@pytest.mark.parametrize("subject", [DTW, DTW(window=2), "dtw", "cfcore:DTW"])
def test_a_component_may_be_given_in_any_form(subject):
    assert [trial.rule.name for trial in conformance_trials(subject)][-2:] == [SYMMETRY, FAST]


def test_the_kit_leaves_the_callers_random_state_alone():
    def states():
        return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002

    before = states()
    check_component("digits")
    assert states() == before


@pytest.mark.parametrize(("subject", "message"), [("seris", "Did you mean 'series'"), (dict, "subclasses none of")])
def test_an_unknown_subject_is_an_error_and_no_pass(subject, message):
    with pytest.raises(InputError, match=message):
        check_plugin(subject)
