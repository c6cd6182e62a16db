"""Find what the installed plugins offer, importing as few of them as a look-up allows."""

import contextlib
import functools
import importlib
import pkgutil
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import metadata
from os import PathLike
from types import ModuleType, SimpleNamespace
from typing import Any

import pluggy

import cfcore.hooks as hooks
from cfcore.errors import InputError, PluginError
from cfcore.wording import describe_error, suggest


def _if_imported(reference: object) -> object:
    """Return what ``"module:name"`` names, or None if its module is not imported yet."""
    if not isinstance(reference, str):
        return reference
    module, _, attribute = reference.partition(":")
    return getattr(sys.modules.get(module), attribute, None)


@dataclass(frozen=True)
class Kind:
    """What one hook offers. Its `name` is the hook's without ``cfcore_``, and `spec` is the hook's specification."""

    name: str
    spec: Any

    @property
    def noun(self) -> str:
        """The singular, in words: "outlier detector" for ``outlier_detectors``."""
        return self.name.removesuffix("s").replace("_", " ")

    @property
    def contract(self) -> Any:
        """The class that its components subclass. None if it offers something else, such as files."""
        return self.spec.contract and pkgutil.resolve_name(self.spec.contract)


def _kinds_in(module: ModuleType) -> dict[str, Kind]:
    specs = {name.removeprefix("cfcore_"): each for name, each in vars(module).items() if hasattr(each, "cfcore_spec")}
    return {name: Kind(name, spec) for name, spec in specs.items()}


@dataclass(frozen=True)
class Entry:
    """One name that a plugin offers. Its `target` is a class, a ``"module:Class"`` or the paths of files."""

    plugin: "Plugin"
    kind: Kind
    name: str
    target: Any

    @property
    def full_name(self) -> str:
        """The name that results record: "dtw" for a built-in, and "acme/msm" for a third party's."""
        return self.name if self.plugin.built_in else f"{self.plugin.name}/{self.name}"

    def load(self) -> Any:
        """Import and return the class, and require it to subclass the contract of its kind."""
        try:
            cls = pkgutil.resolve_name(self.target) if isinstance(self.target, str) else self.target
            contract = self.kind.contract
        except (Exception, SystemExit) as error:
            raise PluginError(
                f"The {self.kind.noun} {self.full_name!r} of {self.plugin} cannot be imported from "
                f"{self.target!r}: {describe_error(error)}"
            ) from error
        if contract and not (isinstance(cls, type) and issubclass(cls, contract)):
            raise PluginError(f"{self.full_name!r} of {self.plugin} is not a subclass of cfcore.{contract.__name__}.")
        return cls

    @property
    def loads(self) -> bool:
        """Whether `load` works. A search among all entries skips those that don't; ``cfcore plugins`` says why."""
        with contextlib.suppress(PluginError):
            return self.load() is not None
        return False


