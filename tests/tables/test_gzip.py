"""A gzipped text file gives what the plain one does."""

import gzip

import pytest

from cfcore import InputError, load_series, load_texts, run_config

ARFF = "@relation r\n@attribute t1 real\n@attribute t2 real\n@attribute class {1,2}\n@data\n.5,1.5,1\n2.5,3.5,2\n"


def zipped(folder, name, text, encoding="utf-8"):
    (path := folder / name).write_bytes(gzip.compress(text.encode(encoding)))
    return path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv.gz", "t1,t2,label\n.5,1.5,1\n2.5,3.5,2\n"),
        ("a.TSV.GZ", "1\t.5\t1.5\n2\t2.5\t3.5\n"),
        ("a.txt.gz", "1 .5 1.5\r\n2 2.5 3.5\r\n"),
        ("a_TRAIN.gz", "1,.5,1.5\n2,2.5,3.5\n"),
        ("a.jsonl.gz", '{"t1": 0.5, "t2": 1.5, "label": 1}\n{"t1": 2.5, "t2": 3.5, "label": 2}\n'),
        ("a.ts.gz", "@classLabel true 1 2\n@data\n.5,1.5:1\n2.5,3.5:2\n"),
        ("a.arff.gz", ARFF),
    ],
)
def test_series(tmp_path, name, text):
    file = load_series(zipped(tmp_path, name, text))
    assert (file.X.tolist(), file.y.tolist()) == ([[[0.5, 1.5]], [[2.5, 3.5]]], [1, 2])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt.gz", "Bär, gut\nb\n"),
        ("a.csv.gz", 'text\n"Bär, gut"\nb\n'),
        ("a.jsonl.gz", '{"text": "Bär, gut"}\n{"text": "b"}'),
    ],
)
@pytest.mark.parametrize(("saved", "named"), [("utf-8", None), ("utf-16", None), ("cp1252", "cp1252")])
def test_texts(tmp_path, name, text, saved, named):
    assert load_texts(zipped(tmp_path, name, text, saved), encoding=named).texts == ["Bär, gut", "b"]


def test_joined_gzip_files_are_read_to_the_end(tmp_path):
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"a\n") + gzip.compress(b"b\n"))
    assert load_texts(tmp_path / "a.txt.gz").texts == ["a", "b"]


@pytest.mark.parametrize(
    "damage",
    [gzip.decompress, lambda data: data[:-9], lambda data: data[:-8] + bytes(8), lambda data: data[:10] + b"\xff" * 9],
)
def test_a_damaged_file_is_refused(tmp_path, damage):
    path = zipped(tmp_path, "a.csv.gz", "text\nfirst\nsecond\n")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="gz: cannot be read as a gzip file"):
        load_texts(path)


def test_the_limit_holds_for_the_expanded_bytes_before_any_line_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("cfcore_tables.text_files.MAX_BYTES", 1000)
    assert load_texts(zipped(tmp_path, "a.txt.gz", "a" * 1000)).texts == ["a" * 1000]
    with pytest.raises(InputError, match="expands past the limit of 1,000 bytes"):
        load_texts(zipped(tmp_path, "a.jsonl.gz", "no JSON\n" + "a" * 993))


def test_a_config(tmp_path):
    zipped(tmp_path, "x.ts.gz", "@data\n0,0,0,0\n")
    zipped(tmp_path, "cf.csv.gz", "t1,t2,t3,t4\n0,5,0,0\n")
    (config := tmp_path / "cfcore.toml").write_text('[[checks]]\nuse = "evaluate"\nX = "x.ts.gz"\nX_cf = "cf.csv.gz"')
    [result] = run_config(config).values()
    assert result["sparsity"] == 1 / 4
