"""The peers' environments, and timing a process."""

import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
HOME = HERE.parents[1] / ".benchmarks"
SERIES_PEERS = (["-r", HERE / "peers.txt"], ["--no-deps", "tscf-eval==1.2.0"])


def python_of(name):
    return HOME / name / "bin" / "python"


def install(python, *steps):
    """Make an environment unless it exists, and run ``pip install`` in it with each step's arguments."""
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
    for arguments in steps:
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-warn-conflicts", *arguments], check=True)


def timed(command, cores=None):
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=lambda: os.sched_setaffinity(0, allowed))
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - started, done.stdout
