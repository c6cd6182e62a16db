"""The rules that a plugin keeps as a whole."""

import sys
from collections.abc import Iterator
from importlib import metadata
from unittest import SkipTest

from cfcore.toolkit import Plugin, installed_plugins
from cfcore_authoring.conformance.rules import Rule
from cfcore_authoring.conformance.subprocess_checks import ask
from cfcore_authoring.diagnosis import entry_faults, manifest_faults

#: Seconds. Importing a few short modules takes about a hundredth of this.
_SLOW = 1.5
_LIGHT = ("cfcore", "pluggy", "typing_extensions")
_READ_MANIFEST = """
import time
from cfcore.toolkit import installed_plugins
plugin = next(each for each in installed_plugins().plugins if each.entry_point.value == question)
before, started = set(sys.modules), time.perf_counter()
plugin.entries
answer = {name.partition(".")[0] for name in set(sys.modules) - before}, time.perf_counter() - started
"""


def _loads(plugin: Plugin) -> Iterator[str]:
    yield from manifest_faults(plugin)
    for entry in plugin.entries:
        if entry.kind.name == "demos":  # The other kinds have rules of their own.
            yield from entry_faults(entry)
        for rival in installed_plugins().third_parties(plugin.name):
            if rival is not plugin and any(
                (each.kind.name, each.name) == (entry.kind.name, entry.name) for each in rival.entries
            ):
                yield f"The {entry.kind.noun} {entry.full_name!r} also comes from {rival}."


def _light(plugin: Plugin) -> Iterator[str]:
    if plugin.failure:
        raise SkipTest("it must load first")
    modules, seconds = ask(_READ_MANIFEST, plugin.entry_point.value, timeout=120)
    owners = metadata.packages_distributions()
    libraries = {owner for module in modules - sys.stdlib_module_names for owner in owners.get(module, ())}
    if heavy := sorted(libraries - {plugin.package, *_LIGHT}):
        yield f"Reading the hooks of {plugin.module} imports {', '.join(heavy)}."
    elif seconds > _SLOW:
        yield f"Reading the hooks of {plugin.module} takes {seconds:.1f} seconds."


LOADS = Rule(
    "loads",
    _loads,
    "Give the plugin a name of its own, and point its entry point at a module whose hooks are marked @hookimpl and "
    "return dicts. A pack's entry point names an installed folder of concept files; if it is editable, one in the "
    "project's root or src. Reinstall after changing either.",
)
LIGHT = Rule(
    "has a light manifest",
    _light,
    'Import only hookimpl and the standard library there, do no work, and give each class as "module:Class". '
    "Every look-up of a third party's plain name imports that module.",
)
