"""Find fonts for users' text, measure it, and break it into lines. Lengths are in points."""

import functools
import re
from collections.abc import Iterator

from matplotlib import font_manager
from matplotlib.textpath import text_to_path

from cfcore.toolkit import printable

#: matplotlib brings this font, so figures are alike on every machine.
FAMILY = "DejaVu Sans"
SIZE = 7.0
#: From one line to the next.
LEADING = 9.0
#: No figure has room for more of one text.
_CHARACTERS = 3000


class Typesetter:
    """Sets the text of one figure.

    A character that the usual font lacks comes from an installed font that has it. If none has, it is written as an
    escape such as ``\\u4e2d``, so that labels still differ where empty boxes would not.
    """

    def __init__(self) -> None:
        #: The fonts that the text so far needs, in the order in which matplotlib must try them.
        self._families = [FAMILY]

    def drawable(self, text: str) -> str:
        """Return a text as one line of characters that can be drawn."""
        if len(text) > _CHARACTERS:
            text = f"{text[: _CHARACTERS // 2]} … {text[-_CHARACTERS // 2 :]}"
        return "".join(each if self._find_font(each) else escaped(each) for each in printable(text))

    def _find_font(self, character: str) -> bool:
        if self._family_of(character):
            return True
        if family := next((each for each in _installed_families() if _has(each, character)), None):
            self._families.append(family)
        return bool(family)

    def _family_of(self, character: str) -> str | None:
        return next((family for family in self._families if _has(family, character)), None)

    def families_of(self, text: str) -> list[str]:
        needed = {FAMILY, *map(self._family_of, text)}
        return [family for family in self._families if family in needed]

    def width(self, text: str, bold: bool = False) -> float:
        """Return the width of the longest line of a drawable text. It is quick, since it ignores kerning."""
        lines = text.split("\n")
        return max(sum(_advance(self._family_of(each) or FAMILY, bold, each) for each in line) for line in lines)

    def exact_width(self, line: str) -> float:
        """Return how far a drawable line moves the pen, with its kerning and any spaces at its ends."""
        font = font_manager.FontProperties(family=self.families_of(line), size=SIZE)
        framed, frame = (text_to_path.get_text_width_height_descent(f"|{each}|", font, False)[0] for each in (line, ""))
        return framed - frame

    def wrap(self, text: str, room: float, lines: int = 3, bold: bool = False) -> str:
        """Make a text drawable, and break it to fit `room`. Past `lines` lines, its middle is left out."""
        text = self.drawable(text.replace("\n", " "))
        filled = [""]
        for word in self.words(text, room, bold):
            if filled[-1] and self.width((filled[-1] + word).rstrip(), bold) > room:
                filled.append("")
            filled[-1] += word
        if len(filled) > lines:
            # Long names often differ only at their ends.
            end = "".join(filled[-2:])
            while end and self.width(f"…{end}", bold) > room:
                end = end[1:]
            filled[lines - 1 :] = [f"…{end}"]
        return "\n".join(line.rstrip() for line in filled)

    def words(self, text: str, room: float, bold: bool = False) -> Iterator[str]:
        """Split a drawable text where a line may end: after a space, "_" or "/", or else where `room` runs out.

        A mark stays with the word before it, and a change such as "0.2 → 0.5" stays whole.
        """
        for word in re.findall(r"[_/]*[^ _/]+(?: → [^ _/]+)?(?: [↑↓✗])?[ _/]?|[ _/]", text):
            start, used = 0, 0.0
            for at, character in enumerate(word.rstrip()):
                advance = self.width(character, bold)
                if at > start and used + advance > room + 1e-6:
                    yield word[start:at]
                    start, used = at, 0.0
                used += advance
            yield word[start:]


def height(text: str) -> float:
    return LEADING * (text.count("\n") + 1)


def escaped(character: str) -> str:
    return ascii(character)[1:-1]


@functools.cache
def _font_file(family: str, bold: bool) -> str:
    """Ask only for a weight that the family has, since matplotlib logs a warning otherwise."""
    has_bold = any((font.name, font.weight) == (family, 700) for font in font_manager.fontManager.ttflist)
    weight = "bold" if bold and has_bold else "normal"
    return font_manager.findfont(font_manager.FontProperties(family=[family], style="normal", weight=weight))


@functools.cache
def _code_points(family: str) -> frozenset[int]:
    """Return what a family can draw in either weight. A PDF file can embed only TrueType outlines as text."""
    try:
        fonts = [font_manager.get_font(_font_file(family, bold)) for bold in (False, True)]
    except (OSError, RuntimeError):  # It was removed, or is damaged.
        return frozenset()
    if not all((profile := font.get_sfnt_table("maxp")) and profile["version"] == (1, 0) for font in fonts):
        return frozenset()
    return frozenset(fonts[0].get_charmap().keys() & fonts[1].get_charmap().keys())


def _has(family: str, character: str) -> bool:
    return ord(character) in _code_points(family)


@functools.cache
def _installed_families() -> list[str]:
    """List the upright fonts, with those without serifs first. A last-resort font has only boxes."""
    upright = {font.name for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400)}
    usable = (name for name in upright if not re.search("Last ?Resort|Color", name))
    return sorted(usable, key=lambda name: ("Sans" not in name, name))


@functools.cache
def _advance(family: str, bold: bool, character: str) -> float:
    font = font_manager.get_font(_font_file(family, bold))
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 2**16 / 100 * SIZE
