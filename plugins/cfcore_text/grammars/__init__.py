"""The built-in grammars: a package for each language, with its word classes in ``words.toml``."""

import tomllib
from pathlib import Path

from cfcore_text.concepts.table import fold


def read_word_classes(module_file: str, name: str = "words.toml") -> dict[str, frozenset[str]]:
    """Return the folded words under each key of a TOML file that lies beside a module."""
    document = tomllib.loads(Path(module_file).with_name(name).read_text(encoding="utf-8"))
    return {key: frozenset(fold(words).split()) for key, words in document.items()}
