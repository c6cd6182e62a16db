"""The schema of configs, judged by the jsonschema library, and the configs that ``describe`` shows."""

import json
import re
import tomllib

import pytest
from jsonschema import Draft202012Validator

from cfcore import Check, Distance, component, resolve
from cfcore.cli import main
from cfcore.registry import installed_plugins
from cfcore.toolkit import declared_parameters
from cfcore_authoring.schema import parameter_descriptions
from tests.conftest import ROOT
from tests.test_docs import blocks


@pytest.fixture(scope="module")
def schema(python, plugin_site):
    done = python("-m", "cfcore", "schema", path=plugin_site)
    assert "Left out the plugin 'broken'" in done.stderr
    assert "'acme/lost'" in done.stderr
    Draft202012Validator.check_schema(document := json.loads(done.stdout))
    return Draft202012Validator(document)


@pytest.mark.parametrize(("language", "code"), blocks("toml"))
def test_the_manuals_configs_are_valid(schema, language, code):
    schema.validate(tomllib.loads(code))


@pytest.mark.parametrize("path", sorted(ROOT.glob("plugins/*/demo/*.toml")), ids=lambda path: path.name)
def test_the_demos_are_valid(schema, path):
    schema.validate(tomllib.loads(path.read_text()))


NOT_IN_CONFIGS = "demos", "commands", "model_loaders", "report_formats", "grammars", "settings", "backends", "hookspecs"
BUILT_INS = installed_plugins().built_ins()


@pytest.mark.parametrize("name", sorted({entry.name for entry in BUILT_INS if entry.kind.name not in NOT_IN_CONFIGS}))
def test_describe_shows_a_config_that_is_valid(schema, capsys, name):
    main(["describe", name])
    shown = re.findall(r"In a config:\n\n((?:.+\n)+)", capsys.readouterr().out)[-1]
    schema.validate(config := tomllib.loads(shown))
    [check] = config["checks"]
    assert f'"{name}"' in json.dumps(check)
    assert resolve(Check, check)


def test_describe_explains_the_entries_that_no_config_names(capsys):
    for entry in (entry for entry in BUILT_INS if entry.kind.name in NOT_IN_CONFIGS):
        assert main(["describe", entry.name]) == 0
        assert "It has no description" not in capsys.readouterr().out, entry.name


@pytest.mark.parametrize("plugin", sorted({entry.plugin.name for entry in BUILT_INS if entry.kind.spec.contract}))
def test_every_parameter_of_a_built_in_has_a_description(plugin):
    classes = {entry.load() for entry in BUILT_INS if entry.plugin.name == plugin and entry.kind.spec.contract}
    missing = {cls.__name__: declared_parameters(cls).keys() - parameter_descriptions(cls) for cls in classes}
    assert {name: parameters for name, parameters in missing.items() if parameters} == {}


@component
class Base(Distance):
    """A base.

    near, far: from the base,
        on two lines.
    note: not a parameter.
    """

    near: int = 1
    far: int = 2


@component
class Derived(Base):
    """A subclass.

    near: from the subclass.
    """


def test_a_parameter_is_described_by_the_nearest_docstring(add_plugin, capsys):
    assert parameter_descriptions(Derived) == {"near": "from the subclass.", "far": "from the base, on two lines."}
    add_plugin("own_cf", "own", f"@hookimpl\ndef cfcore_distances(): return {{'derived': '{__name__}:Derived'}}")
    main(["describe", "derived"])
    assert "\n\nnear: from the subclass.\nfar: from the base, on two lines.\n\n" in capsys.readouterr().out
    main(["schema"])
    assert '"description": "from the base, on two lines."' in capsys.readouterr().out


def with_reader(reader):
    return {"use": "bias", "model": "a:b", "texts": "a.dat", "reader": reader}


def with_metric(metric):
    return {"use": "evaluate", "X": "a.npy", "X_cf": {"path": "b.csv"}, "metrics": metric}


@pytest.mark.parametrize(
    ("check", "valid"),
    [
        (with_metric([{"use": "proximity", "distance": {"use": "acme/peak", "scale": 2}}]), True),
        (with_metric([{"use": "proximity", "distance": {"use": "peak", "scal": 2}}]), False),
        (with_metric([{"use": "proximity", "distance": "drift"}]), False),
        (with_metric([{"use": "proximity", "distance": {"use": "dtw", "window": -1}}]), False),
        (with_metric([{"use": "plausibility", "method": "lof", "n_neighbors": 3}]), True),
        (with_metric([{"use": "drift", "key": "d"}, "mine:Metric", {"use": "mine:Metric", "any": 1}]), True),
        (with_metric("validity"), True),
        (with_metric(["validty"]), False),
        (with_metric([{"use": "validity", "mode": "firm"}]), False),
        ({"use": "count", "words": [], "name": "n", "expect": {"a": [{"min": 1, "where": "overall"}]}}, True),
        ({"use": "count", "words": [], "expect": {"a": {"minimum": 1}}}, False),
        ({"use": "count"}, False),
        (with_reader("csv"), True),
        (with_reader({"use": "xlsx", "sheet": "A"}), True),
        (with_reader({"use": "csv", "sheet": "A"}), False),
        (with_reader("cvs"), False),
        ({"use": "invariance", "model": "a:b", "texts": "a.csv", "perturbation": "acme/shout"}, True),
        ({"use": "input_space_robustness", "model": "a:b", "generators": ["ticket", "acme/name"]}, True),
        ({"use": "input_space_robustness", "model": "a:b", "generators": ["tickt"]}, False),
    ],
)
def test_names_and_parameters_are_held_to_what_is_installed(schema, check, valid):
    assert schema.is_valid({"checks": [check]}) is valid


def test_the_guide_to_generative_models_shows_its_example_config(schema):
    config = tomllib.loads((ROOT / "docs" / "examples" / "smollm" / "cfcore.toml").read_text())
    shown = (ROOT / "docs" / "generation.md").read_text().partition("# cfcore.toml")[2].partition("```")[0]
    assert tomllib.loads(shown) == config
    schema.validate(config)
