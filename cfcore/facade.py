"""Give a module the names that its ``.pyi`` file imports, each loaded on first use.

Type checkers read that file as it stands, so it is the only list of the module's names.
"""

import functools
import importlib
import sys
from collections.abc import Callable


@functools.cache
def homes(module: str) -> dict[str, str]:
    """Map each name that `module` offers to the module that defines it."""
    import ast
    from pathlib import Path

    stub = ast.parse(Path(str(sys.modules[module].__file__)).with_suffix(".pyi").read_text(encoding="utf-8"))
    imports = (node for node in ast.walk(stub) if isinstance(node, ast.ImportFrom) and node.module != "typing")
    return {alias.name: str(node.module) for node in imports for alias in node.names}


def lazy_names(module: str) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """Return the ``__getattr__`` and ``__dir__`` of `module`."""

    def load(name: str) -> object:
        if name == "__all__":
            return sorted(homes(module))
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("cfcore")
        if name.startswith("__") or name not in homes(module):
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        value = vars(sys.modules[module])[name] = getattr(importlib.import_module(homes(module)[name]), name)
        return value

    return load, lambda: sorted(homes(module))
