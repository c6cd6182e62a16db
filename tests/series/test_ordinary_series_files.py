"""Files of series as pandas, Weka and spreadsheets save them."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from cfcore import InputError, load_series

MONTHS = "@relation r\n@attribute jan numeric\n@attribute feb numeric\n@attribute mar numeric\n"
RUN = "@attribute att1 real\n@attribute att2 real\n@attribute att3 real\n"


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode())
        return load_series(tmp_path / name, **options)

    return read


def under(header):
    return f"{header}\n{','.join(f'{at}.5' for at in range(header.count(',') + 1))}\n"


@pytest.mark.parametrize(
    ("header", "listed"),
    [
        ("t1,t2,t3,prob_1", "'t1' to 't3', 'prob_1'"),
        ("t0,t1,t2,class_0,class_1,class_2", "'t0' to 't2', 'class_0' to 'class_2'"),
        ("jan,feb,mar,p_1", "'jan' to 'mar', 'p_1'"),
        ("Jan 2020,Feb 2020,Mar 2020,p1", "'Jan 2020' to 'Mar 2020', 'p1'"),
        ("fold2,t1,t2,t3", "'fold2', 't1' to 't3'"),
        ("t1,t2,t3,t1.1", "'t1' to 't3', 't1.1'"),
        ("X,X1,X2", "'X', 'X1' to 'X2'"),
        ("0,1,2,1_prob", "'0' to '2', '1_prob'"),
        ("score_1,score_2,score_3,age", "'score_1' to 'score_3', 'age'"),
        ("a,b,y_pred", "'a', 'b', 'y_pred'"),
        ("week1,week2,week4,month3,month6", "'week1' to 'week4', 'month3' to 'month6'"),
        ("Mai 1,Mai 2,Okt 1", "'Mai 1' to 'Mai 2', 'Okt 1'"),
    ],
)
def test_names_of_several_stems_are_asked_about_and_an_option_settles_it(read, header, listed):
    with pytest.raises(InputError, match=f"not numbered alike: {listed}\\..*'ignore'.*steps=\"all\""):
        read("a.csv", under(header), header=True)
    assert read("a.csv", under(header), header=True, steps="all").X.shape == (1, 1, header.count(",") + 1)


def test_a_column_that_pandas_left_unnamed_is_no_step(read):
    file = read("a.csv", under("jan,feb,Unnamed: 2,Unnamed: 2.1"))
    assert (file.X.tolist(), "Unnamed: 2.1" in file.notes[0]) == ([[[0.5, 1.5]]], True)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_positions_count_an_index_and_an_empty_column(tmp_path, name):
    frame, path = pd.DataFrame({"": [None], "t1": [0.5], "t2": [1.5], "kind": [7], "age": [40]}), tmp_path / name
    frame.to_csv(path) if name == "a.csv" else frame.to_excel(path)
    file = load_series(path, label=4, ignore=[0, 5])
    assert (file.X.tolist(), file.y.tolist()) == ([[[0.5, 1.5]]], [7])
    with pytest.raises(InputError, match="label: column 1 is empty"):
        load_series(path, label=1)
    with pytest.raises(InputError, match="'label' and 'case' are both the column 'age'"):
        load_series(path, label=5, case=-1)


def test_a_class_na_is_noted(read):
    assert "NA in the labels was read as a name" in read("a.csv", "t1,t2,label\n1,2,OK\n3,4,NA\n").notes[0]


@pytest.mark.parametrize(
    "header",
    [
        "Jan 30,Jan 31,Feb 1",
        "December 2020,January 2021,Sept-21",
        "2020-01-31T09:00,2020-02-01T09:00",
        "9am,10am,1pm",
        "t-2,t-1,t0",
        "score_1,score_2,score_3",
        "mon,tue,wed",
    ],
)
def test_steps_may_be_named_in_many_ways(read, header):
    assert read("a.csv", under(header)).X.shape == (1, 1, header.count(",") + 1)


def test_the_indexes_of_a_frame_that_was_saved_again_and_again_are_no_steps(tmp_path):
    pd.DataFrame({"t1": [0.5, 1.5], "t2": [2.5, 3.5]}).to_csv(path := tmp_path / "a.csv")
    for _ in range(3):
        pd.read_csv(path).to_csv(path)
    assert "Unnamed: 0.1" in path.read_text()
    assert load_series(path).X.tolist() == [[[0.5, 2.5]], [[1.5, 3.5]]]


def test_steps_out_of_order_are_kept_so_and_noted(read):
    file = read("a.csv", under("t1,t10,t2"))
    assert (file.X.tolist(), "'t10' comes before 't2'" in file.notes[0]) == ([[[0.5, 1.5, 2.5]]], True)


def test_a_repeated_name_is_refused_only_among_the_steps(read):
    assert read("a.csv", "n,t1,t2,n\n7,1,2,8\n", ignore="n").X.tolist() == [[[1, 2]]]
    assert read("a.csv", "n,time,value,n\n7,1,2,8\n").X.tolist() == [[[2]]]
    with pytest.raises(InputError, match="line 1: two columns are named 't1'"):
        read("a.csv", "t1,t1,t2\n1,1,2\n")


@pytest.mark.parametrize(
    ("name", "content", "labels"),
    [
        ("a.arff", MONTHS + "@data\n1,2,3\n", None),
        ("a.arff", MONTHS + "@data\n1\t2\t3\n", None),
        ("a.arff", MONTHS + "@data\n1 2 3\n", None),
        ("a.arff", MONTHS + "@data\n1 2\t3 % a, b\n", None),
        ("a.arff", MONTHS + "@attribute c {'x, y'}\n@data\n1\t2  3 'x, y'\n", ["x, y"]),
        ("a.arff", MONTHS + "@data\n1,\t2 ,\t3\t% c\n", None),
        ("a.arff", MONTHS + "@data\n1,2,3,{0.5}\n", None),
        ("a.arff", MONTHS + "@attribute c {'x y',z}\n@data\n1\t2\t3\t'x y'\t{2} % c\n", ["x y"]),
        ("a.arff", MONTHS + "@attribute target numeric\n@data\n1,2,3,4.5\n", [4.5]),
        ("a.arff", RUN + "@attribute yield numeric\n@data\n1,2,3,4.5\n", [4.5]),
        ("a.arff", RUN + "@attribute c {NA,EU}\n@data\n1,2,3,NA\n", ["NA"]),
        ("a.ts", "@classLabel true NA EU\n@data\n1,2,3:NA\n", ["NA"]),
        ("a.ts", "@classLabel true a b\n@data\n1,2,3:NA\n", [None]),
        ("a.csv", "sep=,\nt1,t2,t3,label\n1,2,3,#DIV/0!\n", [None]),
        ("a.csv", "id,time,value,label\né,1,1,é\ne\u0301,2,2,e\u0301\né,3,3,é\n", ["é"]),
        ("a.csv", "id,channel,time,value\nNA,NA,1,1\nNA,NA,2,2\nNA,NA,3,3\n", None),
    ],
)
def test_a_file_gives_its_three_steps(read, name, content, labels):
    file = read(name, content)
    assert (file.X.tolist(), None if file.y is None else file.y.tolist()) == ([[[1, 2, 3]]], labels)
    assert any("missing: 1" in note for note in file.notes) == (labels == [None])
    assert any("weights" in note for note in file.notes) == ("{0.5}" in content or "{2}" in content)


def test_a_last_numeric_attribute_that_looks_like_classes_is_asked_about(read):
    with pytest.raises(InputError, match="'mar' could hold labels or values.*'label'"):
        read("a.arff", MONTHS + "@data\n" + "0.5,1.5,0\n2.5,3.5,1\n" * 2)


@pytest.mark.parametrize("names", ["a1 a2 a3 cls1", "mar apr jun okt"])
def test_a_last_numeric_attribute_of_another_stem_is_asked_about(read, names):
    content = "".join(f"@attribute {name} numeric\n" for name in names.split()) + "@data\n1,2,3,0\n"
    with pytest.raises(InputError, match="not numbered alike.*'label'"):
        read("a.arff", content)
    assert read("a.arff", content, label=-1).y.tolist() == [0]
    assert read("a.arff", content, steps="all").X.tolist() == [[[1, 2, 3, 0]]]


def test_unequal_series_are_padded_only_once(tmp_path):
    rows = (f"{case},{step},0.125\n" for case in range(2000) for step in range(20 if case else 2000))
    (path := tmp_path / "a.csv").write_text("id,time,value\n" + "".join(rows))
    tracemalloc.start()
    file = load_series(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - file.X.nbytes < 6 * path.stat().st_size


def test_negative_numbers_may_be_written_as_accountants_do(read):
    assert read("a.csv", "t1,t2,t3\n(1.25),2.5-,\uff10\uff0e\uff15\n").X.tolist() == [[[-1.25, -2.5, 0.5]]]


def test_a_shuffled_long_table_is_read_as_pandas_pivots_it_in_a_few_times_its_size(tmp_path):
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([range(200), ["x", "y"], range(0, 1000, 4)], names=["id", "channel", "time"])
    frame = pd.DataFrame({"value": rng.normal(size=len(index)).round(3)}, index).reset_index()
    frame = frame.assign(label=frame.id % 3).sample(frac=0.95, random_state=0)
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    tracemalloc.start()
    file = load_series(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 * path.stat().st_size
    assert file.y.tolist() == [case % 3 for case in frame.id.unique()]
    for row, case in enumerate(frame.id.unique()):
        due = frame[frame.id == case].pivot(index="channel", columns="time", values="value").loc[frame.channel.unique()]
        assert_array_equal(file.X[row, :, : due.shape[1]], due.to_numpy())
