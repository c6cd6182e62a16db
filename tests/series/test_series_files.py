import io
import json
import zipfile
from collections import Counter

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_array_equal

from cfcore import InputError, files, load_series, load_texts
from cfcore_tables import workbook
from tests.samples import public_files

X = [[[0.5, -1.5, 2.25]], [[3, 4, nan]]]
ARFF = "% @data\n@RELATION r\n@attribute t1 real\n@attribute t2 real\n@attribute t3 NUMERIC\n"
#: The same two series, with the labels 1 and -1.
SAMPLES = {
    "plain.ts": "# a, b: c\n@CLASSLABEL True 1 -1\n@dimensions 9\n@data\n0.5,-1.5,2.25:1\n\n% c\n3,4:-1\n",
    "late.ts": "@data\n0.5,-1.5,2.25:1\n3,4,?:-1\n@classLabel true 1 -1\n",
    "bare.ts": "0.5,-1.5,2.25:1\n3,4,NaN:-1\n",
    "stamps.ts": "@classLabel true\n@data\n(0:01,.5),(0:02,-1.5),(0:03,225e-2):1\n(0:01,+3),(0:02,4):-1\n",
    "ucr.tsv": "1\t0.5\t-1.5\t2.25\n-1\t3\t4\tNaN\n",
    "ucr.txt": "My data set\n\n   1.0000000e+00  0.5 -1.5  2.25\n  -1.0000000e+00  3  4 NaN\n",
    "ucr_TRAIN": "1,0.5,-1.5,2.25,\n-1,3,4,NaN,\n",
    "plain.arff": ARFF + "@attribute 'the kind' {1,-1}\n@data\n0.5, -1.5, 2.25, '1'\n3,4,?,-1 % short\n",
    "wide.csv": "ID,t1,t2,t10,Class\n7,0.5,-1.5,2.25,1\n8,3,4,,-1\n",
    "pandas.csv": ",0,1,2,y\n0,0.5,-1.5,2.25,1.0\n1,3,4,,-1.0\n",
    "german.csv": "Messung, März;;;\n\nlabel;1;2;3\n1;0,5;-1,5;2,25\n;;;\n-1;3;4;\n",
    "long.csv": "id,time,value,label\nb,10,2.25,1\na,2,4,-1\nb,2,-1.5,1\nb,1,0.5,1\na,1,3,-1\n",
    "rows.jsonl": '{"a": 0.5, "b": -1.5, "c": 2.25, "label": 1}\n{"a": 3, "b": 4, "label": -1}\n',
}


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_series(tmp_path / name, **options)

    return read


