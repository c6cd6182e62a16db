"""Read the word lists that a grammar keeps beside it."""

import tomllib
from pathlib import Path

from cfcore_text.concepts.table import fold


def read_word_classes(module_file: str) -> dict[str, frozenset[str]]:
    """Return the folded words under each key of the ``words.toml`` beside a module."""
    document = tomllib.loads(Path(module_file).with_name("words.toml").read_text(encoding="utf-8"))
    return {name: frozenset(fold(words).split()) for name, words in document.items()}
