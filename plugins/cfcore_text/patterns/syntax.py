"""Parse a pattern into literal text and slots."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import get_args

from cfcore import InputError
from cfcore.toolkit import closest, suggest
from cfcore_text.strings.spelling import Case

ARTICLE = "a"
MODIFIERS = (*get_args(Case), ARTICLE)

_PIECE = re.compile(r"\{\{|\}\}|\{(?P<slot>(?:\\.|[^\\{}])*+)(?P<end>\}?)|(?P<stray>\})|[^{}]+", re.DOTALL)
_PREFIX = re.compile(r"\s*([A-Za-z_][A-Za-z0-9_-]*):")
_LATE_MODIFIER = re.compile(rf"\\.|\|\s*({'|'.join(MODIFIERS)}):", re.DOTALL)
_BOUND_ALTERNATIVES = re.compile(r"([^#]*\|[^#]*(?<![\s\\]))#([0-9]+)", re.DOTALL)
_SEPARATOR_OR_TEXT = re.compile(r"(\|)|\\([\\{}|:#])|(.)", re.DOTALL)
_CONTEXT = 30


class PatternError(InputError):
    """A pattern cannot be parsed or filled. The message quotes the pattern and points at the place.

    message: what is wrong.
    position: the index of the character at fault, from 0.
    """

    def __init__(self, message: str, position: int | None = None) -> None:
        super().__init__(message)
        self.position = position


def pattern_error(pattern: str, position: int, cause: str) -> PatternError:
    """Return an error that quotes the pattern, and points at the place."""

    def shown(text: str) -> str:
        return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)

    from rich.cells import cell_len

    before = "..." * (position > _CONTEXT) + shown(pattern[max(0, position - _CONTEXT) : position])
    after = shown(pattern[position : position + _CONTEXT]) + "..." * (len(pattern) > position + _CONTEXT)
    picture = f"  {before}{after}\n  {' ' * cell_len(before)}^"
    return PatternError(f"At position {position} of the pattern: {cause}\n{picture}", position)


@dataclass(frozen=True)
class Slot:
    """A pair of braces. It holds either `alternatives` or a `name`.

    Slots with one name and one `binding` show the same value. Alternatives with one binding move in step.
    """

    position: int
    #: In the order that they apply: the nearest first.
    modifiers: tuple[str, ...]
    alternatives: tuple[str, ...] = ()
    name: str = ""
    binding: str = ""

    @property
    def label(self) -> str:
        return ("|".join(self.alternatives) or self.name) + f"#{self.binding}" * bool(self.binding)


def parse(pattern: str) -> list[str | Slot]:
    """Return the literal texts and the slots, in order."""
    parts: list[str | Slot] = []
    pieces = list(_PIECE.finditer(pattern))
    # After alternatives, #1 binds only if there is something to bind to. Else it is text, as in {room|apt#4}.
    numbers = Counter(found[2] for piece in pieces if (found := _BOUND_ALTERNATIVES.fullmatch(piece["slot"] or "")))
    for piece in pieces:
        if piece["stray"]:
            raise pattern_error(pattern, piece.start(), "this } closes nothing. Write }} for a literal one.")
        if piece["slot"] is None:
            parts.append(piece[0][0] if piece[0] in ("{{", "}}") else piece[0])
        elif piece["end"]:
            parts.append(_slot(pattern, *piece.span("slot"), numbers))
        else:
            nested = " Slots don't nest." * pattern.startswith("{", piece.end())
            raise pattern_error(
                pattern, piece.start(), f"this {{ is never closed.{nested} Write {{{{ for a literal one."
            )
    return parts


def _slot(pattern: str, start: int, end: int, numbers: Counter[str]) -> Slot:
    modifiers: list[str] = []
    at = start
    while (prefix := _PREFIX.match(pattern, at, end)) and _is_modifier(pattern, prefix):
        if prefix[1] == ARTICLE and ARTICLE in modifiers:
            raise pattern_error(pattern, prefix.start(1), "the article is asked for twice.")
        modifiers.insert(0, prefix[1])
        at = prefix.end()
    for late in _LATE_MODIFIER.finditer(pattern, at, end):
        if late[1]:
            raise pattern_error(
                pattern, late.start(1), "a modifier goes first, for all alternatives. Write \\: for a colon."
            )
    linked = _BOUND_ALTERNATIVES.fullmatch(pattern, at, end)
    body, binding = linked.groups() if linked and numbers[linked[2]] > 1 else (pattern[at:end], "")
    if len(choices := _alternatives(body)) > 1:
        return Slot(start - 1, tuple(modifiers), alternatives=tuple(choices), binding=binding)
    name, bound, binding = (part.strip() for part in _alternatives(pattern[at:end])[0].partition("#"))
    if not name:
        raise pattern_error(pattern, start - 1, "this slot is empty. Give it a name, or alternatives such as {a|b}.")
    if bound and not re.fullmatch(r"\w+", binding):
        raise pattern_error(pattern, pattern.index("#", at), f"# needs a number or a word, as in {{{name}#1}}.")
    return Slot(start - 1, tuple(modifiers), name=name, binding=binding)


def _is_modifier(pattern: str, prefix: re.Match[str]) -> bool:
    """Say whether a word and a colon are a modifier, or text such as "Re: hello". Raise if it is a misspelt one."""
    word = prefix[1]
    if word in MODIFIERS:
        return True
    reads_as_text = pattern.startswith((" ", "/", "|", "}"), prefix.end()) or any(map(str.isdigit, word))
    if reads_as_text and closest(word, MODIFIERS, cutoff=0.8) is None:
        return False
    cause = f"there is no modifier {word!r}. {suggest(word, MODIFIERS)} Write \\: for a literal colon."
    raise pattern_error(pattern, prefix.start(1), cause)


def _alternatives(body: str) -> list[str]:
    choices: list[list[str]] = [[]]
    for separator, escaped, plain in _SEPARATOR_OR_TEXT.findall(body):
        if separator:
            choices.append([])
        else:
            choices[-1].append(escaped or plain)
    return list(map("".join, choices))
