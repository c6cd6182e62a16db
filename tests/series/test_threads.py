import threading

import pytest

from cfcore import InputError
from cfcore.execution import thread_count
from cfcore_series.numerics.parallel import thread_map


def test_items_run_side_by_side_and_come_back_in_order(monkeypatch):
    monkeypatch.setenv("CFCORE_THREADS", "3")
    together = threading.Barrier(3, timeout=60)
    assert thread_map(lambda n: (together.wait(), n * n)[1], range(9)) == [n * n for n in range(9)]


@pytest.mark.parametrize("in_caller", [True, False])
def test_an_error_in_any_thread_is_raised(monkeypatch, in_caller):
    monkeypatch.setenv("CFCORE_THREADS", "2")
    together, caller = threading.Barrier(2, timeout=60), threading.current_thread()

    def work(item):
        together.wait()
        if (threading.current_thread() is caller) == in_caller:
            raise KeyError

    with pytest.raises(KeyError):
        thread_map(work, range(2))


def test_a_bad_thread_count_is_named(monkeypatch):
    monkeypatch.setenv("CFCORE_THREADS", "0")
    with pytest.raises(InputError, match="CFCORE_THREADS"):
        thread_count()
