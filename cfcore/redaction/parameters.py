"""Redact parameters, and the record that a result keeps of them."""

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePath
from typing import Any, Literal, TypeAlias

from cfcore.redaction.paths import Paths, remember_path
from cfcore.redaction.secrets import (
    PLACEHOLDER,
    could_be_words,
    credentials_in,
    is_secret,
    remember_secret,
    without_secrets,
)

#: What a value among parameters is: a secret, the user's data, a table's key, or any other setting.
Role: TypeAlias = Literal["secret", "data", "key", "setting"]

#: Lists and tables under these names hold the user's texts, in which "password" is only a word.
_DATA = {"slots", "words", "texts", "labels", "groups", "where", "prefix", "suffix", "replacement", "stopwords"}
#: The keys of these tables are names that the user chose, such as that of a data set "cookies".
_BY_NAME = {"datasets", "explainers", "models", "other_models", "counterfactuals", "expect"}


class _Masked(str):
    """The placeholder of a secret that could be a word, and so is sought only in its own result. A copy forgets it."""

    secret: str

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (PLACEHOLDER,)


def redact(message: str) -> str:
    """Return a message fit to be stored: without secrets, and without absolute paths."""
    return Paths().shortened(without_secrets()(message))


def is_declared_secret(value: object) -> bool:
    """Say whether a value is a ``SecretStr``, or another of pydantic's secret types."""
    return hasattr(type(value), "get_secret_value")


def map_parameters(value: Any, change: Callable[[Any, Role], Any], name: str = "", role: Role = "setting") -> Any:
    """Pass each key and single value through `change`. A list or a table in which none changes is kept."""
    if isinstance(value, str):
        if role == "setting":
            role = "secret" if is_secret(name, value) else "data" if name == "pattern" else role
        return change(value, role) if value else value
    if not isinstance(value, Mapping | list | tuple | set | frozenset):
        return change(value, "setting" if role == "data" else role)
    table = value if isinstance(value, Mapping) else {}
    is_spec = isinstance(table.get("use"), str) or (name != "slots" and isinstance(table.get("path"), str))
    if role != "secret" and is_spec:
        role = "setting"
    elif role == "setting" and is_secret(name):
        role = "secret"
    elif role == "setting" and (name in _DATA or (name == "options" and not table)):
        role = "data"
    items = list(table.values() if table else value)
    if table:
        names: Iterable[str] = ("" if name in _BY_NAME and not is_spec else str(key) for key in table)
    elif set(map(type, items)) <= {int, float, bool}:
        return value
    else:  # What follows "--token" on a command line, or "Authorization" in a pair of headers, has that name.
        after = (each if isinstance(each, str) and (each[:2] == "--" or name == "headers") else name for each in items)
        names = itertools.chain([name], after)
    keys = [change(key, "data" if role == "data" else "key") if isinstance(key, str) else key for key in table]
    changed = [map_parameters(item, change, own, role) for item, own in zip(items, names, strict=False)]
    if all(new is old for new, old in zip([*keys, *changed], [*table, *items], strict=True)):
        return value
    return dict(zip(keys, changed, strict=True)) if table else changed


def remember(parameters: object) -> list[str]:
    """Note the secrets and paths among parameters, to know them wherever they are repeated. Return the secrets."""
    found: list[str] = []

    def note(value: Any, role: Role) -> Any:
        if is_declared_secret(value):
            found.append(str(value.get_secret_value()))
            remember_secret(found[-1], is_declared=True)
        elif isinstance(value, _Masked):
            found.append(value.secret)
        elif isinstance(value, str) and role == "secret":
            found.append(value)
        elif isinstance(value, str | PurePath) and role != "data":
            found.extend(credentials_in(str(value)))
            remember_path(value)
        elif isinstance(value, functools.partial):
            found.extend(remember(value.keywords))
        elif isinstance(held := getattr(value, "__dict__", None), dict):
            # A model or a client is recorded by its type, but its errors may quote the key that it holds.
            texts = {name: each for name, each in held.items() if isinstance(each, str) or is_declared_secret(each)}
            found.extend(remember([texts, held["headers"] if isinstance(held.get("headers"), Mapping) else None]))
        return value

    map_parameters(parameters, note)
    for secret in found:
        remember_secret(secret)
    return found


def masked(parameters: Any) -> Any:
    """Return parameters with the placeholder for each secret. A declared one hides itself."""
    hide = functools.cache(without_secrets)

    def mask(value: Any, role: Role) -> Any:
        if role == "secret" and isinstance(value, str) and value != PLACEHOLDER and could_be_words(value):
            (placeholder := _Masked(PLACEHOLDER)).secret = value
            return placeholder
        if role == "secret" and isinstance(value, str | bytes) and not isinstance(value, _Masked):
            return PLACEHOLDER
        return hide()(value) if role == "setting" and type(value) is str else value

    return map_parameters(parameters, mask)


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Return the new form of each text that holds a path, numbered where two would become one: "model.pkl (2)"."""
    paths = Paths()
    short = {name: paths.shortened(name) for name in sorted(set(names))}
    taken = {old for old, new in short.items() if old == new}
    short = {old: new for old, new in short.items() if old != new}
    for old, new in short.items():
        numbered = itertools.chain([new], (f"{new} ({number})" for number in itertools.count(2)))
        short[old] = next(name for name in numbered if name not in taken)
        taken.add(short[old])
    return short


def recorded(parameters: Any) -> tuple[Any, list[str]]:
    """Return parameters as they may be written, and the texts that lost a folder. Two files of one name stay two."""
    remember(parameters)
    texts: dict[str, str] = {}
    parameters = masked(parameters)
    map_parameters(parameters, lambda each, role: texts.setdefault(each, each) if _is_ours(each, role) else each)
    short = short_names(texts)
    written = map_parameters(parameters, lambda each, role: short.get(each, each) if _is_ours(each, role) else each)
    return written, [new for old, new in short.items() if Paths().is_lost(old) or new != Paths().shortened(old)]


def _is_ours(value: object, role: Role) -> bool:
    return isinstance(value, str) and role != "data"
