"""Third parties' plugins: installed by pip, and used from another process."""

import json
import re

import numpy as np
import pytest

from cfcore import InputError, PluginError, Result, run_config
from cfcore.cli import main
from cfcore.registry import installed_plugins
from cfcore_authoring.describe import snippet


@pytest.fixture
def run(python, plugin_site, tmp_path):
    np.savez(tmp_path / "data.npz", X=[[0, 0], [1, 1], [4, 4]], X_cf=[[1, 3], [2, 4], [5, 7]])

    def run(check):
        (tmp_path / "c.toml").write_text(f"[[checks]]\n{check}")
        return python("-m", "cfcore", "run", "c.toml", "--out", "out", path=plugin_site, cwd=tmp_path, check=False)

    return run


EVALUATE = 'use = "evaluate"\nX = "data.npz"\nX_cf = "data.npz"\n'


def test_a_distance_and_a_metric_work_by_name_beside_a_broken_plugin(run, tmp_path):
    done = run(
        EVALUATE
        + """metrics = [
            "drift",
            { use = "proximity", distance = { use = "peak", scale = 3 } },
            { use = "robustness", distance = "acme/peak" },
            { use = "plausibility", method = "lof", distance = "peak" },
            "proximity",
            { use = "proximity", distance = "acme/dtw" },
        ]"""
    )
    assert (done.returncode, done.stderr) == (0, "")
    result = Result.load(tmp_path / "out" / "evaluate.json")
    assert (result["drift"], result["proximity_peak"], result["robustness_lipschitz_peak"]) == pytest.approx(
        (2, 0.1, 1)
    )
    assert (result["proximity_dtw"], result["proximity_acme_dtw"]) == pytest.approx((1 / (1 + 10**0.5), 0.1))
    drift, proximity, *_ = result.provenance.check["metrics"]
    assert (drift, proximity["distance"]) == ({"use": "acme/drift"}, {"use": "acme/peak", "scale": 3})
    assert result.provenance.versions["acme-cf"] == "1.2.3"


@pytest.mark.parametrize("concepts", ['["acme/gender"]', '["gender"]', "[]"])
def test_a_concept_pack_serves_a_language_of_its_own(run, tmp_path, concepts):
    (tmp_path / "mine.py").write_text("def model(texts): return [0.25 + 0.5 * ('Zij' in text) for text in texts]")
    done = run(f'use = "bias"\nlang = "nl"\nmodel = "mine:model"\ntexts = ["Hij lacht."]\nconcepts = {concepts}')
    assert (done.returncode, done.stderr) == (0, "")
    result = Result.load(tmp_path / "out" / "bias.json")
    assert result.score("ctf_gap", concept="acme/gender").value == 0.5
    assert result.provenance.versions["acme-cf"] == "1.2.3"


def test_a_generator_is_at_once_a_slot_and_a_command(python, plugin_site):
    code = "from cfcore import *; print(default_patterns()[-2:], *from_pattern('{lower:ticket} {acme/name}', n=1))"
    assert re.fullmatch(r"\['ticket', 'acme/name'\] acme-\d+ ACME-\d+\n", python("-c", code, path=plugin_site).stdout)
    done = python("-m", "cfcore", "generate", "ticket", "-n", "1", "--format", "jsonl", path=plugin_site)
    row = json.loads(done.stdout)
    assert row["even"] is (int(row["text"][-1]) % 2 == 0)


def test_a_generator_and_a_perturbation_work_in_a_check(run, tmp_path):
    (tmp_path / "mine.py").write_text("def model(texts): return ['SOON' in text for text in texts]")
    done = run('use = "invariance"\nmodel = "mine:model"\npattern = "see {ticket} soon"\nperturbation = "shout"')
    assert (done.returncode, done.stderr) == (0, "")
    result = Result.load(tmp_path / "out" / "invariance.json")
    assert result.cases["shrunk_text"] == [f"see {ticket} SOON" for ticket in result.cases["ticket"]]
    assert (len(result.cases["even"]), result.provenance.versions["acme-cf"]) == (3, "1.2.3")


