"""English "a" or "an"."""

import re

_VOWEL_SOUND = re.compile(
    r"""(?ix) (?! eu | ewe | one\b | once | uk | uni(?![dmn]) | u[bcfghjlrstv][aeiou] )
        (?: [aeiouà-åè-ïò-öù-ü] | heir | honest | hono | hour | 8 | 1[18]\b )""",
)


def article_for(word: str) -> str:
    """Return the indefinite article, which follows the first sound and not the first letter."""
    spelt_out = re.match(r"[A-Z]{2}|[A-Z]\.", word)
    return "an" if (word[0] in "AEFHILMNORSX" if spelt_out else _VOWEL_SOUND.match(word)) else "a"
