"""Apply both kinds of redaction to messages, parameters and whole records."""

import copy
import dataclasses
import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePath
from typing import Any, Literal, TypeAlias

from cfcore.redaction.paths import Paths, remember_path
from cfcore.redaction.secrets import (
    PLACEHOLDER,
    Secrets,
    is_secret,
    is_secret_name,
    remember_credentials,
    remember_secret,
)

#: What a text among parameters is: a secret, the user's data, or any other setting.
Role: TypeAlias = Literal["secret", "data", "setting"]

#: Lists and tables under these names hold the user's texts, in which "password" is only a word.
_DATA = {"slots", "words", "texts", "labels", "groups", "where", "prefix", "suffix", "replacement", "stopwords"}
#: The keys of these tables are names that the user chose, such as that of a data set "cookies".
_BY_NAME = {"datasets", "explainers", "models", "other_models", "counterfactuals", "expect"}
_NUMBERS = {int, float, bool, type(None)}


def redact(message: str) -> str:
    """Return a message fit to be stored: without secrets, and without absolute paths."""
    return Paths().out_of_message(Secrets().out_of_message(message))


def is_declared_secret(value: object) -> bool:
    """Say whether a value is a ``SecretStr``, or another of pydantic's secret types."""
    return hasattr(type(value), "get_secret_value")


def map_parameters(value: Any, change: Callable[[Any, Role], Any], name: str = "", role: Role = "setting") -> Any:
    """Pass each single value among parameters through `change`. A list or a table in which none changes is kept."""
    if isinstance(value, str):
        if role == "setting":
            role = "secret" if is_secret(name, value) else "data" if name == "pattern" else role
        return change(value, role) if value else value
    if not isinstance(value, Mapping | list | tuple | set | frozenset):
        return change(value, "secret" if is_declared_secret(value) else "setting" if role == "data" else role)
    is_table = isinstance(value, Mapping)
    is_component = isinstance(value, Mapping) and isinstance(value.get("use"), str)
    if role != "secret" and is_component:
        role = "setting"
    elif role == "setting" and is_secret_name(name):
        role = "secret"
    elif role == "setting" and (name in _DATA or (name == "options" and not is_table)):
        role = "data"
    items = list(value.values() if isinstance(value, Mapping) else value)
    if set(map(type, items)) <= _NUMBERS:
        return value
    if is_table:
        names: Iterable[str] = ("" if name in _BY_NAME and not is_component else str(key) for key in value)
    else:  # What follows "--token" on a command line, or "Authorization" in a pair of headers, has that name.
        after = (each if isinstance(each, str) and (each[:2] == "--" or name == "headers") else name for each in items)
        names = itertools.chain([name], after)
    changed = [map_parameters(item, change, own, role) for item, own in zip(items, names, strict=False)]
    if all(new is old for new, old in zip(changed, items, strict=True)):
        return value
    return dict(zip(value, changed, strict=True)) if is_table else changed


def remember(parameters: object) -> None:
    """Note the secrets and paths among parameters, to know them wherever they are repeated."""
    map_parameters(parameters, _note)


def _note(value: Any, role: Role) -> Any:
    if is_declared_secret(value):
        map_parameters(value.get_secret_value(), _note, role="secret")
    elif role == "secret" and isinstance(value, str | bytes):
        remember_secret(value if isinstance(value, str) else value.decode(errors="replace"))
    elif role == "setting" and isinstance(value, str | PurePath):
        remember_credentials(str(value))
        remember_path(value)
    elif role == "setting" and isinstance(value, functools.partial):
        remember(value.keywords)
    elif role == "setting" and isinstance(held := getattr(value, "__dict__", None), dict):
        # A model or a client is recorded by its type, but its errors may quote the key that it holds.
        texts = {name: each for name, each in held.items() if isinstance(each, str) or is_declared_secret(each)}
        remember([texts, held["headers"] if isinstance(held.get("headers"), Mapping) else None])
    return value


def masked(parameters: Any) -> Any:
    """Return parameters with the placeholder for each secret. A declared one hides itself."""
    secrets = functools.cache(Secrets)

    def mask(value: Any, role: Role) -> Any:
        if not isinstance(value, str | bytes) or role == "data":
            return value
        if role == "secret":
            return PLACEHOLDER
        return secrets().out_of_message(value) if isinstance(value, str) else value

    return map_parameters(parameters, mask)


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """Pass each text in nested lists, dicts and dataclasses through `change`, the keys too."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {map_texts(key, change): map_texts(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple) and not set(map(type, value)) <= _NUMBERS:
        items = [map_texts(item, change) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if dataclasses.is_dataclass(value) and hasattr(value, "__dict__") and not isinstance(value, type):
        vars(clone := copy.copy(value)).update({name: map_texts(item, change) for name, item in vars(value).items()})
        return clone
    return value


def with_changes(value: Any, changes: Mapping[str, str]) -> Any:
    return map_texts(value, lambda text: changes.get(text, text)) if changes else value


def texts_in(value: Any) -> list[str]:
    """Return each distinct text that `map_texts` would pass on, in order."""
    found: dict[str, str] = {}
    map_texts(value, lambda text: found.setdefault(text, text))
    return list(found)


def kept_apart(changes: Mapping[str, str]) -> dict[str, str]:
    """Return the changes that change anything, numbered where two texts would become one: "model.pkl (2)"."""
    taken = {old for old, new in changes.items() if old == new}
    apart = {}
    numbers: Counter[str] = Counter()
    for old in sorted(changes.keys() - taken):
        new = text = changes[old]
        while text in taken:
            numbers[new] += 1
            text = f"{new} ({numbers[new] + 1})"
        apart[old] = text
        taken.add(text)
    return apart


def recorded(parameters: Any) -> Any:
    """Return parameters as they may be written. Two files of one name stay two."""
    remember(parameters)
    secrets, paths, data = Secrets(), Paths(), set()

    def collect(value: Any, role: Role) -> Any:
        if role == "data":
            data.add(value)
        return value

    parameters = map_parameters(masked(parameters), collect)

    def cleaned(text: str) -> str:
        shorten = paths.out_of_data if text in data else paths.out_of_message
        return shorten(secrets.out_of_data(text))

    return with_changes(parameters, kept_apart({text: cleaned(text) for text in texts_in(parameters)}))
