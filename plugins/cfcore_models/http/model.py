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
    the signature are those of `Model`, and `options` are the rest of these. A dot in a key leads into a nested object.

    url: the only address that is called. It must hold no credentials.
    request_size: the most inputs in one request; 32 by default.
    input_key: where the request has the inputs; "inputs" by default.
    input_fields: sends each input as an object with these keys: one for a text, or two for a pair.
    wrap_texts: sends each text as a list of one.
    body: further fields of every request.
    output_key: where the reply has the list of answers, if it is an object.
    answer_key: what to read of each answer, if it is an object.
    score_label: of scores by label, reads only this label's.
    token_env: the environment variable that holds the token.
    token_header: the header for the token. By default it is "Authorization", and the token follows "Bearer".
    headers: further headers, which must hold no secret.
    ca_file: a PEM file of the certificate authorities to trust, in place of the public ones.
    proxy: the URL of a proxy. One that the environment names is not used.
    concurrency: the most requests under way in one process; 4 by default.
    timeout: the seconds for one attempt, from connecting to the last byte; 30 by default.
    retries: the further attempts after a 429, a 5xx, a timeout or a failed connection; 5 by default.
    backoff: the seconds before the first retry, which double with each; 0.5 by default.
    max_wait: the longest wait, in seconds; 120 by default. A longer ``Retry-After`` is an error.
    max_reply_bytes: the largest reply; 16 MiB by default.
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
