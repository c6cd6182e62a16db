import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from cfcore import Result
from tests.conftest import STARTUP
from tests.samples import walks

MODELS = '''
import functools, multiprocessing, os, signal, time
import numpy as np
import cfcore

def asked(kind, rows):
    """Log the call. Die if it is the one that the test has picked, or dawdle if it says so."""
    with open({log!r}, "a") as log:
        print(kind, os.getpid(), len(rows), file=log)
    if os.path.exists(order := {log!r} + ".order"):
        action, where, number = open(order).read().split()
        here = multiprocessing.parent_process() or not action.endswith("_in_a_worker")
        action = action.partition("_")[0]
        if here and [line.split()[0] for line in open({log!r})].count(where) >= int(number):
            os.remove(order)
            assert action != "raise"
            os.kill(os.getpid(), signal.SIGKILL) if action == "kill" else time.sleep(600)

def series(X):
    asked("series", X)
    return (1 + np.tanh(X.sum(axis=1) / 50)) / 2

def compared(X):
    asked("compared", X)
    return (1 + np.tanh(X.sum(axis=1) / 50)) / 2

def text(texts):
    asked("text", texts)
    return [weight() * ("She" in each) + len(each) / 99 for each in texts]

@functools.cache
def weight():
    return WEIGHT

class Logged(cfcore.Distance):
    def between(self, a, b):
        return abs(a - b).max()

    def pairwise(self, A, B=None):
        asked("distance", A)
        return abs(A[:, None] - (A if B is None else B)).max(axis=(2, 3))

WEIGHT = 0.25
'''
CHECKS = {
    "series": """use = "evaluate"
        model = "models:series"
        X = "data.npz:X"
        X_cf = "data.npz:X_cf"
        X_train = "data.npz:X_train"
        batch_size = 50
        metrics = [
            "validity", "plausibility", "confidence", { use = "controllability", n_samples = 2 },
            { use = "robustness", distance = "euclidean" }, { use = "proximity", distance = "euclidean" },
        ]""",
    "bias": """use = "bias"
        model = "models:text"
        texts = "texts.txt"
        concepts = ["gender"]
        batch_size = 10""",
    "compare": """use = "compare"
        explainers = ["comte", { use = "tsevo", generations = 3 }]
        metrics = ["sparsity"]
        seeds = [0, 1]
        n_queries = 4
        datasets.walks = { X = "data.npz:X", X_train = "data.npz:X_cf", model = "models:compared" }""",
    "neighbours": """use = "evaluate"
        X = "data.npz:X"
        X_cf = "data.npz:X_cf"
        X_train = "data.npz:X_train"
        metrics = [{ use = "plausibility", method = { use = "lof", distance = "models:Logged" } }]""",
    "plugin": """use = "evaluate"
        X = "data.npz:X"
        X_cf = "data.npz:X_cf"
        metrics = [{ use = "robustness", distance = "acme/peak" }]""",
}


class Project:
    """A folder with a config, whose models log their calls."""

    def __init__(self, folder, site):
        self.folder, self.log = folder, folder / "calls"
        self.environment = os.environ | {"PYTHONPATH": f"{site}{os.pathsep}{STARTUP}", "PYTHONDONTWRITEBYTECODE": "1"}
        (folder / "models.py").write_text(MODELS.format(log=str(self.log)))
        (folder / "texts.txt").write_text("".join(f"He sold {n} books.\n" for n in range(40)))
        np.savez(folder / "data.npz", X=(X := walks(0, 80, 12)), X_cf=-X, X_train=walks(1, 1100, 12))

    def start(self, checks, *options, out="out"):
        config = "".join(f'[[checks]]\nname = "{name}"\n{CHECKS[name]}\n' for name in checks)
        (self.folder / "c.toml").write_text(config)
        self.log.write_text("")
        command = [sys.executable, "-m", "cfcore", "run", "c.toml", "--out", out, *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **pipes)

    def run(self, checks, *options, out="out", status=0):
        with self.start(checks, *options, out=out) as process:
            try:
                error = process.communicate(timeout=300)[1]
            finally:
                process.kill()  # Or leaving the block would wait for a run that hangs.
        assert process.returncode == status, error
        return error if status else {name: self.content(out, name) for name in checks}

    def content(self, out, name):
        """Everything but the times, to the bit."""
        result = Result.load(self.folder / out / f"{name}.json")
        scores = [score for score in result.scores if score.name[0] != "_"]
        return repr((scores, {name: cells for name, cells in result.cases.items() if name[0] != "_"}))

    def calls(self):
        return [line.split() for line in self.log.read_text().splitlines()]

    def order(self, action, kind, number):
        self.log.with_suffix(".order").write_text(f"{action} {kind} {number}")

    def obeyed(self):
        return not self.log.with_suffix(".order").exists()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    return False


@pytest.fixture(scope="session", autouse=True)
def children_hear_sigint():
    """A shell's background job ignores SIGINT. A child inherits that, but it inherits no handler that does nothing."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: None)


@pytest.fixture
def project(tmp_path, plugin_site):
    return Project(tmp_path, plugin_site)


@pytest.fixture(scope="session")
def plain_run(tmp_path_factory, plugin_site):
    """The results of a local run that nothing disturbed, and its calls."""
    project = Project(tmp_path_factory.mktemp("plain"), plugin_site)
    return project.run(CHECKS), project.calls()
