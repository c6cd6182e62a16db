"""The rules for a whole plugin, and for entries that are not components. Each one's docstring is its advice."""

import sys
from collections.abc import Iterator
from importlib import metadata
from unittest import SkipTest

from cfcore.toolkit import Entry, Plugin, as_list, installed_plugins
from cfcore_authoring.conformance.harness import in_subprocess
from cfcore_authoring.conformance.rules import rule
from cfcore_authoring.listing import entry_faults, manifest_faults, names_code

#: Seconds. Importing a few short modules takes about a hundredth of this.
_SLOW = 1.5
_LIGHT = ("cfcore", "pluggy", "typing_extensions")
_READ_MANIFEST = """
import pkgutil, time
from cfcore.toolkit import installed_plugins
installed_plugins()
before, started = set(sys.modules), time.perf_counter()
manifest = pkgutil.resolve_name(argument)
offers = {name: hook() for name in dir(manifest) if hasattr(hook := getattr(manifest, name), "cfcore_impl")}
list(map(pkgutil.resolve_name, (offers.get("cfcore_hookspecs") or {}).values()))
result = {name.partition(".")[0] for name in set(sys.modules) - before}, time.perf_counter() - started
"""


@rule("loads")
def plugin_loads(plugin: Plugin) -> Iterator[str]:
    """Give the plugin a name of its own, and point its entry point at a module whose hooks are marked @hookimpl and
    return dicts. A pack's entry point names an installed folder of concept files; if it is editable, one in the
    project's root or src. Reinstall after changing either.
    """
    yield from manifest_faults(plugin)
    for entry in plugin.entries:
        for rival in installed_plugins().third_parties(plugin.name):
            if rival is not plugin and (entry.kind.name, entry.name) in [(e.kind.name, e.name) for e in rival.entries]:
                yield f"The {entry.kind.noun} {entry.full_name!r} also comes from {rival}."


@rule("has a light manifest")
def light_manifest(plugin: Plugin) -> Iterator[str]:
    """Import only hookimpl and the standard library there, do no work, and give each class as "module:Class".
    Every look-up of a third party's plain name imports that module.
    """
    if plugin.failure:
        raise SkipTest("it must load first")
    modules, seconds = in_subprocess(_READ_MANIFEST, plugin.entry_point.value, timeout=120)
    owners = metadata.packages_distributions()
    libraries = {owner for module in modules - sys.stdlib_module_names for owner in owners.get(module, ())}
    if heavy := sorted(libraries - {plugin.package, *_LIGHT}):
        yield f"Reading the hooks of {plugin.module} imports {', '.join(heavy)}."
    elif seconds > _SLOW:
        yield f"Reading the hooks of {plugin.module} takes {seconds:.1f} seconds."


@rule("loads")
def entry_loads(entry: Entry) -> Iterator[str]:
    """Give code as "module:name", which must be importable, and a file as a Path, which must be installed."""
    if not (names_code(entry) or entry.kind.name == "demos") and all(type(x) is str for x in as_list(entry.target)):
        raise SkipTest("it is text that only the plugin of its hook can interpret")
    yield from entry_faults(entry)
