import itertools
import string

from hypothesis import given
from hypothesis import strategies as st

from cfcore import Edit
from cfcore_text.behaviour.shrinking import Failure, shrink
from cfcore_text.checks.views import marked


def shrunk(letters, fails, budget=1024):
    """Shrink a text that has an edit for each letter, and count the texts tried."""
    tried = []
    failure = Failure("", [Edit(0, 0, letter) for letter in letters])
    [found] = shrink([failure], lambda owners, texts: tried.extend(texts) or map(fails, texts), budget)
    return found, len(tried)


@given(st.integers(1, 10), st.sets(st.integers(1, 1023), max_size=8))
def test_the_fewest_edits_are_found_whatever_subsets_fail(count, masks):
    letters = string.ascii_lowercase[:count]
    subsets = ("".join(itertools.compress(letters, map(int, f"{mask:010b}"))) for mask in masks)
    failing = {letters, *filter(None, subsets)}
    found, _ = shrunk(letters, failing.__contains__)
    assert (found.text in failing, len(found.edits), found.fewest) == (True, min(map(len, failing)), True)


@given(st.integers(11, 3000), st.data())
def test_the_few_that_matter_are_found_among_many_within_twice_the_budget(count, data):
    letters = [chr(0x4E00 + code) for code in range(count)]
    needed = data.draw(st.sets(st.sampled_from(letters), min_size=1, max_size=4))
    found, tried = shrunk(letters, needed.issubset)
    assert (set(found.text), tried <= 2048) == (needed, True)


def test_a_search_that_is_cut_short_says_so():
    found, tried = shrunk(string.ascii_letters, lambda text: len(text) >= 20)
    assert (len(found.text), found.fewest) == (20, False)
    found, tried = shrunk("abc", lambda text: True, budget=0)
    assert (found.text, found.fewest, tried) == ("abc", False, 0)


def test_edits_are_shown_in_their_context():
    assert marked("a good day", [Edit(0, 2, ""), Edit(3, 4, "0"), Edit(10, 10, "!")]) == "[-a ]g[o -> 0]od day[+!]"
    assert marked("x" * 999, [Edit(500, 501, "y")]) == f"...{'x' * 40}[x -> y]{'x' * 40}..."