class Plugin:
    """An installed plugin, with the `name` of its entry point, and the `package` and `version` that installed it.

    Its module is imported when `entries` or `failure` is first read. A *pack* is a plugin without code: it offers
    files of the one kind `pack_of`, and is never imported.
    """

    def __init__(self, registry: "Registry", entry_point: metadata.EntryPoint, pack_of: Kind | None = None) -> None:
        assert entry_point.dist is not None  # Discovered entry points always know their distribution.
        self._registry, self.entry_point, self.pack_of = registry, entry_point, pack_of
        self.name, self.module = entry_point.name, entry_point.module
        self.package, self.version = _identity(entry_point.dist)
        self.built_in = self.package == "cfcore"

    def __str__(self) -> str:
        return f"the plugin {self.name!r} (package {self.package} {self.version})"

    @property
    def imported(self) -> bool:
        """Whether reading its entries costs no import."""
        return self.built_in or (self.module in sys.modules and not self.pack_of)

    @property
    def entries(self) -> tuple[Entry, ...]:
        """What the plugin offers: nothing, if it is broken."""
        return () if isinstance(self._entries, BaseException) else self._entries

    @property
    def failure(self) -> BaseException | None:
        """The exception that stopped it from loading, if any."""
        return self._entries if isinstance(self._entries, BaseException) else None

    @functools.cached_property
    def _entries(self) -> tuple[Entry, ...] | BaseException:
        try:
            if kind := self.pack_of:
                return tuple(self._checked(kind, pkgutil.resolve_name(kind.spec.packs)(self.entry_point)))
            return tuple(self._call_hooks())
        except (Exception, SystemExit) as error:
            return error

    @functools.cached_property
    def _manager(self) -> pluggy.PluginManager:
        """A manager of its own keeps one plugin's faults from the others, and tells whose each name is."""
        (manager := pluggy.PluginManager("cfcore")).register(self.entry_point.load(), self.name)
        return manager

    @functools.cached_property
    def _declared_kinds(self) -> dict[str, Kind]:
        hook = None if self.pack_of else getattr(self._manager.hook, "cfcore_hookspecs", None)
        modules = (module for offered in (hook() if hook else ()) for module in offered.values())
        return {name: kind for module in modules for name, kind in _kinds_in(importlib.import_module(module)).items()}

    def _call_hooks(self) -> Iterable[Entry]:
        if taken := not self.built_in and self._declared_kinds.keys() & self._registry.built_in_kinds.keys():
            raise PluginError(f"it specifies the hook cfcore_{min(taken)}, which is built in.")
        for hook, caller in vars(self._manager.hook).items():
            name = hook.removeprefix("cfcore_")
            kind = self._declared_kinds.get(name) or self._registry.kind(name)
            if kind and hook != name:
                self._manager.add_hookspecs(SimpleNamespace(**{hook: kind.spec}))  # type: ignore[arg-type]
                yield from (entry for offered in caller() for entry in self._checked(kind, offered))
            elif not all(each.optionalhook for each in caller.get_hookimpls()):
                known = (f"cfcore_{each}" for each in self._registry.kinds)
                raise PluginError(f"unknown hook {hook!r}. {suggest(hook, known)}")

    def _checked(self, kind: Kind, offered: object) -> Iterable[Entry]:
        if not isinstance(offered, Mapping):
            raise PluginError(f"cfcore_{kind.name} must return a dict, not {type(offered).__name__}.")
        for name, target in offered.items():
            if not isinstance(name, str) or not name or {"/", ":"} & set(name):
                origin = target[0] if self.pack_of else f"cfcore_{kind.name}"
                raise PluginError(f"{origin} offers {name!r}; a name is text without / or :.")
            parts = target if kind.spec.packs and isinstance(target, list | tuple) else [target]
            if not all(isinstance(part, type | str | PathLike) for part in parts):
                raise PluginError(f"cfcore_{kind.name} maps {name!r} to neither a class nor a path.")
            yield Entry(self, kind, name, target)


@functools.lru_cache(maxsize=64)
def _identity(distribution: metadata.Distribution) -> tuple[str, str]:
    """Each read of a distribution's name parses its whole metadata again."""
    fields = distribution.metadata
    return fields["Name"], fields["Version"]


