"""Tell a secret by its name or its looks, and remove it from prose that repeats it."""

import functools
import json
import os
import re
from collections.abc import Callable, Iterable
from urllib.parse import quote, unquote

PLACEHOLDER = "<redacted-secret>"

_PLAIN_NAME = re.compile(
    r"^_token$|_pwd$|(?:password|passwd|passphrase|secret|credential|authori[sz]ation|cookie)s?$"
    r"|(?:api|access|auth|bearer|secret|private|subscription)_?(?:key|token)s?$"
    r"|_(?:hf|face|hub|github|gitlab|refresh|session|service|bot)_?token$"
)
_DOUBTFUL_NAME = re.compile(r"(?:key|token|auth|secret|password|_pat|_jwt|_bearer)s?(?:_|$)")
_RANDOM = re.compile(r"^sk-|^hf_(?![a-z_]{1,15}$)|(?![a-z]{20})[A-Za-z\d]{20}|^(?=\S{16})(?:\S*?\d[A-Za-z]){3}")
_UNLIKE_WORDS = re.compile(r"(?i)[a-z](?:\d|[-_]\d{3})|\d[a-z]|\w[!@#$%^*+]\w|[-_](?:secret|token|key|pass)|\S{20}")
_VALUE = r"[^\s'\"<>&,;(){}\[\]]+"
_CREDENTIAL = re.compile(
    r"://(?!git@)([^\s/?#'\"<>]+)(?=@)|(?<![\w-])((?:sk-|hf_|gh[opsu]_)[\w-]{0,20}?[A-Za-z\d]{20}[\w-]*)"
    rf"|[?&](?i:[\w-]*(?:token|secret|password|signature|credential|api.?key|access.?key)|key|sig|auth)=({_VALUE})"
    rf"|\bBearer +(?![a-z]{{1,15}}\b(?![-_]))({_VALUE})"
)

#: The secrets that this process has seen, and that can't be ordinary words. A library may repeat one at any time.
_known: set[str] = set()


@functools.lru_cache(maxsize=4096)
def _words(name: str) -> str:
    """Return "_x_api_key" for "X-Api-Key", "xApiKey" and "X_API_KEY_2"."""
    return "".join(f"_{word.lower()}" for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def is_secret(name: str, value: str = "") -> bool:
    """Say whether the name is plainly a credential's, or may be one and the value looks like it."""
    if _PLAIN_NAME.search(words := _words(name)):
        return not (words == "_token" and re.fullmatch(r"\[[A-Z]+\]|<\S{1,12}>", value))  # Such as [MASK] or </s>.
    return bool(_DOUBTFUL_NAME.search(words) and _RANDOM.search(value))


def could_be_words(secret: str) -> bool:
    """Tell "African-American", "us-east-1" and "0.5" from "sk-abc" and "a1b2c3d4"."""
    return len(secret) < 8 or not (_RANDOM.search(secret) or _UNLIKE_WORDS.search(secret))


def remember_secret(secret: str, *, is_declared: bool = False) -> None:
    """Remember it as messages and URLs write it, and the part that counts in "Bearer X" or "session=X"."""
    parts = {part for part in (secret.strip(), *re.split(r"[\s;=:]+", secret)) if not could_be_words(part)}
    for part in (parts | {secret} if is_declared and len(secret) >= 8 else parts) - {PLACEHOLDER}:
        in_urls = unquote(part), quote(part, safe="", errors="replace")
        _known.update([part, repr(part)[1:-1], json.dumps(part)[1:-1], *in_urls])


def credentials_in(text: str) -> list[str]:
    return [match[match.lastindex or 0] for match in _CREDENTIAL.finditer(text)]


def without_secrets(own: Iterable[str] = (), is_data: Callable[[str], bool] = lambda _: False) -> Callable[[str], str]:
    """Return a function that removes credentials, known secrets, and those of the environment from a text.

    The `own` secrets of what made the text go too, as whole words. What `is_data` stays, unless it looks random.
    """
    named = (value for name, value in os.environ.items() if is_secret(name) or name.endswith(("TOKEN", "KEY")))
    exported = (value for value in named if not (could_be_words(value) or value.startswith("/")))
    patterns = {secret: re.escape(secret) for secret in (*_known, *exported)}
    # A shorter one, such as "1" or "test", would be found in any text.
    words = {word for secret in own for word in (secret, secret.rpartition(" ")[2]) if len(word) >= 6}
    patterns = {word: rf"(?<![^\W_])(?<!\d\.){re.escape(word)}(?![^\W_])" for word in words} | patterns
    found = re.compile("|".join([PLACEHOLDER, *(patterns[each] for each in sorted(patterns, key=len, reverse=True))]))

    def hide(match: re.Match[str]) -> str:
        start = match.start(match.lastindex or 0)
        stays = (match.lastindex or not _RANDOM.search(match[0])) and is_data(match[0])
        return match[0] if stays else match.string[match.start() : start] + PLACEHOLDER

    return lambda text: found.sub(hide, _CREDENTIAL.sub(hide, text))
