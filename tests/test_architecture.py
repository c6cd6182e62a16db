"""What import-linter does not hold: the core's size, cycles, and the names that plugins may import."""

import ast
import graphlib
import re

import pytest

import cfcore
import cfcore.toolkit
from cfcore.cli import main
from cfcore.toolkit import installed_plugins
from tests.conftest import ROOT

CORE = sorted((ROOT / "cfcore").rglob("*.py"))
PLUGINS = sorted((ROOT / "plugins").rglob("*.py"))


def module_of(path):
    parts = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(part for part in parts if part not in ("plugins", "__init__"))


def imports_of(path):
    """Yield each module and name that a file imports, inside functions and under TYPE_CHECKING too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import."
            yield from ((node.module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Import):  # A plain "import cfcore" counts by the names that are read from it.
            yield from ((alias.name, None) for alias in node.names if alias.name != "cfcore" or alias.asname)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "cfcore":
            yield "cfcore", node.attr


def borrowed():
    """Return what the built-in plugins import from packages of cfcore other than their own."""
    return {
        (module_of(path), module, name)
        for path in PLUGINS
        for module, name in imports_of(path)
        if module.startswith("cfcore") and module.partition(".")[0] != module_of(path).partition(".")[0]
    }


def test_the_core_has_at_most_5000_lines():
    assert sum(path.read_text(encoding="utf-8").count("\n") for path in CORE) <= 5000


def test_no_module_imports_itself_through_others():
    files = {module_of(path): path for path in CORE + PLUGINS}
    graph = {
        importer: {
            target
            for module, name in imports_of(path)
            if (target := f"{module}.{name}" if f"{module}.{name}" in files else module) in files
        }
        for importer, path in files.items()
    }
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(files)


def test_plugins_import_only_names_that_the_reference_describes():
    described = set(re.findall(r"^### (\w+)$", (ROOT / "docs" / "reference.md").read_text("utf-8"), re.MULTILINE))
    public = {(each.__name__, name) for each in (cfcore, cfcore.toolkit) for name in each.__all__ if name in described}
    assert [(importer, *name) for importer, *name in borrowed() if tuple(name) not in public] == []


def test_the_toolkit_has_no_name_that_no_built_in_needs():
    assert set(cfcore.toolkit.__all__) == {name for _, module, name in borrowed() if module == "cfcore.toolkit"}


def test_no_source_reads_stack_frames_or_pauses_the_collector():
    tricks = re.compile(r"_getframe|currentframe|inspect\.stack|gc\.(disable|freeze)")
    assert [path.name for path in CORE + PLUGINS if tricks.search(path.read_text(encoding="utf-8"))] == []


def test_help_lists_every_built_in_command(capsys):
    """The list is plain text, so that --help loads no plugin."""
    assert main(["--help"]) == 0
    listed = re.findall(r"^  ([a-z-]+)  ", capsys.readouterr().out.partition("commands:")[2], re.MULTILINE)
    assert sorted(listed) == sorted(entry.name for entry in installed_plugins().built_ins("commands"))


@pytest.mark.parametrize("use", ["import cfcore", "from cfcore.cli import main; main(['--help'])"])
def test_import_and_help_do_not_even_look_for_plugins(python, use):
    loaded = "{name for name in sys.modules if name.startswith(('cfcore_', 'pluggy', 'importlib.metadata'))}"
    assert python("-c", f"import sys; {use}; print({loaded})").stdout.splitlines()[-1] == "set()"
