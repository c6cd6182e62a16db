"""The parameters of a served model, which are the same in Python and in a config."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import pydantic

from cfcore import component
from cfcore.toolkit import Count, Items, Number, Size

Seconds = Annotated[Number, pydantic.Field(gt=0, allow_inf_nan=False)]
Name = Annotated[str, pydantic.Field(min_length=1)]


@component
class TransportOptions:
    """How to reach a server, and how much to ask of it.

    token_env: the environment variable that holds the token.
    token_header: the header for the token. By default it is "Authorization", and the token follows "Bearer".
    headers: further headers, which must hold no secret.
    ca_file: a PEM file of the certificate authorities to trust, in place of the public ones.
    proxy: the URL of a proxy. One that the environment names is not used.
    concurrency: the most requests under way in one process.
    timeout: the seconds for one attempt, from connecting to the last byte.
    retries: the further attempts after a 429, a 5xx, a timeout or a failed connection.
    backoff: the seconds before the first retry, which double with each.
    max_wait: the longest wait, in seconds. A longer ``Retry-After`` is an error.
    max_reply_bytes: the largest reply.
    """

    _: dataclasses.KW_ONLY
    token_env: Name | None = None
    token_header: Name = "Authorization"
    headers: dict[str, str] | None = None
    ca_file: Path | None = None
    proxy: Name | None = None
    concurrency: Count = 4
    timeout: Seconds = 30
    retries: Size = 5
    backoff: Seconds = 0.5
    max_wait: Seconds = 120
    max_reply_bytes: Count = 2**24


@component
class HTTPOptions(TransportOptions):
    """Adds what a request holds, and where its reply has the answers. A dot in a key leads into a nested object.

    request_size: the most inputs in one request.
    input_key: where the request has the inputs.
    input_fields: sends each input as an object with these keys: one for a text, or two for a pair.
    wrap_texts: sends each text as a list of one.
    body: further fields of every request, which must hold no secret.
    output_key: where the reply has the list of answers, if it is an object.
    answer_key: what to read of each answer, if it is an object.
    score_label: of scores by label, reads only this label's.
    """

    _: dataclasses.KW_ONLY
    request_size: Count = 32
    input_key: Name = "inputs"
    input_fields: Items[Name] | None = None
    wrap_texts: bool = False
    body: dict[str, Any] | None = None
    output_key: Name | None = None
    answer_key: Name | None = None
    score_label: Name | None = None
