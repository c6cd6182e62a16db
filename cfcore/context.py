"""Find the files, modules and models that a config names."""

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cfcore.errors import InputError
from cfcore.redaction.parameters import remember
from cfcore.redaction.paths import relative_to
from cfcore.registry import backend, installed_plugins
from cfcore.wording import suggest


@dataclass(frozen=True)
class Context:
    """What a running check is given: the seed, the folder of results, and the files and models that it names."""

    #: The folder of the config, which paths are relative to.
    folder: Path = Path()
    #: The seed for everything random in the check.
    seed: int = 0
    #: The folder of results, in which a check may keep files of its own. None if nothing is saved.
    out: Path | None = None
    #: Whether the user has asked for what an earlier run left in `out` to be reused.
    resume: bool = False
    #: The references of the models that are random on purpose.
    stochastic_models: frozenset[str] = frozenset()
    #: Each model that was loaded through this context, as a result's provenance records it.
    models: dict[str, str | None] = field(default_factory=dict, init=False, compare=False)

    def path(self, reference: str) -> Path:
        """Return the existing file that `reference` names, relative to the config."""
        path = self.folder / Path(reference).expanduser()
        if not path.is_file():
            alike = [other.name for other in path.parent.glob("*") if other.suffix == path.suffix][:50]
            raise InputError(f"there is no file {path}. {suggest(path.name, alike) if alike else ''}".strip())
        return path

    def model(self, reference: Any) -> Any:
        """Load the model that a text names: ``"module:name"``, or a `ModelLoader`'s ``"hf:NAME"`` or ``"a.joblib"``.

        A mapping has such a text under ``use``, beside keywords of `Model` and parameters of the loader. Anything else
        is a model already, and is returned as it is. One of `stochastic_models` comes as a `Model`.
        """
        if not isinstance(reference, str | dict):
            return reference
        remember(reference)
        return backend("load_model")(reference, self, remember)

    def sources(self) -> dict[str, str]:
        """Return the text of the modules and packages that can be imported from the folder."""
        packages = (marker.parent for marker in self.folder.glob("*/__init__.py"))
        files = [*self.folder.glob("*.py"), *(file for package in packages for file in package.rglob("*.py"))]
        readable = (file for file in sorted(files) if file.is_file() and os.access(file, os.R_OK))
        return {file.relative_to(self.folder).as_posix(): file.read_text("latin-1") for file in readable}

    def own_modules(self) -> set[str]:
        """Name the imported modules and packages that lie in the folder, other than installed plugins."""
        plugins = {"cfcore", *(plugin.module.partition(".")[0] for plugin in installed_plugins().plugins)}
        return {name for name in list(sys.modules) if "." not in name and name not in plugins and self._holds(name)}

    def _holds(self, name: str) -> bool:
        scope = getattr(sys.modules[name], "__dict__", {})
        places = [scope.get("__file__"), *scope.get("__path__", ())]
        return any(Path(place).parent.resolve() == self.folder.resolve() for place in places if place)

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Let modules in the folder be imported, then forget them: another config may reuse their names."""
        folder, before = str(self.folder.resolve()), set(sys.modules)
        sys.path.insert(0, folder)
        importlib.invalidate_caches()
        try:
            with relative_to(self.folder):
                yield
        finally:
            local = self.own_modules() - before
            for name in list(sys.modules):
                if name.partition(".")[0] in local:
                    del sys.modules[name]
            sys.path.remove(folder)
