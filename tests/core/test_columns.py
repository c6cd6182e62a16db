import json
import pickle
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfcore import InputError, LazyColumn, Model, Result

LONG = 40_000


@given(st.lists(st.integers(0, 99), max_size=9), st.slices(12), st.integers(-12, 12))
def test_it_reads_as_the_list_would(rows, part, index):
    column, plain = LazyColumn(str, np.array(rows, dtype=np.intp)), [str(row) for row in rows]
    assert (list(column), list(column[part]), list(reversed(column))) == (plain, plain[part], plain[::-1])
    assert (repr(column), column + plain, plain + column) == (repr(plain), plain * 2, plain * 2)
    assert column == plain == pickle.loads(pickle.dumps(column))
    assert column != [*plain[1:], "other"]
    if -len(rows) <= index < len(rows):
        assert column[index] == plain[index]
    else:
        with pytest.raises(IndexError):
            column[index]


def test_a_model_is_given_lists_that_are_made_a_batch_at_a_time():
    made, seen = [], []

    def make(row):
        made.append(row)
        return str(row)

    def model(texts):
        seen.append((texts, len(made)))
        return list(map(len, texts))

    assert Model(model, batch_size=2).predict(LazyColumn(make, range(8, 11))).tolist() == [1, 1, 2]
    assert repr(seen) == "[(['8', '9'], 2), (['10'], 3)]"


def test_a_small_result_has_only_lists():
    assert json.dumps(Result([], {"text": LazyColumn(str, range(2))}).cases) == '{"text": ["0", "1"]}'


def test_a_long_column_is_saved_without_ever_being_in_memory(tmp_path):
    column = LazyColumn("{:1000}".format, range(LONG))
    tracemalloc.start()
    try:
        Result([], {"text": column}).save(tmp_path / "r.json")
        assert tracemalloc.get_traced_memory()[1] < 1000 * LONG / 5
    finally:
        tracemalloc.stop()
    assert Result.load(tmp_path / "r.json").cases == {"text": [f"{row:1000}" for row in range(LONG)]}


def test_everything_that_reads_a_result_takes_a_long_column(tmp_path):
    column = LazyColumn("{:900}".format, range(LONG))
    lazy, plain = Result([], {"text": column}), Result([], {"text": list(column)})
    assert isinstance(lazy.cases["text"], LazyColumn)
    assert repr(lazy.cases["text"]).endswith(" 49', ... and 39,950 more]")
    assert lazy.to_csv() == plain.to_csv()
    assert lazy.to_pandas().equals(plain.to_pandas())
    first, second = (each.dashboard(tmp_path / "r.html", open=False).read_bytes() for each in (lazy, plain))
    assert first == second


def test_a_cell_that_cannot_be_saved_leaves_the_earlier_file(tmp_path):
    before = Result([], {"cell": [1]}).save(path := tmp_path / "r.json").read_bytes()
    with pytest.raises(InputError, match="r.json: the result holds a value that JSON cannot"):
        Result([], {"cell": [*range(999), object()]}).save(path)
    assert ([*tmp_path.iterdir()], path.read_bytes()) == ([path], before)
