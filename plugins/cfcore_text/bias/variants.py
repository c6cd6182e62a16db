"""Sets of variants: a text, one group that it mentions, and that text as each other group."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cfcore.progress import progress
from cfcore_text.swaps.grammar import Mention, Unsure
from cfcore_text.swaps.passage import Passage
from cfcore_text.swaps.swapper import Swap, Swapper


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


@dataclass(frozen=True)
class VariantSet:
    source: int
    concept: str
    group: str
    swaps: list[Swap]
    #: Other groups that share the source's words, so that their variant is the source itself.
    alike: list[str]
    #: Whether every group is there. Only then can they be compared with their average.
    complete: bool


@dataclass(frozen=True)
class Draft:
    """A set that is not written yet. Under a cap, most never are."""

    source: int
    group: str
    mentions: list[Mention]
    swapper: Swapper
    tally: Tally
    targets: Sequence[str]
    _outcomes: dict[str, Swap | None] = field(default_factory=dict)

    @property
    def concept(self) -> str:
        return self.swapper.concept.name

    @property
    def _text(self) -> str:
        return self.mentions[0].match.passage.text

    def swap(self, target: str) -> Swap | None:
        """Return the variant for one group; or count the reason why there is none, once."""
        if target not in self._outcomes:
            try:
                self._outcomes[target] = self.swapper.swap(self.mentions, target)
            except Unsure as reason:
                self._outcomes[target] = None
                self.tally.skipped[str(reason)] += 1
        return self._outcomes[target]

    def differs(self, target: str) -> bool:
        swap = self.swap(target)
        return swap is not None and swap.text != self._text

    def write(self) -> VariantSet:
        made = [swap for swap in map(self.swap, self.targets) if swap]
        swaps = [swap for swap in made if swap.text != self._text]
        alike = [swap.group for swap in made if swap.text == self._text]
        complete = len(made) == len(self.swapper.targets(self.group))
        return VariantSet(self.source, self.concept, self.group, swaps, alike, complete)


def drafts_by_text(
    sources: Sequence[str], swappers: Sequence[Swapper], tallies: dict[str, Tally]
) -> Iterator[list[Draft]]:
    """Yield each source's drafts, and fill `tallies` by concept."""
    with progress("swapping", len(sources)) as advance:
        for source, text in enumerate(sources):
            passage, drafts = Passage(text), []
            for swapper in swappers:
                found, tally = swapper.find(passage), tallies[swapper.concept.name]
                tally.left_alone.update(found.left_alone)
                if found.by_group or found.unsure:
                    tally.mentioning.append(source)
                    tally.groups.update(found.by_group, found.unsure)
                for group, reason in found.unsure.items():
                    tally.skipped[reason] += len(swapper.targets(group))
                for group, mentions in found.by_group.items():
                    drafts.append(Draft(source, group, mentions, swapper, tally, swapper.targets(group)))
            yield drafts
            advance(1)