def xlsx(**sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    return saved.getvalue()


def test_the_public_files_read_as_expected():
    for name, due in json.loads((public_files() / "expected.json").read_text()).items():
        file = load_series(public_files() / name)
        target = "none" if file.y is None else "regression" if file.y.dtype.kind == "f" else "class"
        assert {
            "n_cases": file.X.shape[0],
            "n_channels": file.X.shape[1],
            "lengths": [file.lengths.min(), file.lengths.max()],
            "target": target,
            "label_counts": Counter(map(str, file.y)) if target == "class" else None,
            "abs_nansum": pytest.approx(np.nansum(np.abs(file.X)), rel=1e-12),
            "first_channel_head": [None if np.isnan(x) else x for x in file.X[0, 0, : len(due["first_channel_head"])]],
        } == due, name


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp1252", "\n")])
def test_every_format_gives_the_same_series(read, name, encoding, newline):
    file = read(name, SAMPLES[name].replace("\n", newline).encode(encoding), encoding="cp1252")
    assert_array_equal(file.X, X, strict=True)
    assert (file.y.tolist(), file.lengths.tolist()) == ([1, -1], [3, 3 if name.endswith(".arff") else 2])


@pytest.mark.parametrize(
    ("name", "content", "options", "series", "labels"),
    [
        ("a.ts", "@classLabel false\n@data\n1,2:3,4\n", {}, [[[1, 2], [3, 4]]], None),
        ("a.ts", "@classLabel true\n@data\n1,2:3:Up\n", {}, [[[1, 2], [3, nan]]], ["Up"]),
        ("a.ts", "@classLabel true\n@data\n1:1.1\n2:1.10\n", {}, [[[1]], [[2]]], ["1.1", "1.10"]),
        ("a.ts", "@targetlabel true\n@data\n1,2:0.5\n", {}, [[[1, 2]]], [0.5]),
        ("a.arff", ARFF + "@data\n1,2,3\n", {}, [[[1, 2, 3]]], None),
        (
            "a.arff",
            "@attribute b relational\n@attribute t1 real\n@end b\n@attribute c {'x, y'}\n@data\n'1,?\\n3,4','x, y'\n",
            {},
            [[[1, nan], [3, 4]]],
            ["x, y"],
        ),
        ("a.csv", "0.5,1.5\n2.5,3.5\n", {}, [[[0.5, 1.5]], [[2.5, 3.5]]], None),
        ("a.csv", "0.5,1.5,1\n", {"label": -1}, [[[0.5, 1.5]]], [1]),
        ("a.csv", "y,1,2\nn,3,4\n\ny,5,6\n", {}, [[[1, 2]], [[3, 4]], [[5, 6]]], ["y", "n", "y"]),
        ("a.csv", "n,1,2\n\ny,5,6\n", {}, [[[1, 2]], [[5, 6]]], ["n", "y"]),
        ("a.csv", "label,a,b\nNA,1,NA\n007,2,3\n", {}, [[[1, nan]], [[2, 3]]], [None, "007"]),
        ("a.csv", "kind,note,a\nup,hm,1\n", {"label": "KIND", "ignore": "note"}, [[[1]]], ["up"]),
        ("a.csv", "a;b\n1,234;2\n", {"decimal": ","}, [[[1.234, 2]]], None),
        ("a.csv", 'a,b\n"1,234.5",2\n', {}, [[[1234.5, 2]]], None),
        ("a.csv", "timestamp,value,flag\n2024-01-02,2,0\n2024-01-01 09:00,1,0\n", {}, [[[1, 2]]], None),
        ("a.csv", "case,channel,t,value\na,x,1,1\na,x,2,2\na,y,2,3\n", {}, [[[1, 2], [nan, 3]]], None),
        ("a.csv", "t,x,y\n2,2,4\n1,1,3\n", {"value": ["x", "y"]}, [[[1, 2], [3, 4]]], None),
        ("a.csv", "date,value\n01/02/2024,2\n13/01/2024,1\n", {}, [[[1, 2]]], None),
        ("a.csv", 'label, t1, remarks\n1E+00, 2, "fine, checked"\n', {}, [[[2]]], [1]),
        ("a.tsv", "t1\tt2\n1\t2\t\n3\t4\t\n", {}, [[[1, 2]], [[3, 4]]], None),
        ("a.csv", "NA,1,2\nEU,3,4\n", {}, [[[1, 2]], [[3, 4]]], ["NA", "EU"]),
        ("a.txt", "# My data\n0.5 1.5\n2.5 3.5\n", {}, [[[0.5, 1.5]], [[2.5, 3.5]]], None),
        ("a.tsv", "".join(f"{n}\t0.5\t0.1\n" for n in range(1, 6)), {}, [[[0.5, 0.1]]] * 5, [1, 2, 3, 4, 5]),
        ("a.txt", "# t0 t1\n1 2\n1 4\n", {}, [[[1, 2]], [[1, 4]]], None),
        ("a.csv", "# By me\n# label,a,b\n1.0e+00,2,3\n", {}, [[[2, 3]]], [1]),
        ("a.csv", "0,1,2\n0.5,1,2\n3,2,1.5\n", {}, [[[0.5, 1, 2]], [[3, 2, 1.5]]], None),
        ("a.csv", ",401.5,403,409\n0,0.5,1,2\n", {}, [[[0.5, 1, 2]]], None),
        ("a.csv", ",1,2\n0.5,1,2.5\n", {}, [[[nan, 1, 2]], [[0.5, 1, 2.5]]], None),
        ("a.csv", "900,700,600,label\n0.5,1,2,1\n", {}, [[[0.5, 1, 2]]], [1]),
        ("a.csv", 'value\n1\n""\n\n3\n', {}, [[[1, nan, 3]]], None),
        ("a.csv", ",heat\n2020-01-01,1\n2020-01-02,2\n", {"value": "heat"}, [[[1, 2]]], None),
        ("a.txt", "0.5\n1.5\n", {"value": 0}, [[[0.5, 1.5]]], None),
    ],
)
def test_a_file_means_what_it_says(read, name, content, options, series, labels):
    file = read(name, content, **options)
    assert_array_equal(file.X, series)
    assert (None if file.y is None else file.y.tolist()) == labels


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ts", "@data\n", "holds no series"),
        ("a.ts", "@classLabel true\n@data\n1,2:a\n1,2\n", "line 4 has no label"),
        ("a.ts", "@classLabel false\n@data\n1,2:1\n", "line 3: '1' could be a label or a channel.*'label'"),
        ("a.ts", "@data\n1,2:3,4:a\n1,2:b\n", "line 3 has 1 channels, but line 2 has 2"),
        ("a.ts", "@data\n1,1_0:a\n", "line 2: '1_0' is not a number"),
        ("a.arff", ARFF + "@data\n1,2,3,4\n", "line 7 has 4 values, but there are 3"),
        ("a.arff", ARFF + "@data\n{0 1}\n", "line 7 is in the sparse form"),
        ("a.txt", "0.5 1.5 2\n0.5 3.5 1.5\n", "line 1: there is no header.*'label'"),
        ("a.txt", "20 22 25\n48 41 40\n", "the first column could hold labels"),
        ("a.tsv", "".join(f"{row}\t0.5\t0.1\n" for row in range(5)), "the first column could hold labels"),
        ("a.csv", "401.5,403,409.5\n0.5,0.2,0.3\n0.1,0.4,0.2\n", "line 1 could be a header or data"),
        ("a.csv", "9,8,7,6,5,4,3,1.5\n1.5,9,2,8,3,7,4,6.5\n", "line 1 could be a header or data"),
        ("a.csv", ",0\n0,0.5\n1,1.5\n", "a single column of values.*'value'"),
        ("a.csv", ",heat\n2020-01-01,1\n2020-01-02,2\n", "a single column of values.*'value'"),
        ("a.csv", "0.5,1.5,1\n2.5,3.5,0\n", "the last column could hold labels"),
        ("a.csv", "0,1,2\n0.5,1.5,2.5\n", "line 1 could be a header or data.*'header'"),
        ("a.tsv", "1\t2.5\t3\n2\t4\n", "line 2 has 2 cells, but line 1 has 3"),
        ("a.csv", "a;b\n1;2\n1,234;2\n", "line 3: 1,234 could have decimals or thousands.*'decimal'"),
        ("a.csv", "a;b\n1,5;2.5\n", "line 2: '2.5' in 'b' is not a number.*'decimal'"),
        ("a.csv", "kind,a,b\nup,1,2\n", "line 2: 'up' in 'kind' is not a number.*'label'"),
        ("a.csv", "id,frame,x\n1,1,5\n1,2,6\n", "line 3 repeats the id 1 of line 2.*'time'"),
        ("a.csv", "t,x,y\n1,5,6\n", "suggests a row per step.*'value'"),
        ("a.csv", "time,value\n1,5\n1.0,6\n", "line 3 repeats the case, channel and time of line 2"),
        ("a.csv", "time,value\n01/02/2024,5\n02/01/2024,6\n", "line 2: the day or the month could come first"),
        ("a.csv", "time,value\n2024-01-01,5\nsoon,6\n", "line 3: 'soon' is not read as a time.*'time'"),
        ("a.csv", "id,t1,t2\na,1,2\nb,3,4\nTotal,4,6\n", "line 4 is a row of totals"),
        ("a.csv", "subject,t1,t2\n7,1,2\n", "not numbered alike: 'subject', 't1' to 't2'.*'ignore'"),
        ("a.csv", "time,value,label\n1,5,a\n2,6,b\n", "line 3: 'label' differs from line 2"),
        ("a.csv", "Name,2001,2002,2003\nfoo,1.5,2,3\n", "line 1 could be a header or data.*'header'"),
        ("a.csv", "x,y,z\n1,2.5,3\n", "y could be a label or a channel"),
        ("a.xlsx", "a,b\n", "cannot be read as an xlsx file"),
        ("a.mat", "", "must end in one of .ts"),
    ],
)
def test_an_unclear_file_is_refused_with_its_line_and_the_option(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(name, content)


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.floats() | st.integers(-(10**30), 10**30), min_size=1), st.sampled_from(["", ".20e", "+.3f"]))
def test_every_number_is_read_as_python_reads_it(read, values, form):
    cells = [format(value, form) for value in values]
    assert_array_equal(read("a.ts", "@data\n" + ",".join(cells)).X[0, 0], list(map(float, cells)))