class Registry:
    """The installed plugins, and what they offer. A `kind` below is a hook's name without ``cfcore_``."""

    def __init__(self, select: Callable[..., Iterable[metadata.EntryPoint]]) -> None:
        plugins = [Plugin(self, each) for each in select(group="cfcore")]
        #: The kinds that the core and the built-in plugins specify, by name.
        self.built_in_kinds = _kinds_in(hooks)
        for plugin in plugins:
            self.built_in_kinds |= plugin._declared_kinds if plugin.built_in else {}
        for kind in (kind for kind in self.built_in_kinds.values() if kind.spec.packs):
            plugins += [Plugin(self, each, kind) for each in select(group=f"cfcore.{kind.name}")]
        #: The built-in plugins, and then the others.
        self.plugins = sorted(plugins, key=lambda plugin: (not plugin.built_in, plugin.name))

    @functools.cached_property
    def kinds(self) -> dict[str, Kind]:
        """Every kind, by name, with those that third parties specify. This imports all plugins."""
        kinds = dict(self.built_in_kinds)
        for plugin in self.plugins:
            try:
                kinds |= {name: kind for name, kind in plugin._declared_kinds.items() if name not in kinds}
            except (Exception, SystemExit):  # It is reported as the plugin's failure.
                continue
        return kinds

    def kind(self, name: str) -> Kind | None:
        """Return the kind of that name, if there is one."""
        return self.built_in_kinds.get(name) or self.kinds.get(name)

    def kind_of(self, cls: type) -> Kind | None:
        """Return the kind whose contract a class subclasses, if any."""

        def among(kinds: dict[str, Kind]) -> Kind | None:
            return next((kind for kind in kinds.values() if _if_imported(kind.spec.contract) in cls.__mro__), None)

        return among(self.built_in_kinds) or among(self.kinds)

    def entries(self, kind: str | None = None) -> list[Entry]:
        """List what every working plugin offers. This imports them all."""
        return _offers(self.plugins, kind)

    def built_ins(self, kind: str | None = None, name: str | None = None) -> list[Entry]:
        """List what the built-in plugins offer. This imports no other."""
        return _offers((plugin for plugin in self.plugins if plugin.built_in), kind, name)

    def third_parties(self, name: str) -> list[Plugin]:
        """List the plugins of that name that aren't built in. This imports none."""
        return [plugin for plugin in self.plugins if plugin.name == name and not plugin.built_in]

    def matches(self, name: str, kind: str | None = None) -> list[Entry]:
        """List the entries that `name` could mean. A built-in or a full name imports no other plugin."""
        provider, _, bare = name.rpartition("/")
        if not provider:
            return self.built_ins(kind, name) or _offers(self.plugins, kind, name)
        found = _offers(plugins := self.third_parties(provider), kind, bare)
        for plugin in plugins:
            if plugin.failure and not found:
                raise PluginError(
                    f"{name!r} needs {plugin}, which failed to load: {describe_error(plugin.failure)}"
                ) from plugin.failure
        return found

    def find(self, kind: str, name: str) -> Entry:
        """Return the one entry that `name` means, or raise an error that says why there isn't one."""
        if not (found := self.matches(name, kind)):
            raise self.unknown(name, kind)
        if len(found) > 1:
            offers = " and ".join(f"{entry.full_name!r} from {entry.plugin}" for entry in found)
            distinct = len({entry.full_name for entry in found}) == len(found)
            remedy = "Use the full name." if distinct else "Uninstall one of them."
            raise PluginError(f"The {found[0].kind.noun} {name!r} is ambiguous: there is {offers}. {remedy}")
        return found[0]

    def unknown(self, name: str, kind: str | None = None, others: Iterable[str] = ()) -> InputError:
        """Return the error for a name that nothing offers. `others` are choices from outside the registry."""
        choices = suggest(name, [*others, *(entry.full_name for entry in self.entries(kind))])
        noun = self.kinds[kind].noun if kind in self.kinds else "component"
        return InputError(f"There is no {noun} named {name!r}. {choices}{self.failures(kind)}")

    def failures(self, kind: str | None = None) -> str:
        """Return the end of an error about a missing name: a sentence on each broken plugin that might offer it."""
        return "".join(
            f" It may belong to {plugin}, which failed to load: {describe_error(plugin.failure)}"
            for plugin in _able(self.plugins, kind)
            if plugin.failure
        )

    def identify(self, cls: type) -> Entry | None:
        """Return the entry that names `cls`, looking only in built-ins and plugins already imported."""
        entries = (entry for plugin in self.plugins if plugin.imported for entry in plugin.entries)
        return next((entry for entry in entries if _if_imported(entry.target) is cls), None)


def _able(plugins: Iterable[Plugin], kind: str | None) -> Iterable[Plugin]:
    return (plugin for plugin in plugins if not plugin.pack_of or kind in (None, plugin.pack_of.name))


def _offers(plugins: Iterable[Plugin], kind: str | None = None, name: str | None = None) -> list[Entry]:
    entries = (entry for plugin in _able(plugins, kind) for entry in plugin.entries)
    return [entry for entry in entries if kind in (None, entry.kind.name) and name in (None, entry.name)]


def installed_plugins() -> Registry:
    """Return the `Registry` of the plugins on ``sys.path``."""
    return _discover(tuple(sys.path))


def backend(name: str) -> Any:
    """Return a service that one plugin offers to the core or to another, through ``cfcore_backends``."""
    return installed_plugins().find("backends", name).load()


@functools.lru_cache(maxsize=4)
def _discover(_search_path: tuple[str, ...]) -> Registry:
    return Registry(metadata.entry_points().select)
