"""Local workers and a real Dask cluster give a local run's scores, to the bit."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster

import cfcore
from cfcore_workers.executors import local_processes
from tests.samples import walks
from tests.workers.conftest import CHECKS, is_running, wait_for


@pytest.fixture(scope="module")
def cluster():
    """Its workers are processes, which lack the third party's plugin and the config's modules."""
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    # By default, a worker that is down 15 s after any earlier death of its own is closed for good.
    patience = dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})
    with patience, LocalCluster(n_workers=2, **options) as cluster:
        yield cluster


@pytest.fixture
def cluster_with_plugin(cluster, plugin_site):
    def add_path(site):
        import sys

        sys.path.append(site)

    with Client(cluster, set_as_default=False) as client:
        client.run(add_path, str(plugin_site))
        yield cluster
        client.restart()


def processes(project, kind):
    return {pid for name, pid, _ in project.calls() if name == kind}


@pytest.mark.slow
def test_a_cluster_gives_the_local_scores(project, plain_run, cluster_with_plugin):
    assert project.run(CHECKS, "--scheduler", cluster_with_plugin.scheduler_address) == plain_run[0]
    assert all(len(processes(project, kind)) > 1 for kind in ("series", "text", "compared"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("check", "kind", "number"),
    [("series", "series", 3), ("neighbours", "distance", 8), ("bias", "text", 5), ("compare", "compared", 50)],
)
def test_a_cluster_outlives_a_worker_that_is_killed(project, plain_run, cluster, check, kind, number):
    project.order("kill_in_a_worker", kind, number)
    assert project.run([check], "--scheduler", cluster.scheduler_address)[check] == plain_run[0][check]
    assert project.obeyed()


def test_a_worker_that_lacks_a_plugin_names_it(project, cluster):
    error = project.run(["plugin"], "--scheduler", cluster.scheduler_address, status=2)
    assert "A worker lacks the plugin 'acme' (package acme-cf 1.2.3). Install acme-cf==1.2.3 there." in error


def test_local_workers_give_the_local_scores(project, plain_run):
    assert project.run(CHECKS, "--workers", "2") == plain_run[0]
    assert len(processes(project, "text")) > 1


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_does_not_wait_for_its_workers_or_leave_them_behind(project, number, status):
    project.order("dawdle_in_a_worker", "text", 4)
    with project.start(["bias"], "--workers", "2") as process:
        wait_for(project.obeyed)
        os.killpg(process.pid, number) if number == signal.SIGINT else process.kill()
        assert process.wait(timeout=60) == status  # The call under way would take ten minutes.
    wait_for(lambda: not any(map(is_running, processes(project, "text"))))


def test_a_model_reaches_each_worker_once(cluster):
    class Travelling:
        """It answers with how often its process has unpickled it."""

        def __reduce__(self):
            return type(self).arrive, ()

        @classmethod
        def arrive(cls):
            os.environ["ARRIVALS"] = os.environ.get("ARRIVALS", "") + "1"
            return cls()

        def __call__(self, texts):
            return [len(os.environ.get("ARRIVALS", "")) / 100] * len(texts)

    with Client(cluster, set_as_default=False) as client:
        result = cfcore.mean_score([f"text {n}" for n in range(60)], Travelling(), batch_size=2, executor=client)
    assert result["mean_score"] == pytest.approx(0.01 * 58 / 60)  # The first batch is asked here.


TEXTS = [f"He sold {n} books." for n in range(12)]
X = walks(0, 12, 6)
SMALL = {"batch_size": 3}


@pytest.mark.parametrize(
    "check",
    [
        lambda model, **given: cfcore.Evaluator(["validity"]).evaluate(X, -X, model=model, **given),
        lambda model, **given: cfcore.compare(
            {"a": {"X": X, "X_train": -X, "model": model}}, ["comte", "native_guide"], "validity", **given
        ),
        lambda model, **given: cfcore.CounterfactualBiasDetector().process(TEXTS, model, None, ["gender"], **given),
        lambda model, **given: cfcore.invariance(TEXTS, model, "to_upper", **given),
        lambda model, **given: cfcore.directional(TEXTS, model, "to_upper", 1, "up", **given),
        lambda model, **given: cfcore.compare_f1((TEXTS, [0, 1] * 6), model, "to_upper", **given),
        lambda model, **given: cfcore.input_space_robustness(model, ["digits"], **given),
    ],
)
def test_each_check_takes_an_executor_from_python(check):
    class Counting(ThreadPoolExecutor):
        submitted = 0

        def submit(self, *arguments):
            self.submitted += 1
            return super().submit(*arguments)

    def model(inputs):
        return [0.2 + 0.6 * bool(len(each) % 2 if isinstance(each, str) else np.sum(each) > 0) for each in inputs]

    with Counting(2) as executor:
        spread = check(model, executor=executor, **SMALL)
    assert executor.submitted > 1
    there, here = ([score for score in each.scores if score.name[0] != "_"] for each in (spread, check(model, **SMALL)))
    assert repr(there) == repr(here)


def test_a_models_fault_comes_back_and_one_that_cannot_travel_is_refused():
    def faulty(texts):
        return [1 / ("9" not in text) for text in texts]

    lock = threading.Lock()
    with local_processes(2) as executor:
        with pytest.raises(cfcore.ModelError, match="ZeroDivisionError"):
            cfcore.mean_score(TEXTS, faulty, executor=executor, **SMALL)
        with pytest.raises(cfcore.InputError, match="cannot be sent to the workers.*lock"):
            cfcore.mean_score(TEXTS, lambda texts: [0.5 * bool(lock)] * len(texts), executor=executor, **SMALL)


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, lambda n: ProcessPoolExecutor(n, multiprocessing.get_context("spawn"))]
)
def test_an_executor_that_has_run_another_configs_model_runs_this_ones(tmp_path, pool):
    config = f'[[checks]]\nuse = "mean_score"\nmodel = "mine:model"\nbatch_size = 2\ntexts = {TEXTS}'
    with pool(2) as executor:
        for chance in (0.25, 0.5):
            (folder := tmp_path / str(chance)).mkdir()
            (folder / "mine.py").write_text(f"def model(texts): return [{chance}] * len(texts)")
            (folder / "c.toml").write_text(config)
            assert cfcore.run_config(folder / "c.toml", executor=executor)["mean_score"]["mean_score"] == chance


def test_a_dask_executors_own_options_are_kept(tmp_path):
    def model(texts):
        (tmp_path / f"asked in {threading.get_ident()}").touch()
        if "crash" in texts and not (tmp_path / "crashed").exists():
            (tmp_path / "crashed").touch()
            raise RuntimeError("once")
        return [0.5] * len(texts)

    def threads(**options):
        texts = [*map(str, range(60)), "crash"]
        cfcore.mean_score(texts, model, batch_size=2, executor=client.get_executor(retries=1, **options))
        asked = {int(file.name.split()[-1]) for file in tmp_path.glob("asked*")}
        for file in tmp_path.iterdir():
            file.unlink()
        return asked - {threading.get_ident()}

    settings = {"threads_per_worker": 1, "processes": False, "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, **settings) as cluster, Client(cluster, set_as_default=False) as client:
        first, second = cluster.workers.values()
        client.sync(second.set_resources, GPU=1)
        own = [
            {client.submit(threading.get_ident, workers=each.address, pure=False).result()} for each in (first, second)
        ]
        assert [threads(workers=[first.address]), threads(resources={"GPU": 1})] == own
