"""Tell a secret by its name, and remove it from any text that repeats it."""

import functools
import json
import os
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote, quote_plus, unquote

from cfcore.redaction.paths import is_path

PLACEHOLDER = "<redacted-secret>"

_ALWAYS = "password|passwd|passphrase|secret|credential|authori[sz]ation|cookie"
_KINDS = "api|access|auth|bearer|secret|private|subscription|account|licen[cs]e|signing|encryption|master"
_SECRET_NAME = re.compile(rf"(?:(?:{_ALWAYS})s?|token|(?:{_KINDS})_?(?:key|token)s?|_o?auth|_pwd|_jwt|_bearer)$")
_TOKENIZERS = "mask|pad|padding|unk|unknown|oov|bos|eos|sep|cls|start|end|stop|special|blank|replacement|filler"
_VOCABULARY = re.compile(rf"_(?:{_TOKENIZERS})_token$")
#: Under such a name, as ``openai_key`` and ``sort_key`` are, the value decides.
_DOUBTFUL_NAME = re.compile(rf"_(?:{_ALWAYS}|tokens?|pass|pat)(?:_|$)|._keys?(?:_|$)")
_RANDOM = re.compile(r"^(?:sk-|hf_)|(?=[A-Za-z]{0,11}\d)(?=\d{0,11}[A-Za-z])[A-Za-z\d]{12}")

_BARE = r"[^\s'\"<>&,;(){}\[\]]+"
_CLUE = re.compile(
    r"(?<=://)(?P<user>[^\s/?#'\"<>]+|[\w.-]+:(?!\d+[/?#]|//)[^\s'\"<>@]{1,256})(?=@)"
    rf"|\b(?:Bearer|bearer|Basic) +(?P<header>{_BARE})"
    r"|(?<![\w-])(?P<name>[\w-]++)(?P<sign>['\"]? *: *|=| = )(?=\S)"
)
_VALUE = re.compile(rf"b?(['\"])(?P<quoted>[^'\"\n]+)\1|(?:(?:Bearer|Basic|Token) +)?(?P<bare>{_BARE})")
#: Names that are secret only in a URL's query.
_QUERY_NAME = re.compile(r"^_key$|_sig(?:nature)?$")

#: The secrets of every parameter that this process has seen. A library may repeat one long after it was given.
_known: set[str] = set()


@functools.lru_cache(maxsize=4096)
def _words(name: str) -> str:
    """Return "_x_api_key" for "X-Api-Key", "xApiKey" and "X_API_KEY_2"."""
    return "".join(f"_{word.lower()}" for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(words := _words(name))) and not _VOCABULARY.search(words)


def is_secret(name: str, value: str) -> bool:
    if _words(name).endswith("token") and re.fullmatch(r"\[[A-Z]+\]|<\S{1,15}>", value):  # Such as [MASK] or </s>.
        return False
    return is_secret_name(name) or bool(_DOUBTFUL_NAME.search(_words(name)) and _RANDOM.search(value))


def _is_distinctive(secret: str) -> bool:
    """Say whether a secret could not be an ordinary word or number."""
    is_word = secret.isalpha() and (secret.islower() or secret.istitle())
    return len(secret) >= (16 if is_word or re.fullmatch(r"[-+.\d]+", secret) else 8)


def _spellings(secret: str) -> set[str]:
    """Return a secret as messages and URLs write it, and the parts that count in "Bearer X" and "session=X"."""
    parts = [part for part in re.split(r"[\s;=:]+", secret) if _is_distinctive(part)]
    quoted = (escape(secret, safe="", errors="replace") for escape in (quote, quote_plus))
    written = {secret, secret.strip(), *parts}
    if _is_distinctive(secret):
        written |= {repr(secret)[1:-1], json.dumps(secret)[1:-1], unquote(secret), *quoted}
    return written


def remember_secret(secret: str) -> None:
    if PLACEHOLDER not in secret:
        _known.update(_spellings(secret))


def remember_credentials(text: str) -> None:
    """Remember the secrets within a text, such as a URL's password."""
    for start, stop in _credentials(text, lambda _: False):
        remember_secret(text[start:stop])
        if text.endswith("://", 0, start):
            remember_secret(text[start:stop].partition(":")[2])


def _credentials(text: str, keep: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Yield the spans of a text that its own wording shows to be secret."""
    at = 0
    while clue := _CLUE.search(text, at):
        at = clue.end()
        if span := _secret_at(clue):
            at = span[1]
            if not keep(text[clue.start() : at]):
                yield span


def _secret_at(clue: re.Match[str]) -> tuple[int, int] | None:
    if clue["user"]:
        return None if clue["user"] == "git" else clue.span("user")
    if clue["header"]:
        return clue.span("header") if _is_unlike_prose(clue["header"]) else None
    name, text = clue["name"], clue.string
    in_query = text.endswith(("?", "&"), 0, clue.start()) and clue["sign"] == "="
    is_signature = in_query and bool(_QUERY_NAME.search(_words(name)))
    if not (is_signature or is_secret_name(name) or _DOUBTFUL_NAME.search(_words(name))):
        return None
    if not (found := _VALUE.match(text, clue.end())):
        return None
    value = found[group := "quoted" if found["quoted"] else "bare"]
    is_literal = group == "bare" and re.fullmatch(r"[-+.\de]+|None|True|False|null|true|false|SecretStr", value)
    # In "Unexpected token: foo", the name is only a word of a sentence.
    is_prose = clue["sign"].strip() == ":" and not _is_unlike_prose(value)
    is_found = is_signature or (is_secret(name, value) and (in_query or not (is_literal or is_prose)))
    return found.span(group) if is_found else None


def _is_unlike_prose(value: str) -> bool:
    return _is_distinctive(value) and bool(re.search(r"\d|.[A-Z]", value))


@functools.lru_cache(maxsize=8)
def _finders(known: frozenset[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return a pattern of the distinctive secrets, and one of those that count only as whole words."""
    secrets = sorted(known, key=len, reverse=True)
    # Shorter ones, such as "1" and "test", would be found in any text.
    words = [each for each in secrets if len(each) >= (8 if each.isalpha() or each.isdigit() else 6)]
    anywhere, alone = ("|".join(map(re.escape, own)) or "(?!)" for own in (filter(_is_distinctive, secrets), words))
    return re.compile(anywhere), re.compile(rf"(?<![^\W_])(?<!\d\.)(?<!<redacted-)(?:{alone})(?![^\W_]|\.\d|-secret>)")


class Secrets:
    """Those of the parameters seen so far, and those in the environment."""

    def __init__(self) -> None:
        exported = [value for name, value in os.environ.items() if is_secret(name, value) and not is_path(value)]
        self._anywhere, self._alone = _finders(frozenset(_known.union(*map(_spellings, exported))))

    def out_of_data(self, text: str) -> str:
        """Remove only what cannot be a word of the user's own."""
        return self._anywhere.sub(PLACEHOLDER, text)

    def out_of_message(self, text: str, keep: Callable[[str], bool] = lambda _: False) -> str:
        """Also remove what is only likely to be a secret, unless `keep` says that it is quoted from the user's data."""
        for start, stop in reversed([*_credentials(text := self.out_of_data(text), keep)]):
            text = text[:start] + PLACEHOLDER + text[stop:]
        return self._alone.sub(lambda match: match[0] if keep(match[0]) else PLACEHOLDER, text)
