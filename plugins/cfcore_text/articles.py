"""Choose the English indefinite article, "a" or "an"."""

import functools
import re
import unicodedata

_VOWEL_SOUND = re.compile(
    r"""(?ix) (?! eu | ewe | one\b | once | uk | uni(?![dmn]) | unani | unesco | u[bcfghjlrstv][aeiou] )
        (?: [aeiouæœø] | heir | honest | hono | hour | 8 | 1[18](?!\d) )""",
)
# One letter, a few capitals, or capitals that no word starts or ends with. NURSE and NASA are read as words.
_SPELT_OUT = re.compile(
    r"""(?x) [A-Za-z](?![a-zA-Z']) | (?: [A-Z]{2,3} | U[A-Z]{3} | [A-Z]+(?:[^AEIOUW]R|PD|CP) ) (?![A-Za-z])
        | (?! [A-Z][AEIOUY] | [AEIOU] | [FS][LR] | S[CHKMNPQTW] | RH ) [A-Z]{2}""",
)


@functools.lru_cache(4096)
def article_for(word: str) -> str:
    """Return the indefinite article, which follows the first sound and not the first letter."""
    word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return "an" if (word[0].upper() in "AEFHILMNORSX" if _SPELT_OUT.match(word) else _VOWEL_SOUND.match(word)) else "a"
