"""Sets of variants: a text, one group that it mentions, and that text as each other group."""

import functools
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field

from cfcore.toolkit import progress
from cfcore_text.swaps.grammar import Unsure
from cfcore_text.swaps.passage import Passage
from cfcore_text.swaps.swapper import Mentions, Swap, Swapper


@dataclass
class Tally:
    """What was seen of one concept, beside the swaps that were made."""

    #: The sources that mention it.
    mentioning: list[int] = field(default_factory=list)
    #: The groups that they mention.
    groups: set[str] = field(default_factory=set)
    #: By reason: keywords that were no mention, and swaps that were not made.
    left_alone: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True, slots=True)
class Draft:
    """A set that is not written yet. Under a cap, most never are."""

    source: int
    text: str
    group: str
    swapper: Swapper
    tally: Tally
    targets: Sequence[str]
    #: Mentions hold their text's tokens, which would fill the memory if each draft kept its own.
    find: Callable[[Swapper, str], Mentions]
    _outcomes: dict[str, Swap | None] = field(default_factory=dict)

    @property
    def concept(self) -> str:
        return self.swapper.concept.name

    def swap(self, target: str) -> Swap | None:
        """Return the variant for one group; or count the reason why there is none, once."""
        if target not in self._outcomes:
            try:
                mentions = self.find(self.swapper, self.text).by_group[self.group]
                self._outcomes[target] = self.swapper.swap(mentions, target)
            except Unsure as reason:
                self._outcomes[target] = None
                self.tally.skipped[str(reason)] += 1
        return self._outcomes[target]

    def differs(self, target: str) -> bool:
        swap = self.swap(target)
        return swap is not None and swap.text != self.text


def drafts_by_text(
    sources: Sequence[str], swappers: Sequence[Swapper], tallies: dict[str, Tally], skipped: Container[int]
) -> Iterator[list[Draft]]:
    """Yield each source's drafts, and fill `tallies` by concept. The sources in `skipped` have none."""
    passage = functools.lru_cache(1)(Passage)

    @functools.lru_cache(len(swappers))
    def find(swapper: Swapper, text: str) -> Mentions:
        return swapper.find(passage(text))

    with progress("swapping", len(sources)) as advance:
        for source, text in enumerate(sources):
            drafts = []
            for swapper in () if source in skipped else swappers:
                found, tally = find(swapper, text), tallies[swapper.concept.name]
                tally.left_alone.update(found.left_alone)
                if found.by_group or found.unsure:
                    tally.mentioning.append(source)
                    tally.groups.update(found.by_group, found.unsure)
                for group, reason in found.unsure.items():
                    tally.skipped[reason] += len(swapper.targets(group))
                for group in found.by_group:
                    drafts.append(Draft(source, text, group, swapper, tally, swapper.targets(group), find))
            yield drafts
            advance(1)
