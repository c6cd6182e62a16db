"""The schema of configs, judged by the jsonschema library, and the configs that ``describe`` shows."""

import json
import tomllib

import pytest
from jsonschema import Draft202012Validator

from cfcore import Check, resolve
from cfcore.cli import main
from cfcore.registry import installed_plugins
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


@pytest.mark.parametrize(
    "name", sorted({entry.name for entry in installed_plugins().built_ins() if entry.kind != "demos"})
)
def test_describe_shows_a_config_that_is_valid(schema, capsys, name):
    main(["describe", name])
    schema.validate(config := tomllib.loads(capsys.readouterr().out.rpartition("In a config:")[2]))
    [check] = config["checks"]
    assert f'"{name}"' in json.dumps(check)
    assert resolve(Check, check)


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
        ({"use": "invariance", "model": "a:b", "texts": "a.csv", "perturbation": "acme/shout"}, True),
        ({"use": "input_space_robustness", "model": "a:b", "generators": ["ticket", "acme/name"]}, True),
        ({"use": "input_space_robustness", "model": "a:b", "generators": ["tickt"]}, False),
    ],
)
def test_names_and_parameters_are_held_to_what_is_installed(schema, check, valid):
    assert schema.is_valid({"checks": [check]}) is valid
