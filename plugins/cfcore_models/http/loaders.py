"""Load a served model from its URL. Every `Model` imports this module, so the rest is imported on first use."""

import sys
from pathlib import Path
from typing import Any, ClassVar

from cfcore import Declared, ModelInterface, ModelLoader, component
from cfcore.toolkit import parameters_of
from cfcore_models.http.options import HTTPOptions


@component
class Http(HTTPOptions, ModelLoader):
    """Calls the model that is served at ``"http://HOST/PATH"``. The parameters are those of `HTTPModel`."""

    scheme: ClassVar[str] = "http"

    def load(self, source: str, folder: Path) -> Any:
        from cfcore_models.http.model import HTTPModel

        options = parameters_of(self)
        options["ca_file"] = self.ca_file and folder / self.ca_file.expanduser()
        return HTTPModel(f"{self.scheme}:{source}", **options)

    def revision(self, source: str, folder: Path) -> str | None:
        return None  # A URL doesn't show which model is behind it.

    def adapt(self, model: Any, declared: Declared) -> ModelInterface | None:
        endpoint = getattr(sys.modules.get("cfcore_models.http.endpoint"), "Endpoint", ())
        return model.interface(declared) if isinstance(model, endpoint) else None


@component
class Https(Http):
    """Calls the model that is served at ``"https://HOST/PATH"``. The parameters are those of `HTTPModel`."""

    scheme: ClassVar[str] = "https"
