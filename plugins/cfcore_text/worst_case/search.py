"""Search one text's edits for the fewest that change its label, within a budget of queries.

The search has three parts. It ranks the sites by trying one edit at each. It then adds edits to the subsets that came
closest to a flip, choosing by an upper confidence bound on what each site gains. Where that finds no slope, it edits
many sites at once and bisects. Every flip is pruned and confirmed before it counts.
"""

import heapq
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cfcore_text.checks.lockstep import Search
from cfcore_text.worst_case.edit_space import EditSpace, Pick, Subset

#: The fewest queries of one step. Small steps waste fewer queries, and large ones need fewer calls of the model.
_STEP = 3
#: How many of the closest subsets are extended at a time.
_PARENTS = 4
#: The share of the budget that may go to finding a smaller flip than the first.
_FOR_FEWER = 0.05
#: How often a random half of the sites is edited, if editing all of them flips nothing.
_HALVES = 3


class Answer(NamedTuple):
    """What the model says of a text."""

    label: object
    #: Whether that is another label than the source's.
    flipped: bool
    #: How far the source's label is ahead of any other. It is 0 if the model gives labels only.
    lead: float


class Outcome(NamedTuple):
    """The smallest flip that was found, or else the empty subset; the answer to it; and how many texts were tried."""

    subset: Subset
    answer: Answer
    queries: int


