"""What compiled code names and does."""

import dis
import itertools
from collections import Counter
from collections.abc import Iterator
from types import CodeType


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def body(code: CodeType) -> list[object]:
    """Return what it does, wherever it stands in its file."""
    return [[each.co_code.hex(), each.co_names, list(map(_spelt, each.co_consts))] for each in nested(code)]


def constants(code: CodeType) -> Iterator[object]:
    waiting = [constant for each in nested(code) for constant in each.co_consts]
    while waiting:
        if isinstance(constant := waiting.pop(), tuple | frozenset):
            waiting += constant
        else:
            yield constant


def global_names(code: CodeType) -> set[str]:
    return {step.argval for step in _steps(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}


def imported(code: CodeType, module: str) -> set[str]:
    """Name the top-level packages that it imports. `module` is the one that it stands in."""
    steps = [step for step in _steps(code) if step.opname != "EXTENDED_ARG"]
    levels = ((step.argval, steps[at - 2].argval) for at, step in enumerate(steps) if step.opname == "IMPORT_NAME")
    return {(module if level else name).partition(".")[0] for name, level in levels}


def tallies(code: CodeType) -> set[str]:
    """Return the names that it only counts up or appends to. They are tallies and logs, and no settings."""
    reads, writes = Counter[str](), Counter[str]()
    for step, after in itertools.pairwise(_steps(code)):
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            reads[step.argval] += 1
            writes[step.argval] += after.opname in ("LOAD_METHOD", "LOAD_ATTR") and after.argval == "append"
        elif step.argrepr == "+=" and after.opname in ("STORE_GLOBAL", "STORE_DEREF"):
            writes[after.argval] += 1
    return {name for name in reads if reads[name] == writes[name]}


def _steps(code: CodeType) -> Iterator[dis.Instruction]:
    return (step for each in nested(code) for step in dis.get_instructions(each))


def _spelt(constant: object) -> object:
    if isinstance(constant, frozenset):
        return sorted(map(repr, constant))
    return None if isinstance(constant, CodeType) else repr(constant)
