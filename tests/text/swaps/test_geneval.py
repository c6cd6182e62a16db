"""Gender swaps on the development half of MT-GenEval (Currey et al. 2022), which is not distributed here."""

import pytest

from tests.benchmarks.geneval import read_pairs, share_right
from tests.samples import public_texts


@pytest.mark.parametrize(
    ("lang", "source", "target", "least"),
    [
        ("en", "male", "female", 0.85),
        ("en", "female", "male", 0.85),
        ("de", "male", "female", 0.68),
        ("de", "female", "male", 0.55),
    ],
)
def test_most_sentences_are_exactly_right(lang, source, target, least):
    path = public_texts("geneval_dev.csv")
    assert share_right(read_pairs(path, lang), source, target) >= least
