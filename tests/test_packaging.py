"""The package works from each kind of install, away from the checkout."""

import shutil
import subprocess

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


@pytest.mark.parametrize("requirement", [by_path, from_wheel, from_git])
def test_the_demo_runs_from_an_install(requirement, tmp_path, python, pip_install):
    source = tmp_path / "source"
    for folder in ("cfcore", "plugins"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    site = pip_install(tmp_path / "site", requirement(source, python))
    lines = python("-c", DEMO, path=site, cwd=tmp_path).stdout.splitlines()
    assert [line.startswith(str(site)) for line in lines[:2]] == [True, True]
    assert Result.load(tmp_path / "cfcore-results" / "gunpoint.json")["validity"] == 1
    assert Result.load(tmp_path / "cfcore-results" / "synthetic-planted-bias.json").findings
    if requirement is from_wheel:  # pytest rewrites the modules of an installed package that has a plugin for it.
        shutil.copytree(site / "cfcore_series" / "demo", tmp_path / "suite")
        (tmp_path / "suite" / "gunpoint.toml").rename(tmp_path / "suite" / "cfcore.toml")
        assert "1 passed" in python("-m", "pytest", "suite", path=site, cwd=tmp_path).stdout
