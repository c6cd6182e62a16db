"""Find the trials of a plugin, a component or a folder of concepts, and run them."""

import copy
import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias
from unittest import SkipTest

from cfcore import Component, Concept, ConformanceError, InputError, PluginError
from cfcore.toolkit import Entry, as_list, construct, full_name, import_object, installed_plugins, suggest
from cfcore_authoring.conformance.component_rules import rules_for
from cfcore_authoring.conformance.concept_rules import FILE_RULES, ONE_FILE_EACH, ConceptFolder
from cfcore_authoring.conformance.plugin_rules import LIGHT, LOADS
from cfcore_authoring.conformance.recorded_outputs import ComponentUnderTest
from cfcore_authoring.conformance.rules import Trial
from cfcore_authoring.conformance.subprocess_checks import SecondProcess

Subject: TypeAlias = str | PathLike[str] | Component | type[Component]


def conformance_trials(subject: Subject) -> list[Trial]:
    """Return a `Trial` for each rule that applies, to run as tests of their own.

    `subject` is the name of an installed plugin, package or component; a component's class, ``"module:Class"`` or
    an instance; or a concept file or a folder of them.
    """
    if isinstance(subject, str) and ":" in subject and not Path(subject).exists():
        subject = import_object(subject)  # type: ignore[assignment]
    if isinstance(subject, str | PathLike):
        return _of_name(subject) if isinstance(subject, str) else _of_path(Path(subject))
    cls = subject if isinstance(subject, type) else type(subject)
    if not (found := installed_plugins().kind_of(cls)):
        contracts = (kind.contract.__name__ for kind in installed_plugins().kinds.values() if kind.contract)
        raise InputError(f"{cls.__name__} subclasses none of {', '.join(contracts)}.")
    kind = found.name
    if isinstance(subject, type):
        return _of_components([(kind, each) for each in _examples(cls.__name__, cls)])
    return _of_components([(kind, ComponentUnderTest(full_name(subject), functools.partial(_copy, subject)))])


def check_plugin(name: str | PathLike[str]) -> None:
    """Raise a `ConformanceError` that lists each rule broken by an installed plugin, or by a folder of concepts."""
    __tracebackhide__ = True
    _enforce(conformance_trials(name))


def check_component(component: Component | type[Component] | str) -> None:
    """Raise a `ConformanceError` that lists each rule broken by an instance, a class or a named component."""
    __tracebackhide__ = True
    _enforce(conformance_trials(component))


def _enforce(trials: Iterable[Trial]) -> None:
    __tracebackhide__ = True
    failures = []
    for trial in trials:
        try:
            trial()
        except SkipTest:
            continue
        except ConformanceError as failure:
            failures.append(failure)
    if failures:
        raise ConformanceError("\n".join(map(str, failures))) from failures[0].__cause__


def _of_name(name: str) -> list[Trial]:
    """A name may be both installed and a folder of concepts. Then both are checked, so that neither passes unseen."""
    trials, path = _of_installed(name), Path(name)
    is_project = (path / "pyproject.toml").exists()
    if name and path.exists() and (not trials or (path.is_dir() and not is_project and Concept.files_in(path))):
        return trials + _of_path(path)
    if not trials:
        choices = suggest(name, (plugin.name for plugin in installed_plugins().plugins))
        raise InputError(f"There is no installed plugin, component or folder named {name!r}. {choices}")
    return trials


def _of_installed(name: str) -> list[Trial]:
    registry = installed_plugins()
    plugins = [plugin for plugin in registry.plugins if plugin.name == name] or [
        plugin for plugin in registry.plugins if _canonical(plugin.package) == _canonical(name)
    ]
    trials = [Trial(LOADS, plugin) for plugin in plugins]
    trials += [Trial(LIGHT, plugin) for plugin in plugins if not plugin.pack_of]
    entries = [entry for plugin in plugins for entry in plugin.entries] if plugins else registry.matches(name)
    return trials + _of_entries(name, entries)


def _canonical(package: str) -> str:
    return package.lower().replace("_", "-").replace(".", "-")


def _of_path(path: Path) -> list[Trial]:
    if not (files := Concept.files_in(path) if path.is_dir() else {path.stem: [path]}):
        raise InputError(
            f"{path} holds no concept file. A plugin with code is checked once it is installed: "
            f"pip install -e {fspath(path.absolute())}, then give its name."
        )
    return _of_folder(ConceptFolder(str(path), files))


def _of_entries(label: str, entries: Sequence[Entry]) -> list[Trial]:
    subjects = [(entry.kind.name, each) for entry in entries if entry.kind.contract for each in _named(entry)]
    concepts = {
        entry.full_name: list(map(Path, as_list(entry.target))) for entry in entries if entry.kind.name == "concepts"
    }
    return _of_components(subjects) + (_of_folder(ConceptFolder(label, concepts)) if concepts else [])


def _of_folder(folder: ConceptFolder) -> list[Trial]:
    files = [file for files in folder.files.values() for file in files]
    return [Trial(ONE_FILE_EACH, folder)] * (len(files) > 1) + [
        Trial(rule, file) for file in files for rule in FILE_RULES
    ]


def _of_components(subjects: Sequence[tuple[str, ComponentUnderTest]]) -> list[Trial]:
    second_process = SecondProcess([subject for _, subject in subjects])
    return [Trial(rule, subject) for kind, subject in subjects for rule in rules_for(kind, second_process)]


def _named(entry: Entry) -> Iterable[ComponentUnderTest]:
    label = f"{entry.kind.noun} {entry.full_name}"
    try:
        return _examples(label, entry.load())
    except PluginError:
        return [ComponentUnderTest(label, lambda: entry.load()())]  # The first rule reports it.


def _examples(label: str, cls: type[Component]) -> Iterator[ComponentUnderTest]:
    def build(parameters: Mapping[str, Any]) -> Component:
        return construct(cls, copy.deepcopy(dict(parameters)))

    examples = as_list(cls.example_parameters) or [{}]
    for number, parameters in enumerate(examples, 1):
        yield ComponentUnderTest(
            label + f" (example {number})" * (len(examples) > 1), functools.partial(build, parameters)
        )


def _copy(component: Component) -> Component:
    """Leave the caller's instance unused, if it can be copied."""
    try:
        return copy.deepcopy(component)
    except Exception:
        return component
