import contextlib
import hashlib
import sqlite3
import subprocess
import sys

import pytest

from cfcore import InputError, Result, Verdict, check_plugin, load_series, load_texts

CONFIG = """
[[checks]]
use = "invariance"
model = "lexicon:weights.json"
texts = "reviews.sqlite"
perturbation = "to_upper"
expect = { flip_rate = { max = 0.1 } }
"""
WEIGHTS = b'{"good": 2, "bad": -2}'


def store(path, table, header, rows):
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE {table} ({header})")
        database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def cfcore(folder, *arguments):
    return subprocess.run([sys.executable, "-m", "cfcore", *arguments], cwd=folder, capture_output=True, text=True)


def test_it_keeps_the_conformance_rules():
    check_plugin("extras")


def test_each_part_works_by_name_from_a_config_to_a_report(tmp_path):
    texts = ["good food", "bad food", "bad view", "bad bed"]  # In capitals they weigh 0, which flips only the first.
    store(tmp_path / "reviews.sqlite", "reviews", "text", [[text] for text in texts])
    (tmp_path / "weights.json").write_bytes(WEIGHTS)
    (tmp_path / "cfcore.toml").write_text(CONFIG)
    assert cfcore(tmp_path, "run", "cfcore.toml", "--out", "out").returncode == 1
    recorded = Result.load(tmp_path / "out" / "invariance.json").provenance
    assert recorded.models == {"lexicon:weights.json": f"sha256:{hashlib.sha256(WEIGHTS).hexdigest()}"}
    assert recorded.versions["cfcore-extras"] == "0.1.0"
    assert cfcore(tmp_path, "score", "out/invariance.json", "flip_rate").stdout == "0.25\n"
    tap = "TAP version 14\n1..1\nnot ok 1 - invariance: flip_rate is 0.25; expected at most 0.1\n"
    assert cfcore(tmp_path, "report", "out", "--format", "extras/tap").stdout == tap
    assert cfcore(tmp_path, "report", "out", "--out", "verdicts.tap").returncode == 0
    assert (tmp_path / "verdicts.tap").read_text() == tap


def test_one_reader_serves_texts_and_series_under_any_suffix(tmp_path):
    store(file := tmp_path / "data.db", "reviews", "text, label", [("Fine.", 1), ("Poor.", 0)])
    store(file, "series", "label, t0, t1", [("up", 0, 1.5), ("down", 2, -1)])
    texts = load_texts(file, reader={"use": "sqlite", "table": "reviews"})
    assert (texts.texts, texts.labels) == (["Fine.", "Poor."], [1, 0])
    series = load_series(file, reader={"use": "extras/sqlite", "table": "series"})
    assert (series.X.tolist(), series.y.tolist()) == ([[[0, 1.5]], [[2, -1]]], ["up", "down"])
    with pytest.raises(InputError, match="Choices: reviews, series"):
        load_texts(file, reader="sqlite")


def test_users_text_cannot_excuse_a_failure():
    result = Result([], name="a", verdicts=[Verdict("s", {}, False, "x # TODO\nok 2")])
    assert result.export("tap").splitlines()[2:] == [r"not ok 1 - a: x \# TODO\\nok 2"]
