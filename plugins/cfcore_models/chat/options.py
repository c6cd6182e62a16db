"""The parameters of a chat model, which are the same in Python and in a config."""

import dataclasses
from typing import Annotated, Any

import pydantic

from cfcore import component
from cfcore.toolkit import Count, Items, Number, Seed, Size
from cfcore_models.http.options import Name, Seconds, TransportOptions

Temperature = Annotated[Number, pydantic.Field(ge=0, allow_inf_nan=False)]
TopP = Annotated[Number, pydantic.Field(gt=0, le=1)]


@component
class ChatOptions(TransportOptions):
    """Adds what a chat model is asked, and how it samples. A sampling parameter that is not given is not sent.

    base_url: the URL that "/chat/completions" is added to, such as "http://localhost:8000/v1". It is required.
    system: the system prompt.
    template: the user's message, with {text} for the input and {text_pair} for a pair's second text.
    choices: the answers that make the model a classifier, with these as its classes.
    temperature: the sampling temperature. With `choices` it is 0 by default.
    top_p: samples only from the likeliest tokens that together have this probability.
    max_tokens: the most tokens in an answer.
    stop: texts at which an answer ends.
    seed: makes each request carry a seed, which is derived from this one and differs for each prompt and sample.
    top_logprobs: with `choices`, how many tokens' log-probabilities to ask for. With 0, only the text is read.
    body: further fields of every request, which must hold no secret.
    timeout: the seconds for one attempt, from connecting to the last byte.
    """

    _: dataclasses.KW_ONLY
    base_url: str | None = None
    system: str | None = None
    template: str = "{text}"
    choices: Items[pydantic.StrictBool | int | str] | None = None
    temperature: Temperature | None = None
    top_p: TopP | None = None
    max_tokens: Count | None = None
    stop: Items[Name] | None = None
    seed: Seed | None = None
    top_logprobs: Size = 20
    body: dict[str, Any] | None = None
    timeout: Seconds = 300
