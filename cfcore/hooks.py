"""The hooks that a plugin implements.

A plugin is a module named by an entry point in the group ``cfcore``. Hooks only declare: each takes
no argument and returns a dict. Give a class as ``"module:Class"`` so that it is imported only when used.
"""

from collections.abc import Callable, Mapping
from os import PathLike
from typing import TypeAlias, TypeVar

import pluggy

F = TypeVar("F", bound=Callable[[], object])

#: Marks a function of a plugin as a hook.
hookimpl = pluggy.HookimplMarker("cfcore")

Offers: TypeAlias = Mapping[str, type | str] | None


def hookspec(contract: str | None = None, *, packs: str | None = None) -> Callable[[F], F]:
    """Mark a function named ``cfcore_KIND`` as the specification of a hook. Its docstring documents the hook.

    contract: the ``"module:Class"`` that everything offered through the hook must subclass.
    packs: for a kind that is data, a ``"module:function"`` from an entry point in the group ``cfcore.KIND`` to what
        the hook would return. Such a package needs no code.
    """

    def mark(function: F) -> F:
        vars(function).update(contract=contract, packs=packs)
        return pluggy.HookspecMarker("cfcore")(function)

    return mark


@hookspec("cfcore.checks:Check")
def cfcore_checks() -> Offers:
    """Name subclasses of `Check`, which a config picks with ``use``."""


@hookspec("cfcore.readers:Reader")
def cfcore_readers() -> Offers:
    """Name subclasses of `Reader`. The name is the suffix of the files that it reads, without the dot."""


@hookspec("cfcore.model.interface:ModelLoader")
def cfcore_model_loaders() -> Offers:
    """Name subclasses of `ModelLoader`: "hf" loads ``hf:NAME``, and ".pkl" loads files with that suffix."""


@hookspec("cfcore.reports:ReportFormat")
def cfcore_report_formats() -> Offers:
    """Name subclasses of `ReportFormat`, for ``Result.export`` and ``cfcore report --format``."""


@hookspec("cfcore.commands:Command")
def cfcore_commands() -> Offers:
    """Name subclasses of `Command`, which run as ``cfcore NAME``."""


@hookspec()
def cfcore_settings() -> Mapping[str, str] | None:
    """Name keys for the top of a config, such as "locale". Each is a function from the value to a context manager."""


@hookspec()
def cfcore_backends() -> Offers:
    """Name services that the core or another plugin gets with `backend`, such as the store of "checkpoints"."""


@hookspec()
def cfcore_demos() -> Mapping[str, PathLike[str] | str] | None:
    """Name the configs that ``cfcore demo`` runs."""


@hookspec()
def cfcore_hookspecs() -> Mapping[str, str] | None:
    """Name modules whose functions are marked with `hookspec`. Any plugin can then implement those hooks."""
