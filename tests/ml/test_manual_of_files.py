"""The manual's examples that need aeon or datasets. They are doctests, which tests/test_docs.py leaves to this file."""

import doctest
import re

import pytest

from tests.conftest import ROOT

EXAMPLES = re.findall(r"```pycon\n(.*?)```", (ROOT / "docs" / "files.md").read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_prints_what_the_manual_shows(example):
    pytest.importorskip("aeon")
    pytest.importorskip("datasets")
    failed, attempted = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(example, {}, "", None, 0))
    assert attempted > failed == 0