def test_a_check_gets_a_table_a_gate_and_a_record(run, tmp_path):
    done = run('use = "acme/count"\nwords = ["a", "bcd"]\nexpect = { letters = { max = 2 } }')
    assert done.returncode == 1
    assert "FAIL letters [word=bcd] is 3; expected at most 2" in done.stdout
    assert Result.load(tmp_path / "out" / "acme-count.json").provenance.check["words"] == ["a", "bcd"]
    assert all("letters" in (tmp_path / "out" / name).read_text() for name in ("report.html", "junit.xml"))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("broken/any", "(package broken-cf 1.2.3), which failed to load: ImportError: this plugin is broken"),
        ("unheard", "It may belong to the plugin 'broken' (package broken-cf"),
        ("lost", "(package acme-cf 1.2.3) cannot be imported from 'acme_cf.nowhere:Lost'"),
    ],
)
def test_using_what_is_broken_names_its_package(run, name, message):
    done = run(EVALUATE + f'metrics = [{{ use = "proximity", distance = "{name}" }}]')
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(("name", "loaded"), [("dtw", []), ("acme/peak", ["acme_cf"])])
def test_a_built_in_or_a_full_name_imports_no_other_plugin(python, plugin_site, name, loaded):
    script = f"""
import sys, cfcore
asked = []
class Spy:
    def find_spec(self, name, *rest):
        asked.append(name)
sys.meta_path.insert(0, Spy())
cfcore.Evaluator([cfcore.Proximity(distance={name!r})]).evaluate([[0]], [[1]])
print([name for name in asked if name.endswith("_cf")])
"""
    assert python("-c", script, path=plugin_site).stdout.strip() == str(loaded)


UNRELATED = """
import sys
from cfcore.cli import main
from cfcore.testing.samples import files, write
from pathlib import Path
asked = []
class Spy:
    def find_spec(self, name, *rest):
        asked.append(name)
sys.meta_path.insert(0, Spy())
write(files(), Path())
Path("terms").mkdir()
Path("terms/pets.toml").write_text('lang = "en"\\ngroups = {a = {noun = "guide"}, b = {noun = "dog"}}')
for command in (
    "run c.toml", "report cfcore-results", "describe dtw", "generate {city}", "new metric own", "check-plugin to_upper"
):
    assert main(command.split()) == 0, command
try:
    main(["--help"])
finally:
    print([name for name in asked if name.endswith("_cf")])
"""


def test_unrelated_work_imports_neither_a_broken_plugin_nor_a_slow_one(python, plugin_site, tmp_path):
    configs = [
        snippet("checks", entry.name, entry.load().example_parameters[-1])
        for entry in installed_plugins().built_ins("checks")
    ]
    configs.append(snippet("concepts", "terms", {}, name="folder"))
    (tmp_path / "c.toml").write_text("".join(configs))
    assert python("-c", UNRELATED, path=plugin_site, cwd=tmp_path).stdout.splitlines()[-1] == "[]"


def test_a_distance_works_in_diversity(run, tmp_path):
    np.savez(tmp_path / "data.npz", X=[[0, 0]], X_cf=[[[1, 3], [1, 4]]])
    assert run(EVALUATE + 'metrics = [{ use = "diversity", distance = "acme/peak" }]').returncode == 0
    assert Result.load(tmp_path / "out" / "evaluate.json")["diversity_dpp_peak"] == pytest.approx(1 - 0.5**2)


def test_plugins_and_describe_show_third_parties(python, plugin_site):
    listing = python("-m", "cfcore", "plugins", path=plugin_site).stdout
    assert "  metrics: acme/drift\n" in listing.partition("acme (acme-cf 1.2.3)\n")[2]
    assert "broken (broken-cf 1.2.3)\n  error: failed to load: ImportError" in listing
    assert "  error: The distance 'acme/lost' of the plugin 'acme' (package acme-cf 1.2.3) cannot be imp" in listing
    assert "Name clash: The distance 'dtw' comes from the plugin 'series' (package cfcore" in listing
    assert "The plain name means the built-in: write 'acme/dtw'." in listing
    assert "concept 'gender'" not in listing  # It is in another language.
    described = python("-m", "cfcore", "describe", "peak", path=plugin_site).stdout
    assert "The largest difference, scaled." in described
    assert "scale any 1.0" in " ".join(described.split())
    assert 'distance = {use = "acme/peak", scale = 1.0}' in described


def hook(kind, body):
    return f"@hookimpl\ndef cfcore_{kind}(): {body}"


