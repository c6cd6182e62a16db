"""Write docs/reference.md from the docstrings. A test fails while that page is out of date."""

import ast
import dataclasses
import functools
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cfcore
import cfcore.hooks as hooks
import cfcore.toolkit
from cfcore.facade import homes
from cfcore.registry import Kind, Registry
from cfcore.toolkit import REQUIRED, declared_parameters, installed_plugins
from cfcore_authoring.schema import parameter_descriptions

PAGE = Path(__file__).with_name("reference.md")
#: The first section that a name's module starts with takes it.
SECTIONS = {
    "Contracts": (
        "cfcore.base", "cfcore.checks", "cfcore.commands", "cfcore.model.interface", "cfcore.readers", "cfcore.reports",
        "cfcore_tables.table", "cfcore_series.contracts", "cfcore_text.contracts", "cfcore_text.scorers.contract",
    ),
    "Declaring components": (
        "cfcore.components", "cfcore.parameters", "cfcore.hooks", "cfcore.context", "cfcore.execution", "cfcore.model",
    ),
    "Models": ("cfcore_models.",),
    "The conformance kit": ("cfcore_authoring.",),
    "Errors": ("cfcore.errors",),
    "Results, views and runs": ("cfcore.", "cfcore_report."),
    "Time series": ("cfcore_series.",),
    "Text": ("cfcore_text.",),
}  # fmt: skip
TOOLKIT = {
    "Toolkit: parameters and components": ("cfcore.parameters", "cfcore.components", "cfcore.config"),
    "Toolkit: installed plugins": ("cfcore.registry",),
    "Toolkit: files, cells and labels": (
        "cfcore.files",
        "cfcore.readers",
        "cfcore.cells",
        "cfcore_tables.",
        "cfcore.labels",
    ),
    "Toolkit: models and tasks": (
        "cfcore.model",
        "cfcore_models.",
        "cfcore.checks",
        "cfcore.execution",
        "cfcore.hashing",
        "cfcore.progress",
    ),
    "Toolkit: errors, messages and redaction": (
        "cfcore.errors",
        "cfcore.wording",
        "cfcore.redaction",
        "cfcore_report.terminal",
    ),
    "Toolkit: statistics, formulas and views": ("cfcore",),
}
#: Their base classes have no entries, so the members of those are listed here.
WITH_BASES = ("Result",)
#: Classes that nobody needs to import, after the function whose answer leads to them.
RETURNED = {"installed_plugins": (Registry, Kind)}


def build() -> str:
    kinds = installed_plugins().built_in_kinds.values()
    parts = [
        "# Reference",
        'The names under "Toolkit" are imported from `cfcore.toolkit`, and all others from '
        "`cfcore`. `python docs/build_reference.py` writes this page from the docstrings.",
        "## Hooks",
        prose(inspect.getdoc(hooks)),
        *(part for kind in kinds for part in (f"### {kind.spec.__name__}", prose(inspect.getdoc(kind.spec)))),
    ]
    for facade, sections in ((cfcore, SECTIONS), (cfcore.toolkit, TOOLKIT)):
        left = dict(homes(facade.__name__))
        for title, modules in sections.items():
            parts.append(f"## {title}")
            for name in [name for name, home in left.items() if home.startswith(modules)]:
                parts += entry(name, getattr(facade, name), left.pop(name))
                parts += [part for cls in RETURNED.get(name, ()) for part in entry(cls.__name__, cls, cls.__module__)]
    return "\n\n".join(filter(None, parts)) + "\n"


def entry(name: str, value: Any, home: str) -> Iterator[str]:
    yield f"### {name}"
    comments = [
        f"`{code}` {text}"
        for code, text in commented(inspect.getsource(sys.modules[home]))
        if re.match(rf"{name}\b", code)
    ]
    if not (inspect.isfunction(inspect.unwrap(value)) or inspect.isclass(value)) or (
        comments and value.__name__ != name
    ):
        yield from comments
    elif value.__name__ != name:
        yield f"Another name for `{value.__name__}`."
    elif inspect.isclass(value):
        yield from class_entry(value)
    else:
        yield f"`{signature(value)}`"
        yield prose(inspect.getdoc(value))


def class_entry(cls: type) -> Iterator[str]:
    shown = None
    if dataclasses.is_dataclass(cls) or (
        inspect.isfunction(vars(cls).get("__init__")) and "_is_protocol" not in vars(cls)
    ):
        shown = (
            name if default is REQUIRED else f"{name}={'...' if callable(default) else repr(default)}"
            for name, default in declared_parameters(cls).items()
        )
        yield f"`{cls.__name__}({', '.join(shown)})`"
    docstring = prose(inspect.cleandoc(cls.__doc__ or ""))
    own = set(re.findall(r"\w+", " ".join(re.findall(r"(?m)^ *(\w+(?:, \w+)*): ", cls.__doc__ or ""))))
    inherited = {name: text for name, text in parameter_descriptions(cls).items() if name not in own}
    members = (
        [f"- `{name}`: {inherited[name]}" for name in declared_parameters(cls) if name in inherited] if shown else []
    )
    bases = [
        each
        for each in cls.__mro__
        if each is cls or (cls.__name__ in WITH_BASES and each.__module__.startswith("cfcore"))
    ]
    members += [f"- `{code}`: {text}" for base in reversed(bases) for code, text in commented(inspect.getsource(base))]
    for name, member in {name: member for base in reversed(bases) for name, member in vars(base).items()}.items():
        is_property = isinstance(member, property | functools.cached_property)
        function = (
            getattr(member, "fget", getattr(member, "func", None))
            if is_property
            else getattr(member, "__func__", member)
        )
        if inspect.isfunction(function) and function.__doc__ and (name == "__call__" or not name.startswith("_")):
            heading = name if is_property else signature(function)
            required = " (required)" * getattr(member, "__isabstractmethod__", False)
            members.append(
                f"- `{heading}`{required}: {textwrap.indent(prose(inspect.getdoc(function)), '  ').lstrip()}"
            )
    in_a_list = docstring.rpartition("\n\n")[2].startswith("- ")
    yield (docstring + "\n" * (1 if in_a_list else 2) + "\n".join(members)).strip()


def signature(function: Any) -> str:
    """Give it as the source does, since Python versions print annotations differently."""
    [node] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    parameters = re.sub(r"(: [^=]+?)=", r"\1 = ", re.sub(r"^(self|cls)(, /)?(, |$)", "", ast.unparse(node.args)))
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    return f"{node.name}({parameters}){returns}"


def commented(source: str) -> Iterator[tuple[str, str]]:
    """Yield each line of code that ``#:`` comments stand above, and their text."""
    for comment, code in re.findall(r"((?:^ *#: .*\n)+) *(.*)", source, re.MULTILINE):
        if not re.match(r"(self\.)?_", code):
            yield (
                re.sub(
                    r"^self\.(\w+)(?:, self\.(\w+))?.*", lambda found: ", ".join(filter(None, found.groups())), code
                ),
                " ".join(comment.replace("#: ", "").split()),
            )


def prose(docstring: str | None) -> str:
    """Make a list of the lines that describe parameters."""
    return re.sub(r"(?m)^(\w+(?:, \w+)*): ", r"- `\1`: ", docstring or "")


if __name__ == "__main__":
    PAGE.write_text(build(), encoding="utf-8")