def test_the_notes_say_what_was_assumed_or_left_out(read):
    assert not read("a.csv", SAMPLES["wide.csv"]).notes
    assert read("a.csv", "time,value,flag\n1,2,0\n").notes == ["these columns were left out: flag."]
    assert "was read as a header" in read("a.csv", ",0,1\n0,0.5,1\n").notes[0]
    assert "keep the order of the rows" in read("a.csv", ",value\n2020-01-02,1\n2020-01-01,2\n").notes[0]
    assert "every column was read as values" in read("a.txt", "0.5 1.5\n").notes[0]


def test_an_option_is_never_passed_over(read):
    with pytest.raises(InputError, match="'time' does not apply to the format 'ts'"):
        read("a.ts", SAMPLES["plain.ts"], time="t")
    with pytest.raises(InputError, match="Did you mean 'label'"):
        read("a.ts", SAMPLES["plain.ts"], lable="t")


def test_numpy_files_bring_their_own_labels_and_follow_the_layout(tmp_path):
    cube = np.arange(12).reshape(2, 2, 3)
    np.savez(tmp_path / "a.npz", X=cube, y=["a", "b"], X_cf=-cube)
    whole, picked = load_series(tmp_path / "a.npz"), load_series(tmp_path / "a.npz:X_cf", layout="time_first")
    assert (whole.X.tolist(), whole.y.tolist()) == (cube.tolist(), ["a", "b"])
    assert (picked.X.tolist(), picked.y) == ((-cube).swapaxes(1, 2).tolist(), None)


