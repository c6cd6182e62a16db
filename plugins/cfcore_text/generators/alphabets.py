"""The characters that random strings are made of."""

import functools
import unicodedata

import regex


def _assigned(*ranges: tuple[int, int]) -> tuple[str, ...]:
    """Leave out what Unicode 3.2 lacks, so that a seed gives the same strings on every version of Python."""
    characters = (chr(code) for first, last in ranges for code in range(first, last + 1))
    return tuple(character for character in characters if unicodedata.ucd_3_2_0.category(character) != "Cn")


@functools.cache
def hard_scripts() -> tuple[tuple[str, ...], ...]:
    """Return right-to-left letters, combining marks, invisible characters and CJK."""
    return (
        _assigned((0x05D0, 0x05EA), (0x0621, 0x064A)),
        _assigned((0x0300, 0x034E)),
        _assigned((0x00AD, 0x00AD), (0x200B, 0x200F), (0x2060, 0x2060), (0xFEFF, 0xFEFF)),
        _assigned((0x3041, 0x3096), (0x30A1, 0x30FA), (0x4E00, 0x9FA5), (0xAC00, 0xD7A3)),
    )


@functools.cache
def emojis() -> tuple[str, ...]:
    """Return faker's emojis, except those that would merge with a neighbour, such as a lone skin tone."""
    from faker.providers.emoji import Provider

    apart = (each for each in Provider.emojis if regex.findall(r"\X", f"a{each}{each}") == ["a", each, each])
    return tuple(sorted(set(apart)))


# The letters that all these languages have. Each adds its own below.
_SHARED = "абвгдежзклмнопрстуфхцчш"
_RUSSIAN = "ёийщъыьэюя"
CYRILLIC = {
    "be": _SHARED + "ёійўыьэюя",
    "bg": _SHARED + "ийщъьюя",
    "kk": _SHARED + _RUSSIAN + "әғқңөұүһі",
    "ky": _SHARED + _RUSSIAN + "ңөү",
    "mk": _SHARED + "ѓѕијљњќџ",
    "mn": _SHARED + _RUSSIAN + "өү",
    "ru": _SHARED + _RUSSIAN,
    "sr": _SHARED + "ђијљњћџ",
    "uk": _SHARED + "ґєиіїйщьюя",
}
