"""The parameters of a served model, which are the same in Python and in a config."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import pydantic

from cfcore import component
from cfcore.toolkit import Count, Items, Number, Size

_Seconds = Annotated[Number, pydantic.Field(gt=0, allow_inf_nan=False)]
_Name = Annotated[str, pydantic.Field(min_length=1)]


@component
class TransportOptions:
    """How to reach a server, and how much to ask of it. `HTTPModel` describes each."""

    _: dataclasses.KW_ONLY
    token_env: _Name | None = None
    token_header: _Name = "Authorization"
    headers: dict[str, str] | None = None
    ca_file: Path | None = None
    proxy: _Name | None = None
    concurrency: Count = 4
    timeout: _Seconds = 30
    retries: Size = 5
    backoff: _Seconds = 0.5
    max_wait: _Seconds = 120
    max_reply_bytes: Count = 2**24


@component
class HTTPOptions(TransportOptions):
    """Adds what a request holds, and where its reply has the answers."""

    _: dataclasses.KW_ONLY
    request_size: Count = 32
    input_key: _Name = "inputs"
    input_fields: Items[_Name] | None = None
    wrap_texts: bool = False
    body: dict[str, Any] | None = None
    output_key: _Name | None = None
    answer_key: _Name | None = None
    score_label: _Name | None = None
