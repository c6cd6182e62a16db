"""Write docs/reference.md from the docstrings. A test fails while that page is out of date."""

import ast
import dataclasses
import inspect
import re
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cfcore
import cfcore.hooks as hooks
from cfcore import Component
from cfcore.parameters import REQUIRED, declared_parameters

PAGE = Path(__file__).with_name("reference.md")
#: The first section that a name's module starts with takes it.
SECTIONS = {
    "Contracts": ("cfcore.contracts",),
    "Declaring components": (
        "cfcore.components",
        "cfcore.parameters",
        "cfcore.hooks",
        "cfcore.context",
        "cfcore.work",
        "cfcore.model",
    ),
    "The conformance kit": ("cfcore.testing",),
    "Errors": ("cfcore.errors",),
    "Results, views and runs": (
        "cfcore.result",
        "cfcore.views",
        "cfcore.provenance",
        "cfcore.stats",
        "cfcore.diffing",
        "cfcore.runner",
    ),
    "Time series": ("cfcore_series.",),
    "Text": ("cfcore_text.", "cfcore."),
}


def build() -> str:
    homes = cfcore._homes()
    parts = [
        "# Reference",
        "Every name is imported from `cfcore`. `python docs/build_reference.py` writes this page from the docstrings.",
        "## Hooks",
        prose(inspect.getdoc(hooks)),
        *(part for name in vars(hooks) if name.startswith("cfcore_") for part in entry(name, getattr(hooks, name))),
    ]
    for title, modules in SECTIONS.items():
        parts.append(f"## {title}")
        if title == "Contracts":
            parts += entry("Component", Component)
        for name in [name for name, home in homes.items() if home.startswith(modules)]:
            parts += entry(name, getattr(cfcore, name), homes[name])
            homes = {other: home for other, home in homes.items() if other != name}
    return "\n\n".join(filter(None, parts)) + "\n"


def entry(name: str, value: Any, home: str = "") -> Iterator[str]:
    yield f"### {name}"
    if (
        getattr(value, "__module__", "").startswith("cfcore")
        and getattr(value, "__name__", name) != name
        and name != "Spec"
    ):
        yield f"Another name for `{value.__name__}`."
    elif inspect.isfunction(value):
        yield f"`{signature(value)}`"
        yield prose(inspect.getdoc(value))
    elif inspect.isclass(value):
        yield from class_entry(value)
    else:
        yield from (
            f"`{code}` {comment}"
            for code, comment in commented(inspect.getsource(sys.modules[home]))
            if re.match(rf"{name}\b", code)
        )


def class_entry(cls: type) -> Iterator[str]:
    if dataclasses.is_dataclass(cls) or (
        inspect.isfunction(vars(cls).get("__init__")) and "_is_protocol" not in vars(cls)
    ):
        shown = (
            name if default is REQUIRED else f"{name}={'...' if callable(default) else repr(default)}"
            for name, default in declared_parameters(cls).items()
        )
        yield f"`{cls.__name__}({', '.join(shown)})`"
    yield prose(inspect.cleandoc(cls.__doc__ or ""))
    members = [f"- `{code}`: {comment}" for code, comment in commented(inspect.getsource(cls))]
    for name, member in vars(cls).items():
        function = member.fget if isinstance(member, property) else getattr(member, "__func__", member)
        if inspect.isfunction(function) and function.__doc__ and (name == "__call__" or not name.startswith("_")):
            heading = name if isinstance(member, property) else signature(function)
            required = " (required)" * getattr(member, "__isabstractmethod__", False)
            members.append(
                f"- `{heading}`{required}: {textwrap.indent(prose(inspect.getdoc(function)), '  ').lstrip()}"
            )
    yield "\n".join(members)


def signature(function: Any) -> str:
    """Give it as the source does, since Python versions print annotations differently."""
    [node] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    parameters = re.sub(r"(: [^=]+?)=", r"\1 = ", re.sub(r"^(self|cls)(, /)?(, |$)", "", ast.unparse(node.args)))
    returns = f" -> {ast.unparse(node.returns)}" if node.returns else ""
    return f"{node.name}({parameters}){returns}"


def commented(source: str) -> Iterator[tuple[str, str]]:
    """Yield each line of code that ``#:`` comments stand above, and their text."""
    for comment, code in re.findall(r"((?:^ *#: .*\n)+) *(.*)", source, re.MULTILINE):
        yield code, " ".join(comment.replace("#: ", "").split())


def prose(docstring: str | None) -> str:
    """Make a list of the lines that describe parameters."""
    return re.sub(r"(?m)^(\w+(?:, \w+)*): ", r"- `\1`: ", docstring or "")


if __name__ == "__main__":
    PAGE.write_text(build(), encoding="utf-8")
