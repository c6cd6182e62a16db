import importlib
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
STARTUP = ROOT / "tests" / "startup"


def pytest_configure(config):
    """Spare the workers, and the hundreds of processes that the tests start, from work that checks nothing."""
    # Without bytecode, each would compile cfcore again, and each pytest would rewrite all of faker and hypothesis.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    if config.getoption("numprocesses", None):  # The workers fill the cores, so idle threads would only spin.
        for variable in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"):
            os.environ.setdefault(variable, "1")
        # xdist would leave the files with few tests to the end, and those are among the slowest.
        config.option.loadscopereorder = False
    importlib.import_module("tests.startup.sitecustomize")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(STARTUP)]))


@pytest.fixture(scope="session")
def python():
    """Run this Python in a new process, with `path` ahead of its installed packages."""

    def run(*arguments, path=None, cwd=None, env=(), check=True):
        environment = os.environ | dict(env) | ({"PYTHONPATH": f"{path}{os.pathsep}{STARTUP}"} if path else {})
        environment["PYTEST_ADDOPTS"] = "-p no:faker -p no:hypothesispytest -p no:xdist -p no:xdist.looponfail"
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env=environment, cwd=cwd)
        assert not check or done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def pip_install(python):
    def install(target, *sources):
        flags = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--target", target]
        python("-m", "pip", "install", *flags, *sources)
        return target

    return install


@pytest.fixture(scope="session")
def plugin_site(tmp_path_factory, pip_install):
    """A folder in which pip has installed a third party's plugin, a broken one and a slow one."""
    sources = ROOT / "tests" / "data" / "plugins"
    return pip_install(tmp_path_factory.mktemp("site"), sources / "acme", sources / "broken", sources / "slow")


@pytest.fixture(autouse=True)
def english_locale(monkeypatch):
    """Generators follow the process's locale, which no test should depend on."""
    for variable in ("LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("LANG", "C.UTF-8")
    yield
    set_locale(None)


@pytest.fixture
def add_plugin(tmp_path, monkeypatch):
    """Lay out a distribution as pip would, for faults that need no real install. A dict of files makes a pack."""
    monkeypatch.syspath_prepend(site := tmp_path)
    modules = []

    def add(package, name, source):
        is_pack = isinstance(source, dict)
        files = (
            {f"{package}/{file}": text for file, text in source.items()}
            if is_pack
            else {f"{package}.py": f"from cfcore import hookimpl\n{source}"}
        )
        files[f"{package}-1.dist-info/METADATA"] = f"Name: {package}\nVersion: 1\n"
        files[f"{package}-1.dist-info/entry_points.txt"] = f"[cfcore{'.concepts' * is_pack}]\n{name} = {package}\n"
        files[f"{package}-1.dist-info/RECORD"] = "".join(f"{file},,\n" for file in files)
        for file, text in files.items():
            (site / file).parent.mkdir(parents=True, exist_ok=True)
            (site / file).write_text(text)
        modules.append(package)
        importlib.invalidate_caches()

    yield add
    for module in modules:
        sys.modules.pop(module, None)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return failed_if_required((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return failed_if_required((yield))


def failed_if_required(report):
    """With CFCORE_REQUIRE_ML, a test in tests/ml fails where it would skip."""
    skipped = report.skipped and not hasattr(report, "wasxfail")
    if skipped and os.environ.get("CFCORE_REQUIRE_ML") and report.nodeid.startswith("tests/ml"):
        report.outcome, report.longrepr = "failed", f"CFCORE_REQUIRE_ML allows no skip. {report.longrepr[2]}"
    return report
