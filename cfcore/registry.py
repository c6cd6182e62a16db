"""Find what the installed plugins offer, importing as few of them as a look-up allows."""

import functools
import pkgutil
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import metadata
from os import PathLike
from typing import Any

import pluggy

import cfcore.hooks as hooks
from cfcore.concepts.packs import GROUP, installed_folder, pack_files
from cfcore.errors import InputError, PluginError, suggest, summarise

HOOKS = tuple(name for name in vars(hooks) if name.startswith("cfcore_"))
KINDS = tuple(name.removeprefix("cfcore_") for name in HOOKS)


def noun(kind: str) -> str:
    """Return the singular of a kind: "outlier detector" for ``outlier_detectors``."""
    return kind.removesuffix("s").replace("_", " ")


@dataclass(frozen=True)
class Entry:
    """One name that a plugin offers, and the class or file behind it."""

    plugin: "Plugin"
    kind: str
    name: str
    target: Any

    @property
    def full_name(self) -> str:
        return self.name if self.plugin.built_in else f"{self.plugin.name}/{self.name}"

    def load(self) -> Any:
        """Import and return the class."""
        if not isinstance(self.target, str):
            return self.target
        try:
            return pkgutil.resolve_name(self.target)
        except (Exception, SystemExit) as error:
            raise PluginError(
                f"The {noun(self.kind)} {self.full_name!r} of {self.plugin} cannot be imported from "
                f"{self.target!r}: {summarise(error)}"
            ) from error

    def is_class(self, cls: type) -> bool:
        """Say whether this names `cls`, without importing anything."""
        if not isinstance(self.target, str):
            return self.target is cls
        module, _, attribute = self.target.partition(":")
        return getattr(sys.modules.get(module), attribute, None) is cls


class Plugin:
    """An entry point. Its module is imported when `entries` or `failure` is first read."""

    #: The kinds that it can offer at all.
    kinds = KINDS

    def __init__(self, entry_point: metadata.EntryPoint) -> None:
        assert entry_point.dist is not None  # Discovered entry points always know their distribution.
        self.entry_point = entry_point
        self.name = entry_point.name
        self.module = entry_point.module
        self.package = entry_point.dist.name
        self.version = entry_point.dist.version
        self.built_in = self.package == "cfcore"

    def __str__(self) -> str:
        return f"the plugin {self.name!r} (package {self.package} {self.version})"

    @property
    def imported(self) -> bool:
        return self.module in sys.modules

    @property
    def entries(self) -> tuple[Entry, ...]:
        """What the plugin offers: nothing, if it is broken."""
        return () if isinstance(self._manifest, BaseException) else self._manifest

    @property
    def failure(self) -> BaseException | None:
        return self._manifest if isinstance(self._manifest, BaseException) else None

    @functools.cached_property
    def _manifest(self) -> tuple[Entry, ...] | BaseException:
        try:
            return self._read_manifest()
        except (Exception, SystemExit) as error:
            return error

    def _read_manifest(self) -> tuple[Entry, ...]:
        # A manager of its own keeps one plugin's faults from the others, and tells whose each name is.
        manager = pluggy.PluginManager("cfcore")
        manager.add_hookspecs(hooks)
        manager.register(manifest := self.entry_point.load(), self.name)
        for caller in manager.get_hookcallers(manifest) or ():
            if not (caller.has_spec() or all(each.optionalhook for each in caller.get_hookimpls())):
                raise PluginError(f"unknown hook {caller.name!r}. {suggest(caller.name, HOOKS)}")
        entries = []
        for kind in KINDS:
            for offered in getattr(manager.hook, f"cfcore_{kind}")():
                if not isinstance(offered, Mapping):
                    raise PluginError(f"cfcore_{kind} must return a dict, not {type(offered).__name__}.")
                for name, target in offered.items():
                    _require_name(name, f"cfcore_{kind}")
                    parts = target if kind == "concepts" and isinstance(target, list | tuple) else [target]
                    if not all(isinstance(part, type | str | PathLike) for part in parts):
                        raise PluginError(f"cfcore_{kind} maps {name!r} to neither a class nor a path.")
                    entries.append(Entry(self, kind, name, target))
        return tuple(entries)


