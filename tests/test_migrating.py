import re

import pytest

import cfcore
from tests.conftest import ROOT

TABLES = re.findall(r"^\|.*\n\|[-|]+\n((?:\|.*\n)+)", (ROOT / "docs" / "migrating.md").read_text(), re.MULTILINE)


def our_names():
    """Yield the code in each table's last column. A name that starts with a dot belongs to the class before it."""
    for row in "".join(TABLES).splitlines():
        owner = None
        for name in re.findall(r"`(.+?)`", row.split(" | ")[-1]):
            owner = name.partition(".")[0] or owner
            yield owner + name if name.startswith(".") else name


@pytest.fixture(scope="module")
def scores():
    return cfcore.group_fairness([0, 1], [0, 1], ["a", "b"]).keys()


@pytest.mark.parametrize("name", sorted(set(our_names())))
def test_every_name_that_the_page_offers_exists(name, scores):
    if name not in scores:
        owner, _, member = name.partition(".")
        found = getattr(cfcore, owner)
        assert not member or hasattr(found, member) or member in found.__dataclass_fields__
