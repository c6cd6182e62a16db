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
    ("header", "odd"),
    [
        ("t1,t2,t3,prob_1", "prob_1"),
        ("t0,t1,prob_0,prob_1", "prob_0"),
        ("jan,feb,mar,prob_1", "prob_1"),
        ("fold2,t1,t2,t3", "fold2"),
        ("t1,t2,t3,p0,p1", "p0"),
        ("t1,t2,t3,Unnamed: 4", "Unnamed: 4"),
    ],
)
def test_a_numbered_column_that_is_no_step_is_asked_about(read, header, odd):
    with pytest.raises(InputError, match=f"'{odd}' is not numbered like the steps.*'ignore'"):
        read("a.csv", under(header))


@pytest.mark.parametrize(
    "header", ["Jan 30,Jan 31,Feb 1", "x1,x2,y1,y2", "9am,10am,1pm", "t-2,t-1,t0", "score_1,score_2,score_3"]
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
