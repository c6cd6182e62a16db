"""Compounds whose first part names a gender: "Frauenfußball", "Herrenmode", "Mädchenschule"."""

from collections.abc import Iterator
from dataclasses import dataclass

from cfcore_text.edits import Edit
from cfcore_text.swaps.languages.german import tokens
from cfcore_text.swaps.languages.german.declension import Gender
from cfcore_text.swaps.languages.german.tokens import WORDS
from cfcore_text.swaps.passage import Passage

_CHILDREN = ("jungen", "mädchen")
_TO_FEMALE = dict([*(pair.split("/") for pair in WORDS["first_parts"]), list(_CHILDREN)])
_OTHER = {"m": _TO_FEMALE, "f": {female: male for male, female in _TO_FEMALE.items()}}
_STARTS = {gender: tuple(parts) for gender, parts in _OTHER.items()}


@dataclass(frozen=True)
class FirstPart:
    edit: Edit

    def rewrite(self, gender: Gender, group: str) -> list[Edit]:
        return [self.edit]


def first_parts(passage: Passage, gender: Gender) -> Iterator[FirstPart]:
    """Yield the first parts that name `gender`, unless the text has both: "Damen- und Herrenmode"."""
    found = [at for at, word in enumerate(passage.words) if word.startswith(_STARTS[gender])]
    for at in found:
        part = next(part for part in _STARTS[gender] if passage[at].startswith(part))
        other, rest = _OTHER[gender][part], passage[at + 2] if passage[at] == part else passage[at][len(part) :]
        is_compound = passage.is_hyphen(at + 1) if passage[at] == part else len(rest) > 3
        fits = rest in WORDS["schools"] if part in _CHILDREN else rest not in WORDS["no_counterpart"]
        both = any(word.startswith(other) for word in passage.around(at, 4))
        written = passage.verbatim(at)[: len(part)]
        if is_compound and fits and not both and written.lower() == part and tokens.is_noun(passage, at):
            text = other.upper() if written.isupper() else other if written.islower() else other.capitalize()
            yield FirstPart(Edit(passage.spans[at][0], passage.spans[at][0] + len(part), text))