class EditSearch:
    """One search. `start` is the answer to the source, and `budget` the most texts to ask about."""

    def __init__(self, space: EditSpace, start: Answer, max_edits: int, budget: int, rng: np.random.Generator) -> None:
        self._space, self._budget, self._rng = space, budget, rng
        #: The most edits of a flip that would be better than the best so far.
        self._limit = max_edits
        self._best: Subset = ()
        self._seen: dict[Subset, Answer] = {(): start}
        self._queries = 0
        #: For each site, how much each trial of it took off the lead; and the most that each of its changes did.
        self._gains: list[list[float]] = [[] for _ in space.sites]
        self._best_gains: list[dict[int, float]] = [{} for _ in space.sites]
        self._tries: Counter[tuple[Subset, int]] = Counter()

    def run(self, *, graded: bool) -> Search[Answer, Outcome]:
        sites = sorted(range(len(self._space.sites)), key=lambda site: -self._space.lengths[site])
        if not graded:
            yield from self._bisect(sites)
        if len(sites) > self._budget // 2 and graded:
            yield from self._screen(self._budget // 2)
        else:
            singles = (((site, 0),) for site in sites)
            while self._limit and (yield from self._try(singles)):
                pass
        if graded:
            yield from self._climb(until=self._queries + _STEP, size=1)
            has_slope = any(map(any, self._gains))
            yield from self._climb(until=self._budget // 2 if has_slope else 0)
            yield from self._bisect(sites)
        yield from self._climb(until=self._budget)
        return Outcome(self._best, self._seen[self._best], self._queries)

    def _screen(self, until: int) -> Search[Answer, None]:
        """Rank more sites than can be tried singly: edit a stretch of them at once, and halve those that do most."""
        stretches = [(0.0, 0, len(self._space.sites))]
        while stretches and self._limit and self._queries < until:
            _, start, end = heapq.heappop(stretches)
            halves = [(start, (start + end) // 2), ((start + end) // 2, end)]
            subsets = [self._space.fitting((site, 0) for site in range(*half)) for half in halves]
            yield from self._try(subsets)
            for (start, end), subset in zip(halves, subsets, strict=True):
                if end - start > 1 and subset in self._seen:
                    heapq.heappush(stretches, (self._seen[subset].lead, start, end))

    def _climb(self, until: int, size: float = math.inf) -> Search[Answer, None]:
        """Try subsets of up to `size` edits, each a closest one with one edit more, until so many queries are spent."""
        while self._limit and self._queries < until:
            if not (yield from self._try(self._extensions(min(size, self._limit)))):
                return
            # Without one of its edits, the closest subset is a parent in which that edit can be replaced.
            closest = min((each for each in self._seen if len(each) <= self._limit), key=self._lead)
            yield from self._try(_one_smaller(closest))

    def _extensions(self, size: float) -> Iterator[Subset]:
        """Yield tried subsets with one more edit, those with the lowest hoped-for lead first."""
        hopes, parents = self._hopes(), [each for each in self._seen if len(each) < size]
        parents.sort(key=lambda parent: (self._lead(parent), -len(parent)))
        for start in range(0, len(parents), _PARENTS):
            ranked = sorted(
                (self._lead(parent) - gain, parent, pick)
                for parent in parents[start : start + _PARENTS]
                for pick, gain in self._picks(parent, hopes)
            )
            yield from (tuple(sorted((*parent, pick))) for _, parent, pick in ranked)

    def _picks(self, parent: Subset, hopes: Sequence[float]) -> Iterator[tuple[Pick, float]]:
        """Yield what may be added, with its gain: the known changes, and new ones, for which hope fades with tries."""
        taken = {site for site, _ in parent}
        for site, known in enumerate(self._best_gains):
            if site not in taken:
                yield from (((site, at), gain) for at, gain in known.items())
                new = itertools.islice((at for at in range(len(self._space.sites[site])) if at not in known), _STEP)
                yield from (((site, at), hopes[site] / n) for n, at in enumerate(new, 1 + self._tries[parent, site]))

    def _hopes(self) -> list[float]:
        """Return what a new change may gain at each site: its mean gain plus its spread, shrunk to those of all."""
        squares = [sum(gain**2 for gain in gains) for gains in self._gains]
        prior = sum(squares) / (sum(map(len, self._gains)) or 1) or 1
        return [
            sum(gains) / (len(gains) + 1) + math.sqrt((prior + square) / (len(gains) + 1))
            for gains, square in zip(self._gains, squares, strict=True)
        ]

    def _bisect(self, sites: Sequence[int]) -> Search[Answer, None]:
        """Edit all sites, or a random half. If that flips the label, find the edits that it needs by binary search."""
        for attempt in range(1 + _HALVES if self._limit > 1 else 0):
            edited = [(site, attempt % len(self._space.sites[site])) for site in sites]
            rest = [pick for pick in edited if not attempt or self._rng.random() < 0.5]
            needed: list[Pick] = []
            if self._best or not (yield from self._flips(rest)):
                continue
            while rest and not self._best and len(needed) < self._limit:
                low, high = 0, len(rest)
                while high - low > 1 and not self._best:
                    middle = (low + high) // 2
                    low, high = (low, middle) if (yield from self._flips(needed + rest[:middle])) else (middle, high)
                needed, rest = [*needed, rest[high - 1]], rest[: high - 1]
                yield from self._flips(needed)

    def _flips(self, picks: Iterable[Pick]) -> Search[Answer, bool]:
        yield from self._try([subset := self._space.fitting(picks)])
        return subset in self._seen and self._seen[subset].flipped

    def _try(self, subsets: Iterable[Subset]) -> Search[Answer, bool]:
        """Ask about the next step's worth of new subsets, and accept the smallest flip. Return False if none is left.

        A subset is passed over if the budget could not pay for accepting it.
        """
        batch: list[Subset] = []
        left, reserve = self._budget - self._queries, 0
        for subset in subsets if left > 1 else ():
            if subset not in self._seen and subset not in batch and self._space.fits(subset):
                if len(batch) + (needed := max(reserve, self._cost_of_accepting(subset))) < left:
                    batch, reserve = [*batch, subset], needed
                if len(batch) >= min(max(_STEP, self._queries // 8), left - reserve):
                    break
        yield from self._ask(batch)
        if flips := [subset for subset in batch if self._seen[subset].flipped and len(subset) <= self._limit]:
            yield from self._accept(min(flips, key=lambda subset: (len(subset), self._lead(subset))))
        return bool(batch)

    def _cost_of_accepting(self, subset: Subset) -> int:
        if len(subset) > self._limit:
            return 0
        most = len(subset) * (len(subset) + 1) // 2
        parts = (part for size in range(1, len(subset)) for part in itertools.combinations(subset, size))
        return 1 + sum(1 for _ in itertools.islice((part for part in parts if part not in self._seen), most - 1))

    def _accept(self, subset: Subset) -> Search[Answer, None]:
        """Undo edits while the label stays flipped, and then ask again about what is left."""
        while True:
            yield from self._ask([part for part in _one_smaller(subset) if part not in self._seen])
            if not (flips := [part for part in _one_smaller(subset) if self._seen[part].flipped]):
                break
            subset = min(flips, key=self._lead)
        yield from self._ask([subset])
        if self._seen[subset].flipped:
            if not self._best:
                self._budget = min(self._budget, self._queries + int(_FOR_FEWER * self._budget))
            self._best, self._limit = subset, len(subset) - 1

    def _ask(self, subsets: Sequence[Subset]) -> Search[Answer, None]:
        if not subsets:
            return
        self._queries += len(subsets)
        self._seen.update(zip(subsets, (yield list(map(self._space.text, subsets))), strict=True))
        for subset in (subset for subset in subsets if len(subset) <= self._limit):
            for (site, at), parent in zip(reversed(subset), _one_smaller(subset), strict=True):
                if parent in self._seen:
                    gain = self._lead(parent) - self._lead(subset)
                    self._gains[site].append(gain)
                    self._best_gains[site][at] = max(gain, self._best_gains[site].get(at, gain))
                    self._tries[parent, site] += 1

    def _lead(self, subset: Subset) -> float:
        return self._seen[subset].lead


def _one_smaller(subset: Subset) -> list[Subset]:
    """Return the subset without each of its picks, from the last to the first."""
    return list(itertools.combinations(subset, len(subset) - 1)) if subset else []
