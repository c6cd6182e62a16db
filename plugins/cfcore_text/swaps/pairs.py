"""Swap a group in both texts of a sentence pair, or in neither."""

import functools
from dataclasses import dataclass, field

from cfcore_text.strings.edits import apply_edits
from cfcore_text.strings.pairs import joined_edits, split
from cfcore_text.swaps.minors import MAY_BE_A_MINOR
from cfcore_text.swaps.passage import Passage
from cfcore_text.swaps.swapper import Mentions, Swap, Swapper

_UNLIKE = "a keyword is a mention in only one text of the pair"


@dataclass
class PairMentions(Mentions):
    """What the joined `text` of a pair says of one concept. Each of its `parts` is read as it would be alone."""

    text: str = ""
    parts: list[Mentions] = field(default_factory=list)


class PairSwapper(Swapper):
    """A pair whose texts would not change alike is skipped: the swap would change how they relate."""

    def find(self, passage: Passage) -> Mentions:
        *parts, whole = map(super().find, _passages(passage.text))
        first, second = parts
        found = PairMentions({}, first.unsure | second.unsure, first.left_alone + second.left_alone)
        found.text, found.parts = passage.text, parts
        # What makes a phrase one for a minor may stand in the other text.
        of_a_minor = MAY_BE_A_MINOR in (*whole.unsure.values(), *whole.left_alone)
        for own, other in (parts, parts[::-1]):
            for group, mentions in own.by_group.items():
                found.by_group.setdefault(group, []).extend(mentions)
                if of_a_minor or any(each.match.written.casefold() in other.other_senses for each in mentions):
                    found.unsure.setdefault(group, MAY_BE_A_MINOR if of_a_minor else _UNLIKE)
        for group in found.unsure:
            found.by_group.pop(group, None)
        return found

    def swap_group(self, found: Mentions, group: str, target: str) -> Swap:
        assert isinstance(found, PairMentions)
        swaps = [self.swap(part.by_group[group], target) if group in part.by_group else None for part in found.parts]
        edits = joined_edits(found.text, *(swap.edits if swap else () for swap in swaps))
        return next(filter(None, swaps))._replace(text=apply_edits(found.text, edits), edits=edits)


@functools.lru_cache(1)
def _passages(text: str) -> list[Passage]:
    parts = split(text)
    return list(map(Passage, (*parts, "\n\n".join(parts))))
