"""The hooks that extend the framework itself. docs/examples/extras tests the ordinary use of each."""

import importlib
import json
import sys
from decimal import Decimal

import numpy as np
import pytest

from cfcore import (
    Check,
    DataTable,
    InputError,
    Model,
    PluginError,
    Reader,
    ReportFormat,
    Result,
    Score,
    SeriesFile,
    load_series,
    load_texts,
    resolve,
    run_check,
    run_config,
)
from cfcore.cli import main
from cfcore.toolkit import installed_plugins, match_class, require_class

SPECIFIES = """
from cfcore import Component, hookspec
class Widget(Component): pass
@hookspec("maker:Widget")
def cfcore_widgets(): ...
@hookimpl
def cfcore_hookspecs(): return {"maker": "maker"}
"""
IMPLEMENTS = """
@hookimpl
def cfcore_widgets(): return {"knob": "user:Knob", "wrong": "builtins:int"}
from maker import Widget
class Knob(Widget): pass
"""
LOADER = """
from cfcore import ModelInterface, ModelLoader
class Constant(ModelLoader):
    def load(self, source, folder):
        return lambda texts: [source.rpartition("/")[2]] * len(texts)
    def adapt(self, model, declared):
        return ModelInterface(lambda texts: ["adapted"] * len(texts), classes=["adapted", "other"])
@hookimpl
def cfcore_model_loaders(): return {"const": Constant, ".const": Constant, "json": Constant}
"""
READER = """
from cfcore import DataTable, Reader
class Lines(Reader):
    def read(self, path, expected):
        texts = path.read_text().split()
        return DataTable({"text": texts}, range(len(texts)), typed=True)
class Bare(Reader):
    def read(self, path, expected): return {"text": ["good"]}
@hookimpl
def cfcore_readers(): return {"lines": Lines, "bare": Bare}
"""
FORMAT = """
from cfcore import ReportFormat
class Notes(ReportFormat):
    suffixes = (".notes", ".md")
    def render(self, results): return "|".join(note for result in results for note in result.notes).encode()
@hookimpl
def cfcore_report_formats(): return {"notes": Notes}
"""
COMMAND = """
import sys
from cfcore import Command
class Quit(Command):
    def run(self, arguments): sys.exit(0)
@hookimpl
def cfcore_commands(): return {"quit": Quit, "run": Quit}
"""
SETTING = """
import contextlib
seen = []
@contextlib.contextmanager
def colour(value):
    seen.append(value)
    yield
    seen.append("left")
@hookimpl
def cfcore_settings(): return {"colour": "paint:colour"}
"""


class Echo(Check):
    """Notes what a model answers."""

    def __init__(self, model):
        self.model = model

    def run(self, context):
        return Result([Score("seed", context.seed, 1)], notes=Model(context.model(self.model)).predict(["a"]).tolist())


def answer_of(reference):
    return run_check(Echo(reference)).notes[0]


def test_one_plugin_specifies_a_hook_that_another_implements(add_plugin):
    add_plugin("maker", "maker", SPECIFIES)
    add_plugin("user", "a_user", IMPLEMENTS)
    widget = importlib.import_module("maker").Widget
    assert type(resolve(widget, "a_user/knob")) is sys.modules["user"].Knob
    with pytest.raises(PluginError, match="is not a subclass of .*Widget"):
        resolve(widget, "wrong")


def test_a_hook_that_nobody_specifies_breaks_only_its_plugin(add_plugin):
    add_plugin("user", "a_user", "@hookimpl\ndef cfcore_reader(): return {}")
    [plugin] = installed_plugins().third_parties("a_user")
    assert "unknown hook 'cfcore_reader'. Did you mean 'cfcore_readers'?" in str(plugin.failure)


def test_a_built_in_hook_cannot_be_specified_again(add_plugin):
    add_plugin("maker", "maker", SPECIFIES.replace("widgets", "metrics"))
    assert "cfcore_metrics, which is built in" in str(installed_plugins().third_parties("maker")[0].failure)


