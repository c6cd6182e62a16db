"""Run tasks in other processes, and store checkpoints. This module only declares what the plugin offers."""

from cfcore import hookimpl


@hookimpl
def cfcore_backends() -> dict[str, str]:
    return {
        "dispatcher": "cfcore_workers.executors:Dispatcher",
        "checkpoints": "cfcore_workers.checkpoints:Checkpoints",
        "reuse": "cfcore_workers.checkpoints:Reuse",
        "require_unlocked": "cfcore_workers.locking:require_unlocked",
        "processes": "cfcore_workers.executors:local_processes",
        "dask": "cfcore_workers.executors:dask_cluster",
    }
