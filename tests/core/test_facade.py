from pathlib import Path

import pytest

import cfcore
from cfcore.registry import installed_plugins

HEAVY = '{"numpy", "pydantic", "sklearn", "numba", "faker", "babel", "rich", "scipy"}'


@pytest.mark.parametrize(
    "use",
    [
        "import cfcore",
        "from cfcore import hookimpl",
        "from cfcore.toolkit import installed_plugins; installed_plugins().entries()",
        "from cfcore.cli import main; main([])",
    ],
)
def test_nothing_heavy_is_imported_before_it_is_needed(python, use):
    assert python("-c", f"import sys; {use}; print({HEAVY} & set(sys.modules))").stdout.strip() == "set()"


def test_every_public_name_resolves_and_is_documented():
    docs = "".join(
        page.read_text() for page in (Path(__file__).parents[2] / "docs").glob("*.md") if page.name != "reference.md"
    )
    assert "Evaluator" in dir(cfcore)
    for name in cfcore.__all__:
        assert getattr(cfcore, name)
        assert f"`{name}" in docs


def test_every_built_in_class_but_the_checks_is_public():
    for entry in installed_plugins().built_ins():
        if entry.kind.name in (
            "metrics",
            "distances",
            "outlier_detectors",
            "explainers",
            "generators",
            "perturbations",
        ):
            assert getattr(cfcore, entry.load().__name__) is entry.load()


def test_an_unknown_name_is_an_import_error():
    with pytest.raises(ImportError, match="Evalutor"):
        from cfcore import Evalutor  # noqa: F401
