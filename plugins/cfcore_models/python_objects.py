"""Load a model from a Python module or a pickle. Both run the model's code."""

import importlib
import pkgutil
import sys
from pathlib import Path
from typing import Any

from cfcore import InputError, ModelLoader


class Import(ModelLoader):
    """Imports the model ``"module:name"`` from the config's folder or an installed package, which runs its code."""

    def load(self, source: str, folder: Path) -> Any:
        module = source.partition(":")[0]
        stem = folder.joinpath(*module.split("."))
        # Python would hand back a module that is already imported, in place of the config's own.
        if local := next(filter(Path.is_file, (stem / "__init__.py", stem.parent / f"{stem.name}.py")), None):
            imported = getattr(importlib.import_module(module), "__file__", None)
            if not (imported and local.samefile(imported)):
                raise InputError(f"{local} has the name of a module that is already imported. Rename it.")
        return pkgutil.resolve_name(source)

    def revision(self, source: str, folder: Path) -> str | None:
        return super().revision(getattr(sys.modules[source.partition(":")[0]], "__file__", None) or "", Path())


class Pickle(ModelLoader):
    """Loads a model from a file that joblib or pickle wrote. Loading can run code, so use only files that you trust."""

    def load(self, source: str, folder: Path) -> Any:
        import joblib

        return joblib.load(source)
