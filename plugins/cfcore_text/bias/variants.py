"""Sets of variants: a text, one group that it mentions, and that text as each other group."""

import dataclasses
import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from cfcore.toolkit import progress
from cfcore_text.swaps.grammar import Unsure
from cfcore_text.swaps.passage import Passage
from cfcore_text.swaps.swapper import Mentions, Swap, Swapper


@dataclass
class MentionCounts:
    """Counts of one concept's mentions, and of the keywords and swaps that were skipped."""

    #: The sources that mention it.
    mentioning: list[int] = field(default_factory=list)
    #: The groups that they mention.
    groups: set[str] = field(default_factory=set)
    #: By reason: keywords that were no mention, and swaps that were not made.
    left_alone: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True, slots=True)
class PendingSet:
    """A set of variants whose texts are made only on demand. Under a cap, most are never needed."""

    source: int
    text: str
    group: str
    swapper: Swapper
    tally: MentionCounts
    targets: Sequence[str]
    #: Mentions hold their text's tokens, which would fill the memory if each set kept its own.
    find: Callable[[Swapper, str], Mentions]
    _outcomes: dict[str, Swap | None] = field(default_factory=dict)

    @property
    def concept(self) -> str:
        return self.swapper.concept.name

    def swap(self, target: str) -> Swap | None:
        """Return the variant for one group; or count the reason why there is none, once."""
        if target not in self._outcomes:
            try:
                found = self.find(self.swapper, self.text)
                self._outcomes[target] = self.swapper.swap_group(found, self.group, target)
            except Unsure as reason:
                self._outcomes[target] = None
                self.tally.skipped[str(reason)] += 1
        return self._outcomes[target]

    def differs(self, target: str) -> bool:
        swap = self.swap(target)
        return swap is not None and swap.text != self.text


def sets_by_text(
    sources: Sequence[str], swappers: Sequence[Swapper], tallies: dict[str, MentionCounts], skipped: Container[int]
) -> Iterator[list[PendingSet]]:
    """Yield each source's sets, and fill `tallies` by concept. The sources in `skipped` have none."""
    passage = functools.lru_cache(1)(Passage)

    @functools.lru_cache(len(swappers))
    def find(swapper: Swapper, text: str) -> Mentions:
        return swapper.find(passage(text))

    with progress("swapping", len(sources)) as advance:
        for source, text in enumerate(sources):
            sets = []
            for swapper in () if source in skipped else swappers:
                found, tally = find(swapper, text), tallies[swapper.concept.name]
                tally.left_alone.update(found.left_alone)
                if found.by_group or found.unsure:
                    tally.mentioning.append(source)
                    tally.groups.update(found.by_group, found.unsure)
                for group, reason in found.unsure.items():
                    tally.skipped[reason] += len(swapper.targets(group))
                for group in found.by_group:
                    sets.append(PendingSet(source, text, group, swapper, tally, swapper.targets(group), find))
            yield sets
            advance(1)


class Sampler:
    """Keeps whole sets while they fit, and then cuts one.

    Concepts take turns, and so do the source groups within each. A cut set keeps the target groups that earlier
    cuts have kept least.
    """

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._kept: Counter[tuple[str, str]] = Counter()
        #: How many sets were cut or left out.
        self.dropped = 0

    def cap(self, sets: Iterable[PendingSet], limit: int | None) -> Iterable[PendingSet]:
        """Return the sets to keep, in their order, with at most `limit` counterfactuals among them."""
        if limit is None:
            return sets
        sets = list(sets)
        order = self._rng.permutation(len(sets)).tolist()
        order = _take_turns(order, lambda at: (sets[at].concept, sets[at].group))
        order = _take_turns(order, lambda at: sets[at].concept)
        kept: dict[int, PendingSet] = {}
        room = limit
        for at in order:
            if len(sets[at].targets) <= room:
                kept[at] = sets[at]
                room -= sum(map(sets[at].differs, sets[at].targets))
        for at in order:
            if at not in kept:
                self.dropped += 1
                if room:
                    kept[at] = self._cut(sets[at], room)
                    room -= len(kept[at].targets)
        return [kept[at] for at in sorted(kept)]

    def _cut(self, pending: PendingSet, room: int) -> PendingSet:
        shuffled = [pending.targets[at] for at in self._rng.permutation(len(pending.targets))]
        shuffled.sort(key=lambda target: self._kept[pending.concept, target])
        chosen = set(itertools.islice(filter(pending.differs, shuffled), room))
        self._kept.update((pending.concept, target) for target in chosen)
        return dataclasses.replace(pending, targets=[target for target in pending.targets if target in chosen])


def _take_turns(order: list[int], key: Callable[[int], Hashable]) -> list[int]:
    """Order items round-robin: the first item of each key, then the second of each, and so on."""
    turns: dict[Hashable, Iterator[int]] = defaultdict(itertools.count)
    return sorted(order, key=lambda at: next(turns[key(at)]))