def test_a_loader_is_picked_by_prefix_or_suffix_but_never_before_a_module(add_plugin, tmp_path):
    add_plugin("loads", "acme", LOADER)
    (file := tmp_path / "file.const").touch()
    assert [answer_of(each) for each in ("const:yes", "acme/json:no", str(file))] == ["yes", "no", "file.const"]
    with pytest.raises(InputError, match="'json:no' cannot be loaded: AttributeError"):
        answer_of("json:no")
    with pytest.raises(InputError, match=r"nor a file ending in .*\.pkl.*\.const"):
        answer_of("model.onnx")


def test_a_third_party_adapts_only_what_cfcore_cannot_call(add_plugin):
    add_plugin("loads", "acme", LOADER)
    assert answer_of(lambda texts: ["own"]) == "own"
    assert answer_of(object()) == "adapted"
    assert Model(object()).classes.tolist() == ["adapted", "other"]


def test_a_format_gets_no_secret_and_takes_no_built_ins_suffix(add_plugin, tmp_path):
    add_plugin("formats", "acme", FORMAT)
    result = Result([Score("a", 1, 1)], notes=["https://me:hunter2pass@example.test/x"])
    assert result.export("notes") == b"https://<redacted-secret>@example.test/x"
    for name in ("a.notes", "a.md"):
        assert main(["report", str(result.save(tmp_path / "r.json")), "--out", str(tmp_path / name)]) == 0
    assert (tmp_path / "a.notes").read_bytes() == result.export("notes")
    assert (tmp_path / "a.md").read_text() == result.to_markdown()


def test_a_command_cannot_replace_a_built_in_or_pass_by_exiting(add_plugin, tmp_path, capsys):
    add_plugin("commands", "acme", COMMAND)
    assert main(["quit"]) == main(["acme/run"]) == main(["run", "none.toml", "--out", str(tmp_path / "o")]) == 2
    assert [line.split(":")[1] for line in capsys.readouterr().err.splitlines() if line.startswith("error")] == [
        " SystemExit",
        " SystemExit",
        " none.toml",
    ]
    assert main(["reprot"]) == 2
    assert "There is no command named 'reprot'. Did you mean 'report'?" in capsys.readouterr().err


def test_a_plugin_adds_a_key_to_configs(add_plugin, tmp_path):
    add_plugin("paint", "acme", SETTING)
    check = '[[checks]]\nuse = "mean_score"\nmodel = "cfcore.testing.samples:sentiment"\ntexts = ["good"]'
    (config := tmp_path / "c.toml").write_text(f'colour = "red"\n{check}')
    run_config(config)
    assert sys.modules["paint"].seen == ["red", "left"]
    config.write_text(f'color = "red"\n{check}')
    with pytest.raises(InputError, match="unknown key 'color'. Did you mean 'acme/colour'"):
        run_config(config)


def test_a_reader_can_be_named_where_the_suffix_says_nothing(tmp_path):
    (file := tmp_path / "reviews.data").write_text('{"text": "a, b", "label": 1}')
    assert load_texts(file, reader="jsonl").texts == ["a, b"]
    with pytest.raises(InputError, match=r"must end in one of \.csv, .*or 'reader' must name its format"):
        load_texts(file)
    with pytest.raises(InputError, match="holds time series, but a table is needed"):
        load_texts(file, reader="ts")


def test_a_result_records_the_package_of_a_reader_that_the_suffix_picked(add_plugin, tmp_path):
    add_plugin("reads", "acme", READER)
    (file := tmp_path / "a.lines").write_text("good bad")
    check = {"use": "mean_score", "model": "cfcore.testing.samples:sentiment", "texts": str(file)}
    (config := tmp_path / "c.yaml").write_text(json.dumps({"checks": [check]}))
    for result in (run_check(check), *run_config(config).values()):
        assert (result.cases["text"], result.provenance.versions["reads"]) == (["good", "bad"], "1")
    assert "reads" not in run_check(check | {"texts": ["good"]}).provenance.versions


@pytest.mark.parametrize("load", [load_texts, load_series])
def test_a_reader_that_returns_something_else_is_named(load, add_plugin, tmp_path):
    add_plugin("reads", "acme", READER)
    with pytest.raises(PluginError, match="The reader 'acme/bare' must return a DataTable, not <class 'dict'>"):
        load(tmp_path / "a.bare")


def reader_of(make, kind="table"):
    return type("Fixed", (Reader,), {"gives": kind, "read": lambda self, path, expected: make()})()


