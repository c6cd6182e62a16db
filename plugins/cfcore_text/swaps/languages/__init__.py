"""A grammar for each language that has one."""

import pkgutil

from cfcore_text.swaps.grammar import Grammar

GRAMMARS = {"en": "english:English", "de": "german:German"}


def grammar_of(lang: str) -> Grammar:
    """Return the language's grammar, or else the one that swaps form for form."""
    cls: type[Grammar] = pkgutil.resolve_name(f"{__name__}.{GRAMMARS[lang]}") if lang in GRAMMARS else Grammar
    return cls()
