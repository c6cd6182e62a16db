import contextlib
import os
import subprocess
import sys
from importlib import resources

import pytest

from cfcore import Result
from cfcore.cli import main
from cfcore.registry import installed_plugins


def test_the_demo_explains_scores_prints_and_saves(tmp_path, capsys):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    out, err = capsys.readouterr()
    result = Result.load(tmp_path / "gunpoint.json")
    assert (result["validity"], result["mean_n_segments"], len(result.cases["valid"])) == (1, 1, 25)
    assert f"sparsity {result['sparsity']:.4f}" in " ".join(out.split())
    assert "1. old (age) gets a lower P(positive) than the average group" in out
    assert {finding.group["concept"] for finding in Result.load(tmp_path / "synthetic-planted-bias.json").findings} == {
        "age"
    }
    typos = Result.load(tmp_path / "synthetic-typos.json")
    assert 0 < typos["flip_rate"] < 0.25
    assert typos.findings[0].examples[0] in out
    assert err == ""


def test_progress_goes_to_stderr_on_a_terminal(tmp_path):
    reader, terminal = pytest.importorskip("pty").openpty()
    config = resources.files("cfcore_series") / "demo" / "gunpoint.toml"
    command = [sys.executable, "-m", "cfcore", "run", config, "--out", tmp_path]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError), os.fdopen(reader, "rb", buffering=0) as screen:
            while chunk := screen.read(4096):
                shown += chunk
        out = process.stdout.read()
    assert process.returncode == 0
    assert b"native_guide" in shown
    assert b"evaluating" in shown
    assert b"\x1b" not in out


@pytest.mark.parametrize("name", [entry.name for entry in installed_plugins().built_ins()])
def test_every_built_in_is_listed_and_described(capsys, name):
    assert main(["plugins"]) == 0
    assert name in capsys.readouterr().out.replace(",", "").split()
    assert main(["describe", name]) == 0
    out = capsys.readouterr().out
    assert out.startswith(f"{name} (")
    assert "no description" not in out


def test_describe_gives_parameters_with_their_defaults(capsys):
    main(["describe", "robustness"])
    assert "k integer >= 1 5 distance distance 'dtw'" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["describe", "dwt"], "Did you mean 'dtw'?"),
        (["run", "missing.toml"], "missing.toml: cannot be read: No such file"),
        (["run", "c\x1b[2J.json"], "c\\x1b[2J.json: a config's name must end in .toml"),
        ([], "usage: cfcore"),
    ],
)
def test_bad_arguments_exit_with_2(capsys, arguments, message):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err


def test_a_closed_pipe_is_quiet_and_leaves_the_exit_status_alone():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "cfcore", "plugins"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
