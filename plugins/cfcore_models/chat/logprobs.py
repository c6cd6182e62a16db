"""Turn the log-probabilities of an answer's tokens into a probability for each choice."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from cfcore_models.chat.choices import MARKUP, Mention, spelling
from cfcore_models.chat.replies import Token

#: Such as <|im_end|> and </s>, which some servers list after the answer.
_END_TOKEN = re.compile(rb"\s*(?:<[^<>\s]+>)?\s*")
#: These more likely begin a sentence than a longer choice, as "I" would begin "irrelevant".
_WORDS = frozenset(["a", "an", "as", "i", "it", "no", "so", "the", "this", "we", "yes"])


class Weights(NamedTuple):
    """A probability for each choice, and how much of their sum was shared out among choices that begin alike."""

    probabilities: list[float]
    shared: float


def weigh(choices: Sequence[str], answer: str, stated: Mention, tokens: Sequence[Token]) -> Weights | None:
    """Return the probabilities at the place where an answer states its choice, or None if the tokens don't show them.

    Each token that could have stood there counts for the choice that it spells or begins. Where the written token
    begins several choices, the next one divides its probability. Where another token does, what would have followed is
    unknown, and they get equal shares. Tokens of no choice are left out, and the rest is scaled to sum to 1.

    choices: the `spelling` of each choice.
    """
    if (first := _first_token(answer, stated, tokens)) is None:
        return None
    mass, shared = [0.0] * len(choices), 0.0
    written, reach = b"", 1.0  # The start of the choice, and the probability of writing it.
    for token in tokens[first:]:
        if not token.alternatives:
            return None
        listed = any(content == token.content for content, _ in token.alternatives)
        alternatives = token.alternatives + [(token.content, token.probability)] * (not listed)
        texts, own = [_text(written, content) for content, _ in alternatives], _text(written, token.content)
        remaining, onward = _begun(choices, spelling(own)), 0.0
        if stated.choice not in remaining:
            return None
        for text, (content, probability) in zip(texts, alternatives, strict=True):
            if text == "a" and own.isupper() and len(own) == 1:
                continue  # Beside capital letters as choices, this is the article.
            if content == token.content or (own and spelling(text) == spelling(own)):
                onward += probability
                continue
            for choice in (meant := _meant(choices, text, texts)):
                mass[choice] += reach * probability / len(meant)
            shared += reach * probability * (len(meant) > 1)
        written, reach = written + token.content, reach * onward
        if len(remaining) == 1:
            break
    mass[stated.choice] += reach
    total = sum(mass)
    return Weights([each / total for each in mass], shared / total) if reach else None


def _first_token(answer: str, stated: Mention, tokens: Sequence[Token]) -> int | None:
    """Find where the choice begins. Reasoning may go before the answer's tokens, and a stop sequence after them."""
    contents, wanted = [token.content for token in tokens], answer.encode(errors="replace")
    while contents and _END_TOKEN.fullmatch(contents[-1]):
        contents.pop()
    whole = b"".join(contents)
    if whole.rstrip().endswith(wanted):
        start = len(whole.rstrip()) - len(wanted)
    elif whole.lstrip().startswith(wanted):
        start = len(whole) - len(whole.lstrip())
    else:
        return None
    start += len(answer[: stated.start].encode(errors="replace"))
    first = sum(end <= start for end in itertools.accumulate(map(len, contents)))
    # Before a digit, a space is often a token of its own, though it is part of the token of a word or a minus sign.
    return first - (first > 0 and contents[first - 1] == b" ")


def _text(written: bytes, content: bytes) -> str:
    """Return what a token makes of the choice so far. An empty token ends the answer."""
    return (written + (content or b"\n")).decode(errors="ignore").lstrip(MARKUP + " \t\n")


def _begun(choices: Sequence[str], text: str) -> list[int]:
    """Return the choices that a text may still become, or else the longest that it has completed."""
    start = re.sub(r"(?<=\w)[ _-]$", " ", text)
    open_ = [at for at, choice in enumerate(choices) if choice.startswith((text, start))]
    complete = [
        at for at, choice in enumerate(choices) if text.startswith(choice) and not text[len(choice) :][:1].isalnum()
    ]
    return sorted({*open_, *sorted(complete, key=lambda at: len(choices[at]))[-1:]})


def _meant(choices: Sequence[str], text: str, others: Sequence[str]) -> list[int]:
    """Return the choices that an unwritten token stands for. `others` has all that could have stood in its place."""
    if not (start := spelling(text)):
        return []

    def is_likely(choice: str) -> bool:
        if len(start) >= len(choice):
            return True
        if choice[len(start)].isalpha() and start[-1].isalpha() and (start in _WORDS or start in choices):
            return False
        # A model that has the token "10" doesn't write that number as "1" and "0".
        return not any(
            other != text and other.startswith(text) and choice.startswith(spelling(other)) for other in others
        )

    return [at for at in _begun(choices, start) if is_likely(choices[at])]
