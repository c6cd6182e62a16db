"""Keyboard layouts, and the neighbours of each key."""

import functools
from typing import Literal, TypeAlias

Keyboard: TypeAlias = Literal["qwerty", "qwertz", "azerty", "russian"]

# Rows from the top. Each starts half a key to the right of the one above; a space is a key that types nothing.
_ROWS: dict[Keyboard, list[tuple[str, ...]]] = {
    "qwerty": [("1234567890-=", "qwertyuiop[]", "asdfghjkl;'", "zxcvbnm,./")],
    "qwertz": [("1234567890ß", "qwertzuiopü+", "asdfghjklöä#", "yxcvbnm,.-")],
    "azerty": [("&é\"'(-è_çà)=", "azertyuiop $", "qsdfghjklmù*", "wxcvbn,;:!"), ("1234567890",)],  # Digits need Shift.
    "russian": [("1234567890-=", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю.")],
}
_AROUND = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


@functools.cache
def neighbours(keyboard: Keyboard) -> dict[str, str]:
    """Map each key's lower-case character to those of the keys that touch it."""
    found: dict[str, str] = {}
    for rows in _ROWS[keyboard]:
        keys = {(y, x): key for y, row in enumerate(rows) for x, key in enumerate(row) if key != " "}
        found |= {key: "".join(keys.get((y + dy, x + dx), "") for dy, dx in _AROUND) for (y, x), key in keys.items()}
    return found
