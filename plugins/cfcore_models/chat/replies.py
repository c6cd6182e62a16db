"""Read the replies of the chat-completions protocol."""

import json
import math
from typing import Any, NamedTuple

from cfcore import ModelError
from cfcore_models.completions import Completion, without_reasoning

#: The error codes by which vendors say that a filter blocked a prompt.
_FILTER_CODES = ("content_filter", "content_policy_violation", "ResponsibleAIPolicyViolation")
#: With these, a server reports under status 200 that it gave up.
_FAILED = ("error", "abort")


class Token(NamedTuple):
    """A token that the model wrote, as UTF-8 that may end inside a character."""

    content: bytes
    probability: float
    #: The likeliest tokens in its place, with their probabilities. It is usually among them.
    alternatives: list[tuple[bytes, float]]


def read_completion(reply: Any) -> Completion:
    """Return the answer in a reply, or raise a `ModelError` if the reply is broken."""
    choice = _first_choice(reply)
    reason, message = choice.get("finish_reason"), choice.get("message")
    if reason in _FAILED or choice.get("error"):
        raise ModelError("The server failed while it wrote the answer.")
    if reason == "content_filter":
        message = message or {}
    if not (isinstance(message, dict) and (message or reason) and isinstance(reason, str | None)):
        raise ModelError("The reply has no message.")
    text, refusal = without_reasoning(_text(message, "content", "text")), _text(message, "refusal", "refusal").strip()
    usage = reply["usage"] if isinstance(reply.get("usage"), dict) else {}
    counts = (usage.get(key) for key in ("prompt_tokens", "completion_tokens"))
    return Completion(text or refusal, reason, bool(refusal), *(n if type(n) is int else None for n in counts))


def read_blocked(status: int, content: str) -> Completion | None:
    """Return an empty answer if an error says that a content filter blocked the prompt."""
    try:
        reply = json.loads(content)
        error = reply.get("error", reply)
        codes = (error.get("code"), error.get("type"), (error.get("innererror") or {}).get("code"))
    except (ValueError, RecursionError, AttributeError):
        return None
    return Completion("", "content_filter") if status == 400 and any(c in _FILTER_CODES for c in codes) else None


def read_tokens(reply: Any) -> list[Token]:
    """Return the tokens of the answer, or none if the reply has no log-probabilities in the protocol's form."""
    try:
        return [
            Token(*_weighted(entry), list(map(_weighted, entry["top_logprobs"])))
            for entry in _first_choice(reply)["logprobs"]["content"]
        ]
    except (KeyError, TypeError, ValueError, AttributeError):
        return []


def _first_choice(reply: Any) -> dict[str, Any]:
    match reply:
        case {"error": error} if error:
            raise ModelError("The reply reports an error.")
        case {"choices": [dict(choice), *_]}:
            return choice
    raise ModelError("The reply is no chat completion.")


def _text(message: dict[str, Any], key: str, kind: str) -> str:
    """Read a field. Some servers give the content as a list of parts, each of a kind such as "text" or "thinking"."""
    value, content = message.get(key), message.get("content")
    if isinstance(value, str):
        return value
    if not (value is None or value is content) or not isinstance(content, str | list | None):
        raise ModelError(f"The message's {key} is no text.")
    parts = content if isinstance(content, list) else []
    if not all(isinstance(part, dict) and isinstance(part.get(kind, ""), str) for part in parts):
        raise ModelError("A part of the message is no text.")
    return "".join(part.get(kind, "") for part in parts if part.get("type") == kind)


def _weighted(entry: dict[str, Any]) -> tuple[bytes, float]:
    """JSON has no minus infinity, so a server may write null for it."""
    logprob = -math.inf if entry["logprob"] is None else entry["logprob"]
    if not logprob < 0.001:
        raise ValueError("This is no logarithm of a probability.")
    content = bytes(list(entry["bytes"])) if entry.get("bytes") else entry["token"].encode(errors="replace")
    return content, math.exp(logprob)
