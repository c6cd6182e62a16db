from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from cfcore.provenance import content_hash


@pytest.mark.parametrize(
    "make", [lambda n: pd.Series([n]), Fraction, lambda n: {"a": [np.ones(2) * n]}, lambda n: np.array([None, n])]
)
def test_a_hash_follows_the_content_of_any_input(make):
    assert content_hash(make(1)) == content_hash(make(1)) != content_hash(make(2))
