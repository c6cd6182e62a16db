import pytest
from numpy.testing import assert_array_equal
from sklearn import ensemble

from cfcore import InputError, IsolationForest
from tests.samples import walks


@pytest.mark.parametrize("options", [{}, {"random_state": 3, "max_samples": 0.5, "contamination": 0.2}])
def test_equals_scikit_learn_with_seed_0_by_default(options):
    train, new = walks(0, 40, 2, 9), walks(1, 200, 2, 9)
    oracle = ensemble.IsolationForest(**{"random_state": 0} | options).fit(train.reshape(40, -1))
    assert_array_equal(IsolationForest(**options).fit(train).is_inlier(new), oracle.predict(new.reshape(200, -1)) == 1)


def test_says_that_it_needs_equal_lengths():
    with pytest.raises(InputError, match="needs series of equal length, but got lengths 9 and 8"):
        IsolationForest().fit(walks(0, 5, 9)).is_inlier(walks(1, 5, 8))