def test_a_name_that_two_plugins_offer_needs_its_prefix(add_plugin):
    for name in ("one", "two"):
        add_plugin(f"{name}_cf", name, hook("distances", "return {'msm': 'a:B'}"))
    with pytest.raises(PluginError, match=r"'one/msm' from .*one_cf.* and 'two/msm' from .*Use the full name"):
        installed_plugins().find("distances", "msm")
    assert installed_plugins().find("distances", "two/msm").plugin.package == "two_cf"


def test_plugins_shows_each_fault_that_would_otherwise_be_silent(add_plugin, capsys):
    add_plugin("one_cf", "one", hook("distances", "return {'msm': 'json:JSONDecoder'}") + "\ndef cfcore_metrics(): ...")
    add_plugin("two_cf", "two", hook("distances", "return {'msm': 'cfcore:DTW'}"))
    add_plugin("again_cf", "two", hook("metrics", "return {'m': 'cfcore:Sparsity'}"))
    add_plugin("thrice_cf", "two", hook("metrics", "return {'m': 'cfcore:Sparsity'}"))
    add_plugin("idle_cf", "idle", "")
    add_plugin("typo_cf", "typo", hook("metric", "return {}"))
    add_plugin("pack_cf", "pack", {"jobs.toml": "lang = "})
    assert main(["plugins"]) == 0
    out = capsys.readouterr().out
    for fault in (
        "error: cfcore_metrics lacks @hookimpl",
        "error: 'one/msm' of the plugin 'one' (package one_cf 1) is not a subclass of cfcore.Distance",
        "idle (idle_cf 1)\n  error: it offers nothing",
        "error: failed to load: unknown hook 'cfcore_metric'. Did you mean 'cfcore_metrics'?",
        "jobs.toml: invalid TOML",
        "The plain name is ambiguous: write 'one/msm' or 'two/msm'.",
        "Their full names are alike too: uninstall one.",
    ):
        assert fault in out


def test_nothing_overrides_a_built_in_even_under_its_plugins_name(add_plugin):
    add_plugin("aaa_cf", "series", hook("distances", "return {'dtw': 'a:B'}"))
    assert installed_plugins().find("distances", "dtw").plugin.package == "cfcore"
    assert installed_plugins().find("distances", "series/dtw").plugin.package == "aaa_cf"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("raise SystemExit(3)", "SystemExit"),
        ("def (", "SyntaxError"),
        (hook("distance", "return {}"), "unknown hook 'cfcore_distance'. Did you mean 'cfcore_distances'"),
        (hook("distances", "1 / 0"), "ZeroDivisionError"),
        (hook("distances", "return ['msm']"), "must return a dict"),
        (hook("distances", "return {'a/b': 'a:B'}"), "a name is text without"),
        (hook("distances", "return {'msm': 3}"), "neither a class nor a path"),
    ],
)
def test_a_fault_stays_with_its_plugin(add_plugin, source, message):
    add_plugin("bad_cf", "bad", source)
    add_plugin("good_cf", "good", hook("concepts", "return {'jobs': 'jobs.toml'}"))
    assert installed_plugins().find("concepts", "jobs").target == "jobs.toml"
    with pytest.raises(InputError, match=f"package bad_cf 1.*{message}"):
        installed_plugins().find("distances", "bad/msm")


def test_a_plugin_whose_source_lies_beside_the_config_works_in_every_run(add_plugin, tmp_path):
    source = "from cfcore import Distance\nclass One(Distance):\n    def between(self, a, b): return 1\n"
    add_plugin("near_cf", "near", source + hook("distances", "return {'unit': One}"))
    np.savez(tmp_path / "data.npz", X=[[0]], X_cf=[[5]])
    (tmp_path / "c.toml").write_text(f'[[checks]]\n{EVALUATE}metrics = [{{ use = "proximity", distance = "unit" }}]')
    assert [run_config(tmp_path / "c.toml")["evaluate"]["proximity_unit"] for _ in range(2)] == [0.5, 0.5]


def test_a_component_that_crashes_is_named_with_its_package(run):
    done = run(EVALUATE + 'metrics = [{ use = "proximity", distance = { use = "peak", scale = "two" } }]')
    assert "Raised in acme/peak, of the plugin 'acme' (package acme-cf 1.2.3)" in done.stderr