def test_a_typed_table_may_hold_any_librarys_values():
    columns = {"label": [b"up", np.str_("down")], "t0": [np.float32(0.5), Decimal("1.5")], "t1": [np.int64(2), None]}
    file = load_series("a.any", reader=reader_of(lambda: DataTable(columns, [1, 2], typed=True)))
    assert file.y.tolist() == ["up", "down"]
    np.testing.assert_array_equal(file.X[:, 0], [[0.5, 2], [1.5, np.nan]])


def test_a_reader_of_series_may_give_lists():
    file = load_series("a.any", reader=reader_of(lambda: SeriesFile([[[1, 2]]], ["a"], notes="One note."), "series"))
    assert (file.X.dtype, file.y.tolist(), file.notes) == (np.float64, ["a"], ["One note."])


@pytest.mark.parametrize(
    ("make", "kind", "message"),
    [
        (lambda: SeriesFile(np.ones((2, 3))), "series", r"shape \(M, C, T\), but gave float64 of shape \(2, 3\)"),
        (lambda: SeriesFile(np.ones((0, 1, 3))), "series", r"of shape \(0, 1, 3\)"),
        (lambda: SeriesFile(np.ones((3, 1, 3)), [1, 2]), "series", "a label for each of 3 series"),
        (lambda: DataTable({"a": [1.5]}, [1]), "table", "unless typed=True"),
        (lambda: DataTable({0: ["1.5"]}, [1]), "table", "a name that is text"),
    ],
)
def test_a_readers_malformed_answer_is_refused(make, kind, message):
    with pytest.raises(InputError, match=f"a.any: .*{message}"):
        load_series("a.any", reader=reader_of(make, kind))


def test_an_entry_that_cannot_be_imported_stops_no_other_format_or_loader(add_plugin, tmp_path):
    hook = "@hookimpl\ndef cfcore_%s(): return {'a': 'absent:A'}\n"
    add_plugin("broken", "a_broken", hook % "model_loaders" + hook % "report_formats")
    add_plugin("works", "works", FORMAT + LOADER)
    assert answer_of(object()) == "adapted"
    saved = Result([], notes=["a note"]).save(tmp_path / "r.json")
    assert main(["report", str(saved), "--out", str(tmp_path / "a.notes")]) == 0
    assert (tmp_path / "a.notes").read_text() == "a note"


def test_a_format_that_returns_no_document_writes_no_file(tmp_path):
    wrong = type("Wrong", (ReportFormat,), {"render": lambda self, results: {"a": "b"}})
    with pytest.raises(PluginError, match="Wrong.render must return str or bytes, not dict"):
        wrong().export([Result([])], tmp_path / "a.txt")
    assert list(tmp_path.iterdir()) == []


def test_a_command_that_returns_nothing_has_succeeded(add_plugin):
    add_plugin("commands", "acme", COMMAND.replace("sys.exit(0)", "pass"))
    assert main(["quit"]) == 0


def test_run_check_gives_the_seed_and_probes_the_model():
    answers = iter("abcdefgh")
    assert run_check(Echo(lambda texts: ["same"] * len(texts)), seed=7)["seed"] == 7
    with pytest.raises(InputError, match="when asked again"):
        run_check(Echo(lambda texts: [next(answers)] * len(texts)))


def test_a_check_needs_run_or_prepare():
    with pytest.raises(PluginError, match="Idle must have a method run or prepare"):
        run_check(type("Idle", (Check,), {}))


@pytest.mark.parametrize(
    ("label", "classes", "expected"),
    [("1", [0, 1], 1), (1.0, ["0", "1"], "1"), ("true", [False, True], True), ("1.0", ["1", "1.0"], "1.0")],
)
def test_a_label_matches_the_class_that_means_the_same(label, classes, expected):
    found = require_class(label, classes, "target")
    assert (found, type(found)) == (expected, type(expected))


@pytest.mark.parametrize(("label", "classes"), [(2, [0, 1]), ("Yes", ["yes", "no"]), (1, ["1", "1.0"])])
def test_a_label_that_fits_no_class_or_two_matches_none(label, classes):
    assert match_class(label, classes) is None


def test_a_reader_cannot_give_columns_of_unequal_length():
    with pytest.raises(InputError, match="'label' has 1 cells, for 2 lines"):
        DataTable({"text": ["a", "b"], "label": [1]}, lines=[1, 2])
