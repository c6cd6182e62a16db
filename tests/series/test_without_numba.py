"""Where numba cannot be imported, what needs it says why, and everything else works."""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from importlib.metadata import version

import numpy as np
import pytest

from cfcore import (
    DTW,
    LCSS,
    Evaluator,
    MissingDependencyError,
    MPdist,
    NativeGuide,
    Plausibility,
    Result,
    SoftDTW,
    compare,
    explain,
)
from tests.samples import walks

CAUSE = "Numba needs NumPy 2.2 or less. Got NumPy 2.3."
MESSAGE = (
    f"need numba, but numba {version('numba')} cannot be imported with numpy {np.__version__} "
    f"(ImportError: {CAUSE[:-1]}). To get versions that fit, run: pip install --upgrade numba"
)
X = walks(0, 24, 1, 30)
BARYCENTRE = NativeGuide(form="barycentre", distance="euclidean")

CONFIG = """
[[checks]]
name = "gunpoint"
use = "evaluate"
model = "cfcore_series.demo.classifier:model"
X = "series.npz:X"
X_cf = "series.npz:X_cf"
metrics = [{metrics}]
"""


def model(series):
    return (series.mean(axis=(1, 2)) > 0).astype(int)


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """A folder with a numba that fails as the real one does, and as slowly. It is first on this process's path."""
    (site := tmp_path / "site").mkdir()
    (site / "numba.py").write_text(f"import time\ntime.sleep(0.05)\nraise ImportError({CAUSE!r})\n")
    monkeypatch.syspath_prepend(site)
    monkeypatch.delitem(sys.modules, "numba", raising=False)
    return site


def plausibility(method, **parameters):
    return Evaluator([Plausibility(method, **parameters)]).evaluate(X[:4], X[:4] + 1, X_train=X)


NEEDS = {
    "dtw": lambda: DTW().pairwise(X, X),
    "barycentre": lambda: explain(X[:2], model, X, BARYCENTRE),
    "lcss": lambda: LCSS().pairwise(X, X),
    "soft_dtw": lambda: SoftDTW().pairwise(X, X),
    "mpdist": lambda: MPdist().pairwise(X, X),
    "dtw_lof": lambda: plausibility("dtw_lof"),
    "profile": lambda: plausibility("mp_ocsvm"),
    "stumpy": lambda: plausibility("mp_ocsvm", backend="stumpy"),
    "compare": lambda: compare({"walks": {"X": X[:4], "X_train": X, "model": model}}, [BARYCENTRE], ["validity"]),
}


@pytest.mark.parametrize("name", NEEDS)
def test_what_needs_numba_names_the_cause_the_versions_and_the_remedy(broken, name):
    with pytest.raises(MissingDependencyError) as raised:
        NEEDS[name]()
    assert MESSAGE in str(raised.value)


def test_every_thread_gets_the_message(broken):
    def message(row):
        with pytest.raises(MissingDependencyError) as raised:
            DTW().between(X[0], X[row])
        return str(raised.value)

    with ThreadPoolExecutor(4) as pool:
        assert [MESSAGE in text for text in pool.map(message, range(4))] == [True] * 4


def test_a_failure_that_is_no_import_error_is_explained_too(broken):
    (broken / "numba.py").write_text("import numpy\nnumpy.MachAr\n")
    with pytest.raises(MissingDependencyError, match=r"with numpy .*AttributeError: .*MachAr.*pip install"):
        DTW().pairwise(X, X)


def test_the_command_line_gives_the_message_only_for_a_metric_that_needs_numba(broken, python, tmp_path):
    series = walks(0, 6, 1, 150)[:, 0]
    np.savez(tmp_path / "series.npz", X=series, X_cf=series + 2)

    def run(metrics):
        (tmp_path / "cfcore.toml").write_text(CONFIG.format(metrics=metrics))
        return python("-m", "cfcore", "run", "cfcore.toml", path=broken, cwd=tmp_path, check=False)

    failed = run('{ use = "proximity", distance = "dtw" }')
    assert failed.returncode == 2
    assert MESSAGE in " ".join(failed.stderr.split())
    assert "Traceback" not in failed.stderr
    assert run('"validity", "sparsity", { use = "proximity", distance = "euclidean" }').returncode == 0
    assert Result.load(tmp_path / "cfcore-results" / "gunpoint.json")["sparsity"] == 1


def test_plugins_are_listed_and_texts_are_audited(broken, python, tmp_path):
    assert "soft_dtw" in python("-m", "cfcore", "plugins", path=broken).stdout
    config = resources.files("cfcore_text") / "demo" / "planted_bias.toml"
    python("-m", "cfcore", "run", config, "--out", "cfcore-results", path=broken, cwd=tmp_path)
    assert Result.load(tmp_path / "cfcore-results" / "synthetic-planted-bias.json").findings
