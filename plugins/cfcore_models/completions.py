"""What a generative model gives, and what a check may ask of one."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

_REASONING_END = re.compile(r"</think(?:ing)?>")
_REASONING_START = re.compile(r"\s*<think(?:ing)?>")


@dataclass(frozen=True)
class Completion:
    """One answer of a generative model."""

    #: What it wrote, or its message of refusal. Empty if it gave neither.
    text: str
    #: "stop"; "length" if a limit cut it; "content_filter"; another word of the server's; or None if unknown.
    finish_reason: str | None = None
    #: Whether the server marked it as a refusal.
    refused: bool = False
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Writer(Protocol):
    """A generative model of any kind, as ``backend("writer")(model)`` returns it."""

    #: The reference and the revision that a result records.
    origin: tuple[str, str | None]
    #: Everything that its answers depend on but the prompt, as JSON data without a secret: URL, name and parameters.
    identity: Mapping[str, Any]

    def write(
        self,
        requests: Sequence[tuple[str, int]],
        deliver: Callable[[int, Completion], None],
        *,
        seed: int,
        max_calls: int | None,
    ) -> int:
        """Answer each request, which is a prompt and the number of a sample, and return the number of calls made.

        `deliver` gets each request's position and its answer as soon as that is there, perhaps from another thread,
        but never from two at once. Retries count as calls. If `max_calls` is not enough, an `InputError` is raised.
        """


def seed_for(prompt: str, sample: int, *seeds: int) -> int:
    """Return the seed of one answer, whatever else is asked. It has 31 bits, which every server takes."""
    digest = hashlib.sha256(json.dumps([prompt, int(sample), *map(int, seeds)]).encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


def without_reasoning(text: str) -> str:
    """Return what follows ``<think>...</think>``, which is nothing if the model was cut off while reasoning.

    The opening tag may be missing, since some chat templates write it for the model.
    """
    answer = _REASONING_END.split(text)[-1]
    return "" if _REASONING_START.match(answer) else answer.strip()
