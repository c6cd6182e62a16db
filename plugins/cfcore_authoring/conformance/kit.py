"""Collect the conformance tests of a plugin, a component or concept files, and run them from Python or as a command."""

import copy
import functools
import itertools
import traceback
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias
from unittest import SkipTest

from cfcore import Command, Component, Concept, ConformanceError, InputError
from cfcore.toolkit import Terminal, as_list, construct, counted, full_name, import_object, installed_plugins, suggest
from cfcore_authoring.conformance.component_rules import other_process, rules_for
from cfcore_authoring.conformance.concept_rules import FILE_RULES, one_file_each
from cfcore_authoring.conformance.harness import ComponentUnderTest, run_in_subprocess
from cfcore_authoring.conformance.plugin_rules import entry_loads, light_manifest, plugin_loads
from cfcore_authoring.conformance.rules import Trial
from cfcore_authoring.listing import entry_faults

Subject: TypeAlias = str | PathLike[str] | Component | type[Component]


def conformance_trials(subject: Subject) -> list[Trial]:
    """Return a `Trial` for each conformance rule that applies, so that each can be run as a test of its own.

    The rules run components on small synthetic data, as scikit-learn's ``parametrize_with_checks`` does for estimators.

    subject: the name of an installed plugin, package or component; a component's class, ``"module:Class"`` or
        instance; or the path of a concept file or of a folder of them.
    """
    if isinstance(subject, str) and ":" in subject and not Path(subject).exists():
        subject = import_object(subject)  # type: ignore[assignment]
    if isinstance(subject, str | PathLike):
        return _of_name(subject) if isinstance(subject, str) else _of_path(Path(subject))
    cls = subject if isinstance(subject, type) else type(subject)
    if not (issubclass(cls, Component) and (kind := installed_plugins().kind_of(cls))):
        contracts = (each.spec.contract for each in installed_plugins().kinds.values() if each.spec.contract)
        raise InputError(f"{cls.__name__} subclasses none of {', '.join(each.split(':')[-1] for each in contracts)}.")
    if isinstance(subject, type):
        return _of_components(_examples(cls.__name__, kind.name, cls))
    return _of_components([ComponentUnderTest(full_name(subject), kind.name, functools.partial(_copy, subject))])


def check_plugin(name: str | PathLike[str]) -> None:
    """Run every conformance test of a plugin, and raise a `ConformanceError` that lists the rules that it breaks.

    name: the name of an installed plugin or package, or the path of a concept file or of a folder of them.
    """
    __tracebackhide__ = True
    failures = [each for each in map(_outcome, conformance_trials(name)) if isinstance(each, ConformanceError)]
    if failures:
        raise ConformanceError("\n".join(map(str, failures))) from failures[0].__cause__


def check_component(component: Component | type[Component] | str) -> None:
    """Run every conformance test of a component, and raise a `ConformanceError` that lists the rules that it breaks.

    component: an instance, a class, or a registered name. A class is built from its ``example_parameters``.
    """
    __tracebackhide__ = True
    check_plugin(component)  # type: ignore[arg-type]


class CheckPlugin(Command):
    """Test a plugin, a component or concept files against the conformance rules. The status is 1 if one is broken."""

    def configure(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="a plugin or component, or a concept file or folder")

    def run(self, arguments: Namespace) -> int:
        terminal, total = Terminal(), Counter[str]()
        for label, tests in itertools.groupby(conformance_trials(arguments.name), lambda test: test.label):
            counts, remarks = Counter[str](), []
            for test in tests:
                if isinstance(outcome := _outcome(test), ConformanceError):
                    counts["broken"] += 1
                    title, _, details = str(outcome).partition("\n")
                    terminal.line(title, tag="FAIL ", tag_style="bold red")
                    terminal.line_by_line(details)
                    if arguments.debug and outcome.__cause__:
                        terminal.line_by_line("".join(traceback.format_exception(outcome.__cause__)))
                elif isinstance(outcome, SkipTest):
                    counts["skipped"] += 1
                    remarks += [] if counts["broken"] else [f"Skipped '{test.rule.name}': {outcome}."]
                else:
                    counts["kept"] += 1
                    remarks += outcome
            if not counts["broken"]:
                tag = "PASS " if counts["kept"] else "SKIP "
                terminal.line(f"{label} ({counted(counts['kept'], 'rule')})", tag=tag, tag_style="bold green")
            for remark in remarks:
                terminal.line(f"  {remark}", "dim")
            total += counts
        terminal.line(f"Rules: {total['kept']} kept, {total['broken']} broken, {total['skipped']} skipped.", "bold")
        return 1 if total["broken"] else 0


