"""Read a TOML or YAML config, and validate what the core knows of it."""

import dataclasses
import os
import re
import tomllib
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cfcore.errors import InputError, located
from cfcore.files import read_text
from cfcore.gates import Expectations, read_expectations
from cfcore.parameters import Seed, as_list, validated
from cfcore.registry import installed_plugins
from cfcore.wording import suggest

MAX_BYTES = 2**20
MAX_VALUES = 100_000
MAX_DEPTH = 64

_KEYS = ("seed", "stochastic_models", "checks")
_TOO_DEEP = f"values are nested deeper than the limit of {MAX_DEPTH}."
_UNFIT_FOR_A_FILE = re.compile(r'[\x00-\x1f/\\<>:"|?*]|^[. ]|^$')


@dataclasses.dataclass(frozen=True)
class CheckEntry:
    """One entry of ``checks``. `spec` is its ``use`` and parameters; `place` locates it in messages."""

    name: str
    place: str
    spec: dict[str, Any]
    expectations: Expectations


@dataclasses.dataclass(frozen=True)
class Config:
    seed: int
    #: The keys that plugins add, through ``cfcore_settings``.
    settings: dict[str, Any]
    checks: list[CheckEntry]
    stochastic_models: frozenset[str]


def read_config(path: Path) -> Config:
    """Read a config without running it. Its ``checks`` each have a ``name``, a ``spec`` and ``expectations``."""
    with located(path):
        document = _parse(path)
        if not isinstance(document, dict):
            raise InputError("a config must be a mapping with the key 'checks'.")
        settings, registry = {key: document[key] for key in document if key not in _KEYS}, installed_plugins()
        for key in (key for key in settings if not registry.matches(str(key), "settings")):
            known = [*_KEYS, *(entry.full_name for entry in registry.entries("settings"))]
            raise InputError(f"unknown key {key!r}. {suggest(key, known)}")
        tables = document.get("checks")
        if not isinstance(tables, list) or not tables:
            raise InputError("'checks' must list at least one check. In TOML, start each with [[checks]].")
        entries = [_read_entry(table, index) for index, table in enumerate(tables)]
        taken: dict[str, CheckEntry] = {}
        for entry in entries:
            # Some file systems ignore case, and how an accent is spelt.
            if (first := taken.setdefault(unicodedata.normalize("NFC", entry.name).casefold(), entry)) is not entry:
                raise InputError(f"{first.place} and {entry.place} would share a file. Give each a 'name'.")
        stochastic = frozenset(
            validated(list[str], as_list(document.get("stochastic_models", [])), "stochastic_models")
        )
        return Config(validated(Seed, document.get("seed", 0), "seed"), settings, entries, stochastic)


def _read_entry(table: object, index: int) -> CheckEntry:
    place = f"checks[{index}]"
    if not isinstance(table, dict) or not isinstance(table.get("use"), str):
        raise InputError(f"{place} needs 'use', the name of a check, such as use = \"evaluate\".")
    spec = dict(table)
    name = spec.pop("name", re.sub(r"[/:]", "-", spec["use"]))
    with located(place):
        _check_name(name)
    place = f"{place} ({name})"
    with located(place):
        expectations = read_expectations(spec.pop("expect", {}))
    return CheckEntry(name, place, spec, expectations)


def _check_name(name: object) -> None:
    if not isinstance(name, str):
        raise InputError(f"the name {name!r} must be text. Put it in quotes.")
    try:
        size = len(os.fsencode(name))
    except UnicodeEncodeError:
        raise InputError(f"the name {name!r} cannot be a file name in this locale. Set PYTHONUTF8=1.") from None
    if size > 200 or _UNFIT_FOR_A_FILE.search(name):
        raise InputError(
            f"the name {name!r} cannot be a file name. It must have 1 to 200 bytes, no dot or space first, "
            'and no control character or any of / \\ < > : " | ? *'
        )


def _parse(path: Path) -> object:
    parsers = {".toml": _parse_toml, ".yaml": _parse_yaml, ".yml": _parse_yaml}
    if path.suffix.lower() not in parsers:
        raise InputError("a config's name must end in .toml, .yaml or .yml.")
    try:
        return parsers[path.suffix.lower()](read_text(path, MAX_BYTES))
    except RecursionError:
        raise InputError(_TOO_DEEP) from None


def _parse_toml(text: str) -> object:
    try:
        document = tomllib.loads(text)
    except ValueError as error:
        raise InputError(f"invalid TOML: {error}") from error
    _check_size(document, lambda node: list(node.values()) if isinstance(node, dict) else node)
    return document


def _parse_yaml(text: str) -> object:
    # YAML 1.2, in which 1e-8 is a number, no is text and a repeated key is an error.
    from ruamel.yaml import YAML

    try:
        # A few aliases can stand for billions of values, so measure the nodes before building anything.
        nodes = YAML(typ="safe", pure=True).compose(text)
        _check_size(nodes, lambda node: list(node) if isinstance(node, tuple) else getattr(node, "value", None))
        return YAML(typ="safe", pure=True).load(text)
    except (InputError, RecursionError):
        raise
    except Exception as error:  # Beside its own errors, it lets out whatever a tag's converter raised.
        mark = getattr(error, "problem_mark", None)
        where = f" (at line {mark.line + 1}, column {mark.column + 1})" if mark else ""
        problem = ", ".join(filter(None, (getattr(error, part, None) for part in ("context", "problem"))))
        raise InputError(f"invalid YAML: {problem or error}{where}") from error


def _check_size(root: object, content: Callable[[Any], object]) -> None:
    """Walk a tree level by level. `content` gives a node's children as a list, or something else for a leaf."""
    level, seen = [root], 0
    for _ in range(MAX_DEPTH):
        families = [children for children in map(content, level) if isinstance(children, list)]
        seen += sum(map(len, families))
        if seen > MAX_VALUES:
            raise InputError(f"the config expands to more than the limit of {MAX_VALUES:,} values.")
        level = [child for children in families for child in children]
    if level:
        raise InputError(_TOO_DEEP)
