"""Read a token from the environment, refuse credentials anywhere else, and hide a token that a server repeats."""

import os
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

import httpx

from cfcore import InputError
from cfcore.toolkit import redact
from cfcore_models.http.options import TransportOptions

_PLACEHOLDER = "<redacted-secret>"
_REMEDY = "Put the secret in an environment variable, and name that with token_env, and its header with token_header."
_SECRET_HEADER = re.compile(r"(?i)auth|cookie|secret|password|(?:key|token)$")
_SECRET_FIELD = re.compile(
    r"(?i)(?:(?:api|access|auth|secret|private|subscription).?key|authorization|secret|password|passwd|credentials?"
    r"|(?:^|(?:access|auth|api|bearer|refresh|hf).?)token)$"
)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[!-~]+(?: +[!-~]+)*")
#: So many characters in a row identify a token, where fewer may be an ordinary word.
_TELLING = 8


def require_plain_url(url: object, name: str) -> None:
    """Refuse anything but an HTTP URL without credentials. No error quotes it, since it may have some."""
    try:
        parsed = httpx.URL(url) if isinstance(url, str) and not re.search(r"\s", url) else httpx.URL()
        parts = urlsplit(str(parsed))
        is_valid = parsed.scheme in ("http", "https") and parsed.host and parts.port != 0
    except (httpx.InvalidURL, ValueError):
        is_valid = False
    if not is_valid:
        raise InputError(f"{name} must be a URL such as 'https://example.org/predict'.")
    query = f"?{parts.query}"
    # Azure Functions call their key "code".
    if parsed.userinfo or _PLACEHOLDER in redact(query) or re.search(r"[?&]code=[^&]{20}", query):
        raise InputError(f"{name} holds credentials, which would be saved and logged with it. {_REMEDY}")


def require_plain_headers(options: TransportOptions) -> None:
    if not _HEADER_NAME.fullmatch(options.token_header):
        raise InputError("token_header must be the name of a header, such as 'X-API-Key'.")
    for name, value in (options.headers or {}).items():
        if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
            raise InputError("headers: names and values must be printable ASCII, with no space at either end.")
        if _SECRET_HEADER.search(name) or name.lower() == options.token_header.lower():
            raise InputError(f"headers: {name} holds credentials, which would be saved with the model. {_REMEDY}")


def require_plain_body(body: object, name: str = "") -> None:
    """Refuse a field, at any depth, that holds a text under a credential's name."""
    if isinstance(body, Mapping):
        for key, value in body.items():
            require_plain_body(value, str(key))
    elif isinstance(body, list | tuple):
        for item in body:
            require_plain_body(item, name)
    elif isinstance(body, str) and _SECRET_FIELD.search(name):
        raise InputError(f"body: {name} holds credentials, which would be saved with the model. {_REMEDY}")


class Token:
    """The token that `options` name, as the environment has it now. It is read for each call, and never stored."""

    def __init__(self, options: TransportOptions) -> None:
        self._header, self._value = options.token_header, _read(options.token_env) if options.token_env else ""
        self._secret = self._value.rpartition(" ")[2]
        self._pieces = _runs(self._secret, _TELLING)

    def headers(self) -> dict[str, str]:
        """A value that names its own scheme, such as "Basic ...", is sent as it is."""
        is_bearer = self._header.lower() == "authorization" and " " not in self._value
        return {self._header: "Bearer " * is_bearer + self._value} if self._value else {}

    def is_in(self, value: object) -> bool:
        """A long token counts in part too. The run must be longer than a prefix that a model may know."""
        runs, text = _runs(repr(self._secret)[1:-1], 2 * _TELLING), repr(value)
        return len(self._secret) >= _TELLING and any(run in text for run in runs)

    def hidden(self, text: str) -> str:
        """Replace each word that has a piece of the token, since a server may escape it or cut it short."""

        def hide(word: re.Match[str]) -> str:
            return _PLACEHOLDER if any(piece in word[0] for piece in self._pieces) else word[0]

        return re.sub(r"\S+", hide, text)


def _runs(secret: str, length: int) -> set[str]:
    """Return each run of so many characters, or the whole secret if it is shorter."""
    return {secret[at : at + length] for at in range(max(len(secret) - length, 0) + 1)} - {""}


def _read(variable: str) -> str:
    # What looks like no variable's name may be the token itself, given by mistake.
    shown = variable if re.fullmatch(r"[A-Z_]+\d{0,3}[A-Z_]*", variable) else "that it names"
    if not (token := os.environ.get(variable, "").strip()):
        raise InputError(f"token_env: the environment variable {shown} is not set, or is empty.")
    if not _HEADER_VALUE.fullmatch(token):
        raise InputError(f"token_env: the environment variable {shown} has characters that no header can hold.")
    return token
