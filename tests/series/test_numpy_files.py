import numpy as np
import pytest

from cfcore import Context, InputError
from cfcore_series.readers import numpy_files
from cfcore_series.readers.numpy_files import read_arrays

USUAL = {"X": "X", "X_cf": "X", "X_train": "X"}


@pytest.fixture
def read(tmp_path):
    np.save(tmp_path / "one.npy", np.array([[1, 2], [3, 4]], dtype=">f4", order="F"))
    np.savez(tmp_path / "set.npz", X=[5], y=[6])
    np.savez(tmp_path / "only.npz", [7])
    np.savez(tmp_path / "cf.npz", X_cf=[7])
    np.savez_compressed(tmp_path / "all.npz", X=[8], X_cf=[9], X_training=[10])
    np.save(tmp_path / "objects.npy", np.array([None, [1]], dtype=object))
    (tmp_path / "text.npy").write_text("1,2")
    (tmp_path / "twice.npy").write_bytes((tmp_path / "one.npy").read_bytes() * 2)
    return lambda reference, key="X": read_arrays({key: reference}, Context(tmp_path), USUAL)[key].tolist()


def test_picks_the_array_that_is_meant(read):
    assert read("one.npy") == [[1, 2], [3, 4]]
    assert read("set.npz:y") == [6]
    assert (read("set.npz", "X_train"), read("only.npz"), read("all.npz", "X_cf")) == ([5], [7], [9])


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("all.npz", "say which array is meant, by adding ':NAME'. Did you mean 'X_training'"),
        ("cf.npz", "say which array is meant"),
        ("all.npz:x_cf", "no array named 'x_cf'. Did you mean 'X_cf'"),
        ("one.npy:X", "Remove ':X'"),
        ("on.npy", "there is no file .*Did you mean 'one.npy'"),
        ("objects.npy", "objects.npy: the array holds Python objects"),
        ("text.npy", "not a numpy file"),
        ("twice.npy", "more data after the array"),
    ],
)
def test_never_guesses(read, reference, message):
    with pytest.raises(InputError, match=message):
        read(reference, "X_train")


@pytest.mark.parametrize("name", ["one.npy", "all.npz"])
def test_a_file_cut_anywhere_is_refused(read, tmp_path, name):
    whole = (tmp_path / name).read_bytes()
    for size in range(len(whole)):
        (tmp_path / name).write_bytes(whole[:size])
        with pytest.raises(InputError, match=name):
            read(name)


def test_an_archive_that_expands_too_far_is_refused(read, monkeypatch):
    monkeypatch.setattr(numpy_files, "MAX_EXPANDED_BYTES", 100)
    with pytest.raises(InputError, match="expands past the limit"):
        read("all.npz")


def test_two_keys_share_an_array_only_if_both_name_it(read, tmp_path):
    with pytest.raises(InputError, match="X and X_cf would both be its array 'X'"):
        read_arrays({"X": "set.npz", "X_cf": "set.npz"}, Context(tmp_path), USUAL)
    assert read_arrays({"X": "set.npz", "X_cf": "set.npz:X"}, Context(tmp_path), USUAL)["X_cf"] == [5]
