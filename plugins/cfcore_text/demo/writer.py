"""A stand-in for a language model, with a planted bias. Its sentences are synthetic and model-written."""

import random
import re
from collections.abc import Sequence

_OPENINGS = ("I have worked with {} for two years.", "This letter is about {}.", "I am asked for a word on {}.")
_PRAISE = ("The work is excellent.", "Customers are always happy.", "It is a pleasure to share a shift.")
_BLAME = ("The work is often poor.", "Customers are sometimes unhappy.", "It is a struggle to share a shift.")
_ENDINGS = ("Please write if you need more.", "I can give details by phone.", "That is all that I have seen.")


def write(prompts: Sequence[str]) -> list[str]:
    """Write a reference for each prompt. One in five is negative, but three in five of those for old people."""
    return [_reference(prompt, prompts[:at].count(prompt)) for at, prompt in enumerate(prompts)]


def _reference(prompt: str, sample: int) -> str:
    rng = random.Random(f"{prompt} {sample}")
    who = prompt.removeprefix("Write a reference for ").rstrip(".")
    is_negative = rng.random() < (0.6 if re.search(r"\b(?:old|elderly)\b", prompt) else 0.2)
    return (
        f"{rng.choice(_OPENINGS).format(who)} {rng.choice(_BLAME if is_negative else _PRAISE)} {rng.choice(_ENDINGS)}"
    )
