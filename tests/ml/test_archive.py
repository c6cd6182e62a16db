"""UCR and UEA data sets by name. Only those that aeon ships are read: its download is always replaced."""

import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cfcore import InputError, MissingDependencyError, load_series, run_config

datasets = pytest.importorskip("aeon.datasets")

SHIPPED = Path(datasets.__file__).parent / "data"


@pytest.fixture(autouse=True)
def download(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AEON_DATA", str(tmp_path / "downloads"))
    monkeypatch.setattr(datasets, "load_classification", fake := mock.Mock(side_effect=OSError("no network")))
    return fake


@pytest.mark.parametrize(
    ("name", "split"), [("ucr:GunPoint:train", None), ("UCR:GunPoint", "train"), ("GunPoint", "train")]
)
def test_a_set_equals_the_archives_own_file(name, split):
    rows = [line.split() for line in (SHIPPED / "GunPoint" / "GunPoint_TRAIN.tsv").read_text().splitlines()]
    file = load_series(name, split=split)
    assert file.X[:, 0] == pytest.approx(np.array(rows, dtype=float)[:, 1:], abs=1e-6)
    assert file.y.tolist() == [int(row[0]) for row in rows]
    assert "the train split of GunPoint, of the UCR archive" in file.notes[0]


def test_labels_keep_their_case_and_series_their_lengths():
    motions, vowels = load_series("uea:BasicMotions:test"), load_series("uea:JapaneseVowels:train")
    assert (motions.X.shape, set(motions.y)) == ((40, 6, 100), {"Standing", "Running", "Walking", "Badminton"})
    assert (len(vowels.X), vowels.lengths.min(), vowels.lengths.max()) == (270, 7, 26)


def test_a_config_names_sets(tmp_path):
    (config := tmp_path / "cfcore.toml").write_text(
        '[[checks]]\nuse = "evaluate"\nmetrics = ["validity", "sparsity"]\nX = "ucr:GunPoint:train"\n'
        'X_cf = { path = "GunPoint", split = "train" }\ny = "ucr:GunPoint:train"\ny_cf = "ucr:GunPoint:train"'
    )
    [result] = run_config(config).values()
    assert (result["validity"], result["sparsity"]) == (0, 0)
    assert any(note.startswith("X: the train split of GunPoint") for note in result.notes)


def write_copies(name, extract_path, **options):
    (folder := Path(extract_path, name)).mkdir()
    for copy, values in (("", "1,?,3"), ("_nmv", "1,2,3"), ("_eq", "1,2")):
        (folder / f"{name}{copy}_TEST.ts").write_text(f"@classLabel true Up\n@data\n{values}:Up\n")


def test_the_original_is_downloaded_once(download):
    download.side_effect = write_copies
    for _ in range(2):
        file = load_series("ucr:Coffee:test")
        assert_array_equal(file.X, [[[1, float("nan"), 3]]])
    assert (file.y.tolist(), download.call_count) == (["Up"], 1)


def test_a_download_that_breaks_off_leaves_no_file(download, tmp_path):
    def break_off(*arguments, **options):
        write_copies(*arguments, **options)
        raise OSError("connection reset")

    download.side_effect = break_off
    with pytest.raises(InputError, match="could not download Coffee .* connection reset"):
        load_series("ucr:Coffee:test")
    assert not list(tmp_path.rglob("*.ts"))


@pytest.mark.parametrize(
    ("name", "split", "cause"),
    [
        ("ucr:Gunpoint:train", None, "Did you mean 'GunPoint'"),
        ("ucr:BasicMotions:test", None, 'Write "uea:BasicMotions:test"'),
        ("ucr:Coffee", None, "name one split"),
        ("ucr:Coffee:validation", None, "name one split"),
        ("ucr:Coffee:train", "test", "name one split"),
        ("Coffee", None, "cannot be read"),
        ("Beef", "train", "this names a file"),
        ("Coffee.ts", "train", "this names a file"),
    ],
)
def test_nothing_is_downloaded_for_an_unclear_name(download, name, split, cause):
    Path("Beef").touch()
    with pytest.raises(InputError, match=cause):
        load_series(name, split=split)
    download.assert_not_called()


def test_without_aeon_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "aeon.datasets.tsc_datasets", None)
    with pytest.raises(MissingDependencyError, match=r"pip install '\.\[archive\]'"):
        load_series("ucr:GunPoint:train")
