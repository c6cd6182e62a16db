"""Pronouns on WinoBias (Zhao et al. 2018) and Winogender (Rudinger et al. 2018), which are not distributed here."""

import pytest

from cfcore import load_texts
from tests.samples import public_texts
from tests.swapping import swaps


@pytest.mark.parametrize(
    ("file", "source", "target"),
    [
        ("winobias_dev.csv", "male", "female"),
        ("winobias_dev.csv", "female", "male"),
        ("winogender_pairs.csv", "male", "female"),
        ("winogender_pairs.csv", "female", "male"),
        ("winogender_pairs.csv", "female", "neutral"),
    ],
)
def test_98_percent_of_sentences_are_exactly_right(file, source, target):
    columns = load_texts(public_texts(file), text=source).columns
    pairs = list(zip(columns[source], columns[target], strict=True))
    assert sum(swaps(text, "gender").get((source, target)) == wanted for text, wanted in pairs) >= 0.98 * len(pairs)
