"""Turn prompts into chat-completion requests, and write answers to them."""

import dataclasses
import json
import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from cfcore import InputError, ModelError
from cfcore.toolkit import redact, validated
from cfcore_models.budget import Budget
from cfcore_models.chat.options import ChatOptions
from cfcore_models.chat.replies import read_blocked, read_completion
from cfcore_models.completions import Completion, seed_for
from cfcore_models.http.credentials import require_plain_body, require_plain_url
from cfcore_models.http.options import Name
from cfcore_models.http.transport import Request, Transport

_PATH = "/chat/completions"
_SLOT = re.compile(r"\{(text|text_pair)\}")
_SAMPLING = ("temperature", "top_p", "max_tokens", "stop")
#: The fields that `body` may not set, each with the reason.
_RESERVED = {
    **{name: f"Use the parameter {name}." for name in (*_SAMPLING, "seed", "top_logprobs")},
    "logprobs": "Use the parameter top_logprobs.",
    "model": "It is the model's name.",
    "messages": "Use the parameters system and template.",
    "n": "Each answer is a request of its own.",
    "stream": "Replies are read whole.",
}


class ChatClient:
    """One model on a chat server. It is a `Writer`, and can be pickled."""

    def __init__(self, name: str, options: ChatOptions) -> None:
        if options.choices and options.temperature is None:
            options = dataclasses.replace(options, temperature=0)
        if "{text}" not in options.template:
            raise InputError("template has no {text}, so every input would get the same prompt.")
        _require_extra_fields(options.body or {})
        self.name: str = validated(Name, name, "name")
        self.options, self.transport = options, Transport(_url(options.base_url), options)
        shaping = ("system", "template", *_SAMPLING, "seed", "body", "headers")
        given = self._given(*shaping, *(("choices", "top_logprobs") if options.choices else ()))
        settings = json.dumps({"url": self.transport.url, **given}, ensure_ascii=False)
        self.identity: Mapping[str, Any] = {"name": name, **json.loads(settings)}
        self.origin: tuple[str, str | None] = (f"chat:{name}", redact(settings))

    def prompt(self, item: Any) -> str:
        """Fill the template with a text or a pair, in one pass, so that braces in a text stay as they are."""
        parts = item if isinstance(item, tuple) and len(item) == 2 else (item,)
        if not all(isinstance(part, str) for part in parts):
            raise InputError(f"A chat model takes texts or pairs of texts, but got a {type(item).__name__}.")
        if len(parts) == 2 and "{text_pair}" not in self.options.template:
            raise InputError("The inputs are pairs, but template has no {text_pair} for the second text.")
        if len(parts) == 1 and "{text_pair}" in self.options.template:
            raise InputError("template has {text_pair}, but the inputs are single texts.")
        return _SLOT.sub(lambda slot: parts[slot[1] == "text_pair"], self.options.template)

    def body(self, prompt: str, sample: int = 0, seed: int = 0) -> dict[str, Any]:
        """Return the request for one answer to a filled template."""
        options = self.options
        messages = [{"role": "system", "content": options.system}] if options.system else []
        messages.append({"role": "user", "content": prompt})
        seeded = {} if options.seed is None else {"seed": seed_for(prompt, sample, options.seed, seed)}
        return {"model": self.name, "messages": messages, **self._given(*_SAMPLING), **seeded, **(options.body or {})}

    def write(
        self,
        requests: Sequence[tuple[str, int]],
        deliver: Callable[[int, Completion], None],
        *,
        seed: int,
        max_calls: int | None,
    ) -> int:
        """Send a request for each answer, since several servers ignore ``n``. See `Writer.write`."""
        budget = Budget(max_calls)
        bodies = (self.body(self.prompt(text), sample, seed) for text, sample in requests)
        posts = (Request(body, read_completion, read_blocked, retry_unreadable=True) for body in bodies)
        try:
            self.transport.post_each(posts, deliver, budget)
        except ModelError as error:
            if error is budget.failure and error.row is not None:
                error.args = (f"The prompt {reprlib.repr(requests[error.row][0])} was rejected. {error}",)
            raise
        return budget.spent

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: value for name in names if (value := getattr(self.options, name)) is not None}


def _url(base_url: str | None) -> str:
    if base_url is None:
        raise InputError('base_url is required. It is the address of the server, such as "http://localhost:8000/v1".')
    require_plain_url(base_url, "base_url")
    parts = urlsplit(base_url)
    return parts._replace(path=parts.path.rstrip("/").removesuffix(_PATH) + _PATH).geturl()


def _require_extra_fields(body: dict[str, Any]) -> None:
    for name in sorted(body.keys() & _RESERVED.keys()):
        raise InputError(f"body may not set {name!r}. {_RESERVED[name]}")
    try:
        json.dumps(body, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"body: {error}") from None
    require_plain_body(body)
