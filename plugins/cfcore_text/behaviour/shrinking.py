"""Find the fewest of a failure's edits that still fail."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from cfcore_text.checks.estimates import grouped
from cfcore_text.checks.lockstep import Search, run_in_step
from cfcore_text.strings.edits import Edit, apply_edits

Subset = tuple[int, ...]
#: Gives the text that has only a subset of the edits.
Text = Callable[[Subset], str]

_SUBSETS_AT_ONCE = 32
_CHARACTERS_AT_ONCE = 2**24
_FAILURES_AT_ONCE = 256


class Failure(NamedTuple):
    """Edits that make the model fail on `source`. `fewest` is True if it is proved that no fewer do."""

    source: str
    edits: Sequence[Edit]
    fewest: bool = False
    #: As in `Variant`.
    groups: Sequence[Hashable] = ()

    @property
    def text(self) -> str:
        return apply_edits(self.source, self.edits)


def shrink(
    failures: Sequence[Failure], fail: Callable[[list[int], list[str]], Iterable[bool]], budget: int
) -> list[Failure]:
    """Shrink many failures in step.

    `fail` takes texts, with the index of the failure that each is part of, and says which fail.
    """
    longest = max((len(failure.source) + len(failure.text) for failure in failures), default=0)
    at_once = min(_FAILURES_AT_ONCE, 1 + _CHARACTERS_AT_ONCE // (_SUBSETS_AT_ONCE * (longest + 1)))
    return run_in_step(lambda at: _shrunk(failures[at], budget), len(failures), fail, at_once, "shrinking failures")


def _shrunk(failure: Failure, budget: int) -> Search[bool, Failure]:
    source, edits, _, groups = failure
    members = list(grouped((group, at) for at, group in enumerate(groups or range(len(edits)))).values())

    def part(subset: Subset) -> list[Edit]:
        return [edits[at] for at in sorted(at for group in subset for at in members[group])]

    kept, fewest = yield from _search(len(members), budget, lambda subset: apply_edits(source, part(subset)))
    return Failure(source, part(kept), fewest)


def _search(count: int, budget: int, text: Text) -> Search[bool, tuple[Subset, bool]]:
    """Try all subsets by size, within the budget. No bisection is exact, as more edits may undo a failure."""
    everything, left = tuple(range(count)), budget
    for size in range(1, count):
        if (left := left - math.comb(count, size)) < 0:
            kept = yield from _delta_debugging(everything, size, budget, text)
            return kept, len(kept) == size
        if found := (yield from _first_failing(itertools.combinations(everything, size), text)):
            return found, True
    return everything, True


def _delta_debugging(kept: Subset, floor: int, budget: int, text: Text) -> Search[bool, Subset]:
    """Keep or drop ever smaller runs of edits (Zeller and Hildebrandt 2002). No subset under `floor` fails."""
    runs = 2
    while len(kept) > floor and budget > 0:
        cuts = list(itertools.pairwise(len(kept) * run // runs for run in range(runs + 1)))
        alone = (kept[start:end] for start, end in cuts if runs > 2)
        without = (kept[:start] + kept[end:] for start, end in cuts)
        large_enough = (subset for subset in itertools.chain(alone, without) if len(subset) >= floor)
        subsets = list(itertools.islice(large_enough, budget))
        budget -= len(subsets)
        if found := (yield from _first_failing(subsets, text)):
            runs = 2 if 2 * len(found) <= len(kept) else max(2, min(runs - 1, len(found)))
            kept = found
        elif runs == len(kept):
            break
        else:
            runs = min(2 * runs, len(kept))
    return kept


def _first_failing(subsets: Iterable[Subset], text: Text) -> Search[bool, Subset | None]:
    remaining = iter(subsets)
    while batch := list(itertools.islice(remaining, _SUBSETS_AT_ONCE)):
        if found := next(itertools.compress(batch, (yield list(map(text, batch)))), None):
            return found
    return None