class Pack(Plugin):
    """An entry point that names a folder of concept files. Nothing of it is ever imported."""

    kinds = ("concepts",)

    @property
    def imported(self) -> bool:
        return False

    def _read_manifest(self) -> tuple[Entry, ...]:
        files = pack_files(installed_folder(self.entry_point))
        for name, paths in files.items():
            _require_name(name, paths[0])
        return tuple(Entry(self, "concepts", name, paths) for name, paths in files.items())


def _require_name(name: object, origin: object) -> None:
    if not isinstance(name, str) or not name or {"/", ":"} & set(name):
        raise PluginError(f"{origin} offers {name!r}; a name is text without / or :.")


@dataclass(frozen=True)
class Registry:
    """The installed plugins, built-ins first. `kind` is a hook's name without ``cfcore_``."""

    plugins: tuple[Plugin, ...]

    def packages(self) -> set[str]:
        """Name the top-level packages of cfcore and its plugins."""
        return {"cfcore", *(plugin.module.partition(".")[0] for plugin in self.plugins)}

    def entries(self, kind: str | None = None) -> list[Entry]:
        """List what every working plugin offers. This imports them all."""
        return _offers(self.plugins, kind)

    def matches(self, name: str, kind: str | None = None) -> list[Entry]:
        """List the entries that `name` could mean. A built-in or a full name imports no other plugin."""
        provider, _, bare = name.rpartition("/")
        if provider:
            plugins = self.third_parties(provider)
            found = _offers(plugins, kind, bare)
            for plugin in plugins:
                if plugin.failure and not found:
                    raise PluginError(
                        f"{name!r} needs {plugin}, which failed to load: {summarise(plugin.failure)}"
                    ) from plugin.failure
            return found
        return self.built_ins(kind, name) or _offers(self.plugins, kind, name)

    def third_parties(self, name: str) -> list[Plugin]:
        """List the plugins of that name that aren't built in. This imports none."""
        return [plugin for plugin in self.plugins if plugin.name == name and not plugin.built_in]

    def built_ins(self, kind: str | None = None, name: str | None = None) -> list[Entry]:
        return _offers((plugin for plugin in self.plugins if plugin.built_in), kind, name)

    def find(self, kind: str, name: str) -> Entry:
        """Return the one entry that `name` means, or raise an error that says why there isn't one."""
        found = self.matches(name, kind)
        if not found:
            raise self.unknown(name, kind)
        if len(found) > 1:
            offers = " and ".join(f"{entry.full_name!r} from {entry.plugin}" for entry in found)
            distinct = len({entry.full_name for entry in found}) == len(found)
            remedy = "Use the full name." if distinct else "Uninstall one of them."
            raise PluginError(f"The {noun(kind)} {name!r} is ambiguous: there is {offers}. {remedy}")
        return found[0]

    def unknown(self, name: str, kind: str | None = None, others: Iterable[str] = ()) -> InputError:
        """Return the error for a name that nothing offers. `others` are choices from outside the registry."""
        choices = suggest(name, [*others, *(entry.full_name for entry in self.entries(kind))])
        message = f"There is no {noun(kind or 'component')} named {name!r}. {choices}"
        for plugin in self.plugins:
            if kind in (None, *plugin.kinds) and plugin.failure:
                message += f" It may belong to {plugin}, which failed to load: {summarise(plugin.failure)}"
        return InputError(message)

    def identify(self, cls: type) -> Entry | None:
        """Return the entry that names `cls`, looking only in built-ins and plugins already imported."""
        at_hand = (plugin for plugin in self.plugins if plugin.built_in or plugin.imported)
        return next((entry for entry in _offers(at_hand) if entry.is_class(cls)), None)


def _offers(plugins: Iterable[Plugin], kind: str | None = None, name: str | None = None) -> list[Entry]:
    entries = (entry for plugin in plugins if kind in (None, *plugin.kinds) for entry in plugin.entries)
    return [entry for entry in entries if kind in (None, entry.kind) and name in (None, entry.name)]


def installed() -> Registry:
    """Return the registry of the plugins on ``sys.path``."""
    return _discover(tuple(sys.path))


@functools.lru_cache(maxsize=4)
def _discover(_search_path: tuple[str, ...]) -> Registry:
    found = metadata.entry_points()
    plugins = [*map(Plugin, found.select(group="cfcore")), *map(Pack, found.select(group=GROUP))]
    return Registry(tuple(sorted(plugins, key=lambda plugin: (not plugin.built_in, plugin.name))))
