"""The package works from each kind of install, away from the checkout."""

import functools
import re
import shutil
import subprocess
import tomllib

import pytest

from cfcore import Result
from tests.conftest import ROOT

DEMO = """
import sys, cfcore.cli, cfcore_series
print(cfcore.__file__, cfcore_series.__file__, sep="\\n")
sys.exit(cfcore.cli.main(["demo"]))
"""


def by_path(source, python):
    return source


def from_wheel(source, python):
    python("-m", "hatchling", "build", "--target", "wheel", cwd=source)
    return next((source / "dist").glob("*.whl"))


def from_git(source, python):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Snapshot"]):
        subprocess.run([*git, *arguments], cwd=source, check=True)
    return f"git+{source.as_uri()}"


@pytest.fixture(scope="module")
def install(tmp_path_factory, python, pip_install):
    @functools.cache
    def install(requirement):
        source = tmp_path_factory.mktemp("source")
        for folder in ("cfcore", "plugins"):
            shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
            shutil.copy(ROOT / name, source)
        return pip_install(tmp_path_factory.mktemp("site"), requirement(source, python))

    return install


@pytest.mark.slow
def test_the_demo_runs_from_a_wheel(install, tmp_path, python):
    site = install(from_wheel)
    lines = python("-c", DEMO, path=site, cwd=tmp_path).stdout.splitlines()
    assert [line.startswith(str(site)) for line in lines[:2]] == [True, True]
    assert Result.load(tmp_path / "cfcore-results" / "gunpoint.json")["validity"] == 1
    assert Result.load(tmp_path / "cfcore-results" / "synthetic-planted-bias.json").findings
    # pytest rewrites the modules of an installed package that has a plugin for it.
    shutil.copytree(site / "cfcore_series" / "demo", tmp_path / "suite")
    (tmp_path / "suite" / "gunpoint.toml").rename(tmp_path / "suite" / "cfcore.toml")
    assert "1 passed" in python("-m", "pytest", "suite", path=site, cwd=tmp_path).stdout


@pytest.mark.parametrize("requirement", [by_path, from_git])
def test_every_other_install_has_the_wheels_files_to_the_byte(install, requirement):
    def contents(site):
        files = (file for file in site.rglob("*") if file.is_file() and file.parent.name != "__pycache__")
        origin = ("direct_url.json", "RECORD")  # These say where pip got the package.
        return {file.relative_to(site): file.read_bytes() for file in files if file.name not in origin}

    found, wanted = contents(install(requirement)), contents(install(from_wheel))
    assert found.keys() == wanted.keys()
    assert [file for file in wanted if found[file] != wanted[file]] == []


def test_each_requirement_has_one_lower_bound_for_ci_to_install():
    metadata = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = [metadata["project"]["dependencies"], *metadata["project"]["optional-dependencies"].values()]
    requirements = {requirement for group in groups for requirement in group}
    assert [each for each in requirements if not re.fullmatch(r"[\w.-]+>=[\d.]+", each)] == []
    assert set(metadata["build-system"]["requires"]) <= requirements


@pytest.mark.parametrize("indent", ["", "def test_it():\n    "], ids=["module", "test"])
def test_a_missing_library_fails_the_ml_tests_where_they_are_required(indent, tmp_path, python):
    (folder := tmp_path / "tests" / "ml").mkdir(parents=True)
    shutil.copy(ROOT / "tests" / "conftest.py", folder.parent)
    shutil.copytree(ROOT / "tests" / "startup", folder.parent / "startup")
    (folder / "test_needy.py").write_text(f"import pytest\n{indent}pytest.importorskip('absent_library')\n")
    for required, outcome in (("", "1 skipped"), ("1", "allows no skip. Skipped: could not import 'absent_library'")):
        done = python("-m", "pytest", cwd=tmp_path, env={"CFCORE_REQUIRE_ML": required}, check=False)
        assert outcome in done.stdout
        assert (done.returncode in (1, 2)) == bool(required)
