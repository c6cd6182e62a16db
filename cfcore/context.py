"""Find the files, modules and models that a config names."""

import hashlib
import importlib
import os
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cfcore.components import REFERENCE
from cfcore.errors import InputError, suggest, summarise
from cfcore.hugging_face import cached_revision, load_pipeline
from cfcore.model import Model
from cfcore.redaction.paths import relative_to
from cfcore.redaction.records import remember
from cfcore.registry import installed

_PICKLES = (".joblib", ".pkl", ".pickle")


def _sha256(*files: Path) -> str:
    """Hash the bytes of files, one after another, as ``cat FILES | sha256sum`` does."""
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return f"sha256:{digest.hexdigest()}"


@dataclass(frozen=True)
class Context:
    """What a check is run in: the config's folder and seed, and where results go."""

    folder: Path = Path()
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

    def model(self, reference: str) -> Any:
        """Import ``"module:name"``, unpickle a ``.joblib`` or ``.pkl`` file, or load ``"hf:NAME"``.

        The first two run the model's code. One of `stochastic_models` comes as a `Model` that says so.
        """
        model, self.models[reference] = self._load(reference)
        remember([reference, model])
        return Model(model, stochastic=True) if reference in self.stochastic_models else model

    def _load(self, reference: str) -> tuple[Any, str | None]:
        """Return the model, and the hash of its file or its revision."""
        if reference.startswith("hf:"):
            name = reference.removeprefix("hf:")
            if name and (local := self.folder / Path(name).expanduser()).is_dir():
                return load_pipeline(str(local)), _sha256(*sorted(filter(Path.is_file, local.glob("[!.]*"))))
            return load_pipeline(name), cached_revision(name)
        pickled = reference.lower().endswith(_PICKLES)
        module = reference.partition(":")[0]
        if not (pickled or REFERENCE.fullmatch(reference)) or module.endswith(".py"):
            raise InputError(
                f"{reference!r} is neither 'module:name' (the module without .py), 'hf:NAME' "
                f"nor a file ending in {', '.join(_PICKLES)}."
            )
        try:
            if pickled:
                import joblib

                return joblib.load(path := self.path(reference)), _sha256(path)
            self._refuse_shadowed(module)
            model = pkgutil.resolve_name(reference)
            source = Path(getattr(sys.modules[module], "__file__", None) or "")
            return model, _sha256(source) if source.is_file() else None
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(f"{reference!r} cannot be loaded: {summarise(error)}") from error

    def _refuse_shadowed(self, module: str) -> None:
        """Python would hand back a module that is already imported, in place of the config's own."""
        stem = self.folder.joinpath(*module.split("."))
        if local := next(filter(Path.is_file, (stem / "__init__.py", stem.parent / f"{stem.name}.py")), None):
            imported = getattr(importlib.import_module(module), "__file__", None)
            if not (imported and local.samefile(imported)):
                raise InputError(f"{local} has the name of a module that is already imported. Rename it.")

    def sources(self) -> dict[str, str]:
        """Return the text of the modules and packages that can be imported from the folder."""
        packages = (marker.parent for marker in self.folder.glob("*/__init__.py"))
        files = [*self.folder.glob("*.py"), *(file for package in packages for file in package.rglob("*.py"))]
        readable = (file for file in sorted(files) if file.is_file() and os.access(file, os.R_OK))
        return {file.relative_to(self.folder).as_posix(): file.read_text("latin-1") for file in readable}

    def own_modules(self) -> set[str]:
        """Name the imported modules and packages that lie in the folder, other than installed plugins."""
        plugins = installed().packages()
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
