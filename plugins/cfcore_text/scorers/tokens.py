"""Split an answer into words."""

import regex

#: Scripts that don't space their words count by character.
_WORD = regex.compile(
    r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\w--[_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+"
)


def words_of(text: str) -> list[str]:
    """Return the runs of letters and digits, case-folded."""
    return list(_WORD.findall(text.casefold()))