def test_a_workbook_reads_like_a_csv_file(read, tmp_path):
    rows = [["Results"], [], [None, "label", 1, 2, 3], [None, 1, 0.5, -1.5, 2.25], [], [None, -1, 3, 4]]
    book = xlsx(notes=[["Read me"]], data=rows, texts=[["text", "kind"], ["007", 1], ["NA", None]])
    file = read("a.xlsx", book)
    assert_array_equal(file.X, X)
    assert file.y.tolist() == [1, -1]
    texts = load_texts(tmp_path / "a.xlsx", label="kind")
    assert (texts.texts, texts.labels) == (["007", "NA"], [1, None])
    with pytest.raises(InputError, match="Pick one with 'sheet': train, test"):
        read("a.xlsx", xlsx(train=rows, test=rows[:4]))
    assert len(load_series(tmp_path / "a.xlsx", sheet="test").X) == 1
    with pytest.raises(InputError, match="line 2: the formula in B2 has no stored value"):
        read("a.xlsx", xlsx(data=[["a", "b"], [1, "=A2*2"]]))


def test_input_past_a_limit_is_refused(read, tmp_path, monkeypatch):
    with (tmp_path / "huge.ts").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        load_series(tmp_path / "huge.ts")
    (tmp_path / "huge.ts").unlink()
    with pytest.raises(InputError, match="padded to the shape .* past the limit"):
        read("a.ts", "1," * 10**5 + "1\n" + "1\n" * 10**4)
    with pytest.raises(InputError, match="spans more than the limit"):
        read("a.xlsx", xlsx(data=[{"XFD": 1}, *[[]] * 2000, [1]]))
    monkeypatch.setattr(files, "MAX_LINE", 10)
    with pytest.raises(InputError, match="line 2 is longer than the limit"):
        read("a.ts", "@data\n1,2,3,4,5,6,7\n")
    monkeypatch.setattr(workbook, "MAX_EXPANDED_BYTES", 100)
    with pytest.raises(InputError, match="expands past the limit"):
        read("a.xlsx", xlsx(data=[[1]]))


NOISE = [*",;:\t\n \"'\\()?@%{}.-0é\0²", "1e999", "nan", "9" * 30, "time", "value", "label", "@data\n", " relational"]
OPTIONS = [{}, {}, {}, {"label": False}, {"label": -1}, {"header": False}, {"value": 0}, {"time": 0}, {"ignore": 0}]
FUZZ = settings(
    max_examples=400, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 30), st.sampled_from(["", *NOISE])), min_size=1, max_size=4)


def mangled(content, edits):
    for place, cut, noise in edits:
        at = int(place * len(content))
        content = content[:at] + noise.encode() + content[at + cut :]
    return content


def read_or_refuse(path, content, **options):
    path.write_bytes(content)
    for load in (lambda: load_series(path, **options).lengths, lambda: load_texts(path, text="label").texts):
        try:
            load()
        except InputError as error:
            outcome = str(error)
        else:
            outcome = str(path)
        assert outcome.startswith(str(path))


@FUZZ
@given(name=st.sampled_from(list(SAMPLES)), edits=EDITS, options=st.sampled_from(OPTIONS))
def test_a_mangled_text_file_raises_only_our_own_error(tmp_path, name, edits, options):
    read_or_refuse(tmp_path / name, mangled(SAMPLES[name].encode(), edits), **options)


@settings(FUZZ, max_examples=60)
@given(name=st.sampled_from(["a.xlsx", "a.npz"]), edits=EDITS)
def test_a_mangled_archive_raises_only_our_own_error(tmp_path, name, edits):
    arrays, damaged = io.BytesIO(), io.BytesIO()
    np.savez(arrays, X=X, y=[1, -1])
    whole = arrays if name == "a.npz" else io.BytesIO(xlsx(data=[["label", "a"], [1, 0.5]]))
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(damaged, "w") as target:
        for member in source.namelist():
            content = source.read(member)
            target.writestr(member, mangled(content, edits) if member.endswith(("2.xml", ".npy")) else content)
    read_or_refuse(tmp_path / name, damaged.getvalue())
