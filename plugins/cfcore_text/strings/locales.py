"""The locale that generated data is in, unless a generator is told otherwise."""

import locale
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Annotated

import pydantic

from cfcore import InputError
from cfcore.toolkit import located

#: Country codes that people take for languages. Breton, whose code is br, is ``br_FR``.
_ALIASES = {"jp": "ja", "br": "pt_BR"}
_SCRIPTS = {"latin": "_Latn", "cyrillic": "_Cyrl"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|[0-9]{3}))?")

_chosen: str | None = None
_in_config: ContextVar[str | None] = ContextVar("cfcore_locale", default=None)


def locale_name(tag: object) -> str:
    """Return a tag such as "nl", "pt-br" or "jp" in its standard spelling: "nl", "pt_BR", "ja"."""
    from babel import Locale, localedata

    if not (match := _TAG.fullmatch(tag.lower()) if isinstance(tag, str) else None):
        raise InputError(f"expected a locale such as 'nl' or 'pt_BR', but got {tag!r}.")
    if match[0] in _ALIASES:
        return _ALIASES[match[0]]
    language, script, territory = match.groups("")
    # Babel knows of some languages that it has no data for under that code.
    if not localedata.exists(language) and language not in Locale("en").languages:
        raise InputError(f"{tag!r} is not a known locale: there is no language {language!r}.")
    return "_".join(filter(None, (language, script.title(), territory.upper())))


LocaleName = Annotated[str, pydantic.BeforeValidator(locale_name)]


def set_locale(tag: str | None) -> None:
    """Choose the default locale of generators made from now on. None goes back to the process's own."""
    global _chosen
    _chosen = None if tag is None else locale_name(tag)


def get_locale() -> str:
    """Return the locale of the running config, else that of `set_locale`, else the process's, else "en"."""
    return _in_config.get() or _chosen or _of_process()


@contextmanager
def using_locale(name: LocaleName | None) -> Iterator[None]:
    """The locale of generated texts, such as nl or pt_BR.

    It overrides the default for a while, unless `name` is None.
    """
    token = _in_config.set(_in_config.get() if name is None else locale_name(name))
    try:
        yield
    finally:
        _in_config.reset(token)


def _of_process() -> str:
    # locale.getlocale knows only the locales installed on the system, and takes C.UTF-8 for US English.
    for variable in ("LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(variable):
            tag, script = re.split(r"[.@]", value)[0], _SCRIPTS.get(value.partition("@")[2], "")
            tag = re.sub(r"^[a-z]+", rf"\g<0>{script}", tag)
            with located(f"The process's locale ({variable}), which set_locale overrides"):
                return "en" if tag.upper() in ("C", "POSIX", "UTF-8") else locale_name(tag)
    if sys.platform == "win32":
        import ctypes

        return locale_name(locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "en"))
    return "en"