def _outcome(test: Trial) -> list[str] | SkipTest | ConformanceError:
    try:
        return test()
    except (SkipTest, ConformanceError) as error:
        return error


def _of_name(name: str) -> list[Trial]:
    """If a name is both installed and a folder of concepts, check both, since the user may mean either."""
    tests, path = _of_installed(name), Path(name)
    is_project = (path / "pyproject.toml").exists()
    if name and path.exists() and (not tests or (path.is_dir() and not is_project and Concept.files_in(path))):
        return tests + _of_path(path)
    if not tests:
        choices = suggest(name, (plugin.name for plugin in installed_plugins().plugins))
        raise InputError(f"There is no installed plugin, component or folder named {name!r}. {choices}")
    return tests


def _of_installed(name: str) -> list[Trial]:
    registry = installed_plugins()
    plugins = [plugin for plugin in registry.plugins if plugin.name == name] or [
        plugin for plugin in registry.plugins if _canonical(plugin.package) == _canonical(name)
    ]
    tests = []
    for plugin in plugins:
        tests += [Trial(rule, plugin, str(plugin)) for rule in [plugin_loads] + [light_manifest] * (not plugin.pack_of)]
    components, concepts = [], {}
    for entry in [entry for plugin in plugins for entry in plugin.entries] if plugins else registry.matches(name):
        label = f"{entry.kind.noun} {entry.full_name}"
        if entry.kind.name == "concepts":
            concepts[entry.full_name] = list(map(Path, as_list(entry.target)))
        elif entry.kind.spec.contract and not any(entry_faults(entry)) and issubclass(entry.load(), Component):
            components += _examples(label, entry.kind.name, entry.load())
        else:
            tests.append(Trial(entry_loads, entry, label))
    return tests + _of_components(components) + _of_concepts(name, concepts)


def _canonical(package: str) -> str:
    return package.lower().replace("_", "-").replace(".", "-")


def _of_path(path: Path) -> list[Trial]:
    if not (files := Concept.files_in(path) if path.is_dir() else {path.stem: [path]}):
        raise InputError(
            f"{path} holds no concept file. A plugin with code is checked once it is installed: "
            f"pip install -e {path.absolute()}, then give its name."
        )
    return _of_concepts(str(path), files)


def _of_concepts(label: str, concepts: Mapping[str, Sequence[Path]]) -> list[Trial]:
    files = [file for files in concepts.values() for file in files]
    tests = [Trial(rule, file, str(file)) for file in files for rule in FILE_RULES]
    return [Trial(one_file_each, concepts, label)] * (len(files) > 1) + tests


def _of_components(subjects: Sequence[ComponentUnderTest]) -> list[Trial]:
    repeatable = [subject for subject in subjects if other_process in rules_for(subject.kind)]
    run_all = functools.cache(lambda: run_in_subprocess(repeatable))
    for subject in repeatable:
        subject.run_all_in_subprocess = run_all
    return [Trial(rule, subject, subject.label) for subject in subjects for rule in rules_for(subject.kind)]


def _examples(label: str, kind: str, cls: type[Component]) -> list[ComponentUnderTest]:
    def build(parameters: Mapping[str, Any]) -> Component:
        return construct(cls, copy.deepcopy(dict(parameters)))

    examples = as_list(cls.example_parameters) or [{}]
    return [
        ComponentUnderTest(label + f" (example {number})" * (len(examples) > 1), kind, functools.partial(build, each))
        for number, each in enumerate(examples, 1)
    ]


def _copy(component: Component) -> Component:
    """Return a copy, so that the caller's instance stays unused, or the instance itself if it cannot be copied."""
    try:
        return copy.deepcopy(component)
    except Exception:
        return component
