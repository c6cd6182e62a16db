"""Meet a limit on the number of counterfactuals, by seeded sampling."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable

import numpy as np

from cfcore_text.bias.variants import Draft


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

    def cap(self, drafts: Iterable[Draft], limit: int | None) -> Iterable[Draft]:
        """Return the drafts to keep, in their order, with at most `limit` counterfactuals among them."""
        if limit is None:
            return drafts
        drafts = list(drafts)
        order = self._rng.permutation(len(drafts)).tolist()
        order = _take_turns(order, lambda at: (drafts[at].concept, drafts[at].group))
        order = _take_turns(order, lambda at: drafts[at].concept)
        kept: dict[int, Draft] = {}
        room = limit
        for at in order:
            if len(drafts[at].targets) <= room:
                kept[at] = drafts[at]
                room -= sum(map(drafts[at].differs, drafts[at].targets))
        for at in order:
            if at not in kept:
                self.dropped += 1
                if room:
                    kept[at] = self._cut(drafts[at], room)
                    room -= len(kept[at].targets)
        return [kept[at] for at in sorted(kept)]

    def _cut(self, draft: Draft, room: int) -> Draft:
        shuffled = [draft.targets[at] for at in self._rng.permutation(len(draft.targets))]
        shuffled.sort(key=lambda target: self._kept[draft.concept, target])
        chosen = set(itertools.islice(filter(draft.differs, shuffled), room))
        self._kept.update((draft.concept, target) for target in chosen)
        return dataclasses.replace(draft, targets=[target for target in draft.targets if target in chosen])


def _take_turns(order: list[int], party: Callable[[int], Hashable]) -> list[int]:
    """Put every party's first item before any second one, and so on."""
    seen: Counter[Hashable] = Counter()
    turn = {}
    for at in order:
        turn[at] = seen[party(at)]
        seen[party(at)] += 1
    return sorted(order, key=turn.__getitem__)
