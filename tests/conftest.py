import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from cfcore import set_locale

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def python():
    """Run this Python in a new process, with `path` ahead of its installed packages."""

    def run(*arguments, path=None, cwd=None, env=(), check=True):
        environment = os.environ | dict(env) | ({"PYTHONPATH": str(path)} if path else {})
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=cwd)
        assert not check or done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def pip_install(python):
    def install(target, *sources):
        flags = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", target]
        python("-m", "pip", "install", *flags, *sources)
        return target

    return install


@pytest.fixture(scope="session")
def plugin_site(tmp_path_factory, pip_install):
    """A folder in which pip has installed a third party's plugin, and a broken one."""
    sources = ROOT / "tests" / "data" / "plugins"
    return pip_install(tmp_path_factory.mktemp("site"), sources / "acme", sources / "broken")


@pytest.fixture(autouse=True)
def english_locale(monkeypatch):
    """Generators follow the process's locale, which no test should depend on."""
    for variable in ("LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("LANG", "C.UTF-8")
    yield
    set_locale(None)
