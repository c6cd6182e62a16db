"""Counterfactual testing of classifiers.

Every public name is imported from here. ``__init__.pyi`` is the one list of them: type checkers
read it as it stands, and this module reads it to import each name on first use.
"""

import functools
import importlib


@functools.cache
def _homes() -> dict[str, str]:
    import ast
    from pathlib import Path

    stub = ast.parse(Path(__file__).with_suffix(".pyi").read_text(encoding="utf-8"))
    imports = (node for node in stub.body if isinstance(node, ast.ImportFrom))
    return {alias.name: str(node.module) for node in imports for alias in node.names}


def __getattr__(name: str) -> object:
    if name == "__all__":
        return sorted(_homes())
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("cfcore")
    if name not in _homes():
        raise AttributeError(f"module 'cfcore' has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(_homes()[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(_homes())
