"""Write the config that repeats a run, with a blank wherever the record lacks something that the run had."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cfcore import Provenance, Result
from cfcore.toolkit import REQUIRED, declared_parameters, installed_plugins

#: What the user must replace. A config that still has either is refused.
BLANK = re.compile(r'(?<![^"])<fill in: [^"]*>(?![^"])|<redacted-secret>')

#: How a record names an object that JSON cannot hold, or a list that was too long.
_OBJECT = re.compile(r"<(?:\w+\.[\w.<>]+|[\d,]+ values)>")
_NOT_IMPORTABLE = re.compile(r"^__main__:|<locals>")
_NOT_ASCII = re.compile(r"[^ -~\n]")
#: The end of a model's record, after any hash or revision.
_DECLARED = re.compile(r"\b(?:target_class|threshold)=.*")
_WIDTH = 100
#: The most characters of one key's value. A config has a size limit too.
_LONGEST = 100_000


def config_of(results: Sequence[Result]) -> str | None:
    """Return a config of all the results, as YAML in JSON's syntax; or None if no one config can hold them."""
    records = [result.provenance for result in results]
    heads = [{"seed": record.seed or 0, **record.settings, "stochastic_models": None} for record in records]
    if not all("use" in record.check for record in records) or any(head != heads[0] for head in heads):
        return None
    if len({result.name.casefold() for result in results}) < len(results):
        return None
    stochastic = {name for record in records for name in record.settings.get("stochastic_models", ())}
    head = {key: value for key, value in (heads[0] | {"stochastic_models": sorted(stochastic)}).items() if value != []}
    head = _marked(head, {text for record in records for text in record.outside})
    checks = [{"name": result.name, **dict(_keys(result.provenance))} for result in results]
    return _NOT_ASCII.sub(lambda at: _visible(at[0]), _dumped(head | {"checks": checks}))


def _visible(character: str) -> str:
    """YAML refuses control characters and takes some others for line breaks, and a reader must see all that is run."""
    code = ord(character)
    return character if character.isprintable() else f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _keys(record: Provenance) -> Iterator[tuple[str, Any]]:
    """Yield a check's keys, without those that were left empty, and with each required one that the record lacks."""
    declared = _declared(record.check["use"])
    lacking = {key: None for key, default in declared.items() if default is REQUIRED and key not in record.check}
    for key, value in (record.check | lacking).items():
        if value is None and declared.get(key, REQUIRED) is None:
            continue
        if key == "model" and not _is_reference(value):
            value = f"<fill in: module:name or another reference to the model{_former_name(record)}>"
        elif value is None and declared.get(key) is REQUIRED:
            value = f"<fill in: a file of the {key}>"
        elif len(json.dumps(value)) > _LONGEST:
            value = f"<fill in: the value of check.{key} in the result's file, which is too long to show>"
        yield key, _marked(value, set(record.outside), key)


def _declared(use: object) -> dict[str, Any]:
    """Return the parameters of an installed check. A result's file must not make a report import any other module."""
    registry = installed_plugins()
    entries = registry.entries("checks") if "/" in str(use) else registry.built_ins("checks")
    return next((declared_parameters(each.load()) for each in entries if each.full_name == use and each.loads), {})


def _is_reference(model: object) -> bool:
    use = model.get("use") if isinstance(model, Mapping) else model
    return isinstance(use, str) and not (_OBJECT.fullmatch(use) or use.startswith("<fill in: "))


def _former_name(record: Provenance) -> str:
    """Name the model, and what was declared of it: the bare function would run too, and give other scores."""
    name, origin = next(iter(record.models.items()), ("", None))
    declared = _DECLARED.search(origin or "")
    text = f", which was {name}" + (f" with {declared[0]}" if declared else "")
    return text.replace('"', "'") if name else ""


def _marked(value: Any, outside: set[str], key: str = "") -> Any:
    """Put a blank in the place of each object, each path that has lost its folder, and each class of a script."""
    if isinstance(value, list):
        return [_marked(item, outside, key) for item in value]
    if isinstance(value, Mapping):
        use = str(value.get("use"))
        if BLANK.fullmatch(use):
            return use
        if ":" in use and any(_OBJECT.fullmatch(str(item)) for item in value.values()):
            name = use.rpartition(":")[2]
            return f"<fill in: module:Class of a class that does what this {name} did with its Python objects>"
        by_name = key in ("models", "other_models") and "use" not in value
        return {name: _marked(item, outside, key if by_name else name) for name, item in value.items()}
    if not isinstance(value, str):
        return value
    if _OBJECT.fullmatch(value):
        how = "module:name or a .joblib file" if "model" in key else "a file, a name or a value"
        return f"<fill in: {how} in the place of this {value[1:-1].removeprefix('builtins.')}>"
    if key == "use" and _NOT_IMPORTABLE.search(value):
        return f"<fill in: module:Class of {re.split('[:.]', value)[-1]}, from a module that can be imported>"
    return f"<fill in: the full path of {value}>" if value in outside else value


def _dumped(value: Any, indent: str = "") -> str:
    """Write JSON in which what fits on one line takes one, and a long list of plain values is wrapped."""
    line, inner = json.dumps(value, ensure_ascii=False), indent + "  "
    if len(indent + line) <= _WIDTH - 20 or not isinstance(value, list | Mapping):
        return line
    if isinstance(value, Mapping):
        items = [f"{_dumped(key)}: {_dumped(item, inner)}" for key, item in value.items()]
        return f"{{\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}}}"
    lines: list[str] = []
    for item in value:
        text = _dumped(item, inner)
        if lines and not isinstance(item, list | Mapping) and len(inner + lines[-1] + text) < _WIDTH:
            lines[-1] += f", {text}"
        else:
            lines.append(text)
    return f"[\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}]"
