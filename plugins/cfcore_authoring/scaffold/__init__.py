"""``cfcore new``: write a plugin package from templates."""

import keyword
import re
import shlex
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2

import cfcore_authoring.samples as samples
from cfcore import Command, InputError
from cfcore.toolkit import Terminal, installed_plugins, suggest
from cfcore_authoring.describe import ON_TEXTS, snippet

#: For each kind: the score that the example config gates, and its bound. {} stands for the component's name.
_GATES: Mapping[str, tuple[str, Mapping[str, Any]]] = {
    "metric": ("{}", {"max": 3}),
    "distance": ("proximity_{}", {"min": 0.1}),
    "outlier-detector": ("plausibility_{}", {"max": 0.5}),
    "generator": ("flip_rate", {"max": 0}),
    "perturbation": ("flip_rate", {"max": 0.5}),
    "scorer": ("calls", {"max": 100}),
    "explainer": ("validity", {"min": 1}),
    "check": ("agreement", {"min": 0.9}),
    "concepts": ("flip_rate", {"max": 0}),
}
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*")
_TAKEN = ("tests", "src", "example", "my_project", "pytest")


class New(Command):
    """Write a working plugin package, with one component or concept pack, its tests and an example config."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("kind", metavar="KIND", help=f"one of {', '.join(_GATES)}")
        parser.add_argument("name", metavar="NAME", help="of the folder, the package, the plugin and its component")

    def run(self, arguments: Namespace) -> int:
        files = _write_package(arguments.kind, folder := Path(arguments.name))
        steps = f"cd {shlex.quote(str(folder))}", 'pip install -e ".[test]"', "pytest", "cfcore run example/cfcore.toml"
        Terminal().line_by_line("\n  ".join([f"Wrote {folder}:", *files]))
        Terminal().line_by_line("\n  ".join(["Next:", *steps, f"cfcore check-plugin {folder.name}"]))
        return 0


def _write_package(sort: str, folder: Path) -> list[str]:
    """Write a package and plugin named after `folder`, whole or not at all, and return the names of its files."""
    if sort not in _GATES:
        raise InputError(f"There is no kind {sort!r}. {suggest(sort, _GATES)}")
    if folder.exists():
        raise InputError(f"{folder} exists already. Choose another name.")
    files = _render(sort, folder.name)
    try:
        folder.mkdir(parents=True)
        try:
            for path in files:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
            samples.write(files, folder)
        except BaseException:
            shutil.rmtree(folder)
            raise
    except OSError as error:
        raise InputError(f"{folder} cannot be written: {error.strerror}.") from error
    return sorted(files)


def _render(sort: str, name: str) -> dict[str, bytes]:
    kind = sort.replace("-", "_").removesuffix("s") + "s"
    module = name.lower().replace("-", "_")
    _require_free(name, module, kind)
    contract = "" if kind == "concepts" else installed_plugins().built_in_kinds[kind].contract.__name__
    noun = installed_plugins().built_in_kinds[kind].noun
    cls = "".join(word[0].upper() + word[1:] for word in re.split(r"[-_]", name))
    score, bound = _GATES[sort]
    parameters = ON_TEXTS if kind == "checks" else {}
    keys = {"texts": "jobs.txt"} if kind == "concepts" else {}
    values = {
        "name": name,
        "module": module,
        "kind": kind,
        "noun": "concept pack" if kind == "concepts" else noun,
        "file": "swaps" if kind == "concepts" else noun.split()[-1],
        # The suffix keeps it apart from keywords, and from the names that its module imports.
        "cls": cls if cls.endswith(contract) and cls != contract else f"{cls}{contract}",
        "version": metadata.version("cfcore"),
        "parameters": parameters,
        "config": snippet(kind, name, parameters, **keys, expect={score.format(name): bound}),
    }
    # Each file, and its template.
    layout = {file: f"package/{file.lstrip('.')}" for file in ("pyproject.toml", "README.md", ".gitignore")}
    layout |= {"example/cfcore.toml": "package/cfcore.toml", "tests/test_conformance.py": "package/test_conformance.py"}
    layout |= {f"tests/test_{values['file']}.py": f"{sort}/test.py"}
    if kind == "concepts":
        layout |= {f"src/{module}/en/jobs.toml": "concepts/jobs.toml"}
        layout |= dict.fromkeys([f"src/{module}/en/jobs.txt", "example/jobs.txt"], "concepts/jobs.txt")
    else:
        layout |= {f"src/{module}/__init__.py": "package/manifest.py"}
        layout |= {f"src/{module}/{values['file']}.py": f"{sort}/component.py"}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    files = {path: templates.get_template(f"{source}.jinja").render(values).encode() for path, source in layout.items()}
    for file, content in samples.files().items():
        reference = f'"{Path(file).stem}:' if file.endswith(".py") else f'"{file}'
        if reference in str(values["config"]):
            files[f"example/{file}"] = content
    return files


def _require_free(name: str, module: str, kind: str) -> None:
    """Refuse a name that could not be installed, imported or picked in a config."""
    if not _NAME.fullmatch(name) or len(name) > 60:
        raise InputError(
            f"{name!r} cannot name a package. Use up to 60 ASCII letters and digits, a letter first, "
            "with single - or _ between words."
        )
    registry = installed_plugins()
    # An earlier copy of the same plugin may well be installed.
    owners = [] if registry.third_parties(name) else metadata.packages_distributions().get(module, [])
    others = [] if registry.third_parties(name) else [each.name for each in metadata.distributions(name=name)]
    reasons = {
        "a Python keyword": keyword.iskeyword(module),
        "a module of the standard library": module in sys.stdlib_module_names,
        f"the installed package {next(iter(owners + others), '')}": owners + others,
        f"a built-in {registry.built_in_kinds[kind].noun}": registry.built_ins(kind, name),
        "a built-in plugin": any(plugin.built_in and plugin.name == name for plugin in registry.plugins),
        "a part of the new package": module in _TAKEN,
    }
    for reason in filter(reasons.get, reasons):
        raise InputError(f"The name {name!r} is taken by {reason}. Choose another, such as 'my-{name}'.")
