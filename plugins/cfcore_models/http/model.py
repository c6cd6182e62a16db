"""A `Model` that is served over HTTP."""

from collections.abc import Iterable
from typing import Any

from cfcore import Model
from cfcore.toolkit import Output
from cfcore_models.http.endpoint import Endpoint
from cfcore_models.http.options import HTTPOptions


class HTTPModel(Model):
    """A model behind a URL. It posts ``{"inputs": [...]}``, and reads a JSON list with an answer for each input.

    An answer is a label, a number, a list of numbers, or scores by label, which need `classes`. A server that is down
    or answers no input raises `ModelUnavailableError`, which no check counts as a crash of the model. The keywords in
    the signature are those of `Model`.

    url: the only address that is called. It must hold no credentials.
    options: the parameters of the "https" loader, which ``cfcore describe https`` lists with their defaults. Among them
        are `token_env`, `input_key`, `output_key`, `request_size`, `concurrency`, `timeout` and `retries`.
    """

    def __init__(
        self,
        url: str,
        *,
        output: Output | None = None,
        classes: Iterable[Any] | None = None,
        threshold: float | None = None,
        target_class: Any = None,
        batch_size: int = 1024,
        stochastic: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(
            Endpoint(url, HTTPOptions(**options)),
            output=output,
            classes=classes,
            threshold=threshold,
            target_class=target_class,
            batch_size=batch_size,
            stochastic=stochastic,
        )

    def __repr__(self) -> str:
        return f"HTTPModel({self.origin[0]!r})"
