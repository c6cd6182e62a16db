"""Each scaffold and each example installs, passes its own tests, and works by name with no edit."""

import shutil

import pytest

from cfcore import Result
from cfcore.cli import main
from tests.conftest import ROOT

KINDS = ["metric", "distance", "outlier-detector", "generator", "perturbation", "explainer", "check", "concepts"]


def assert_all_pass(done):
    assert done.returncode == 0, done.stdout
    assert " passed" in done.stdout
    assert "skipped" not in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "name"), [*((kind, f"my-{kind}") for kind in KINDS), ("metric", "Any_2")])
def test_a_scaffold_works_as_it_stands(kind, name, tmp_path, python, pip_install):
    project = tmp_path / name
    assert main(["new", kind, str(project)]) == 0
    site = pip_install(tmp_path / "site", project)
    assert_all_pass(python("-m", "pytest", path=site, cwd=project, check=False))
    # Beside the project's folder, whose name may be that of its module.
    python("-m", "cfcore", "run", f"{name}/example/cfcore.toml", path=site, cwd=tmp_path)
    [result] = map(Result.load, (tmp_path / "cfcore-results").glob("*.json"))
    assert result.provenance.versions[name] == "0.1.0"
    assert result.verdicts


def test_a_pack_installed_as_editable_is_read_from_its_project(tmp_path, python, pip_install):
    main(["new", "concepts", str(project := tmp_path / "jobs")])
    site = pip_install(tmp_path / "site", "--editable", project)
    file = project / "src" / "jobs" / "en" / "jobs.toml"
    file.write_text(file.read_text().replace('"engineer", ', '"editor", '))
    assert "She is a nurse. -> She is an editor." in python("-m", "cfcore", "check-plugin", "jobs", path=site).stdout
    assert not list((project / "src").rglob("*.py"))


@pytest.mark.parametrize("example", ["signals", "extras", "dutch"])
def test_an_example_package_passes_its_tests(example, tmp_path, python, pip_install):
    project = shutil.copytree(ROOT / "docs" / "examples" / example, tmp_path / example)
    assert_all_pass(python("-m", "pytest", path=pip_install(tmp_path / "site", project), cwd=project, check=False))


@pytest.mark.parametrize(
    ("kind", "name", "message"),
    [
        ("metrik", "a", "Did you mean 'metric'?"),
        ("metric", "2fast", "cannot name a package"),
        ("metric", "my metric", "cannot name a package"),
        ("metric", "class", "a Python keyword"),
        ("metric", "json", "a module of the standard library"),
        ("metric", "sklearn", "the installed package scikit-learn"),
        ("metric", "cfcore", "the installed package cfcore"),
        ("distance", "dtw", "a built-in distance"),
        ("check", "text", "a built-in plugin"),
        ("check", "here", "exists already"),
    ],
)
def test_a_name_that_could_not_work_is_refused_and_nothing_is_written(kind, name, message, tmp_path, capsys):
    (tmp_path / "here").mkdir()
    assert main(["new", kind, str(tmp_path / name)]) == 2
    assert message in capsys.readouterr().err
    assert list(tmp_path.rglob("*")) == [tmp_path / "here"]


@pytest.mark.parametrize(
    ("kind", "name", "samples"), [("generator", "metadata", set()), ("metric", "reviews", {"data.npz"})]
)
def test_a_scaffold_has_only_the_sample_files_that_its_config_names(kind, name, samples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["new", kind, name]) == 0
    assert {file.name for file in tmp_path.glob("*/example/*")} == {"cfcore.toml", "my_project.py", *samples}
