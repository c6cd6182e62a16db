"""Find the fewest of a failure's edits that still fail."""

import itertools
import math
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import NamedTuple, TypeVar

from cfcore.toolkit import progress
from cfcore_text.checks.estimates import grouped
from cfcore_text.strings.edits import Edit, apply_edits

T = TypeVar("T")
Subset = tuple[int, ...]
#: A search yields subsets of the edits to try, and is sent whether each fails.
Search = Generator[list[Subset], Sequence[bool], T]

_SUBSETS_AT_ONCE = 32
_CHARACTERS_AT_ONCE = 2**24
_FAILURES_AT_ONCE = 256


class Failure(NamedTuple):
    """Edits that make the model fail on `source`. `fewest` is True if it is proved that no fewer do."""

    source: str
    edits: Sequence[Edit]
    fewest: bool = False

    @property
    def text(self) -> str:
        return apply_edits(self.source, self.edits)


def shrink(
    failures: Sequence[Failure], fail: Callable[[list[int], list[str]], Iterable[bool]], budget: int
) -> list[Failure]:
    """Shrink many failures in step, so that the model gets full batches.

    `fail` takes texts, with the index of the failure that each is part of, and says which fail.
    """
    shrunk = list(failures)
    longest = max((len(failure.source) + len(failure.text) for failure in failures), default=0)
    step = min(_FAILURES_AT_ONCE, 1 + _CHARACTERS_AT_ONCE // (_SUBSETS_AT_ONCE * (longest + 1)))
    with progress("shrinking failures", len(failures)) as advance:
        for start in range(0, len(failures), step):
            chunk = enumerate(failures[start : start + step], start)
            searches = {at: _search(len(failure.edits), budget) for at, failure in chunk}
            answers: dict[int, list[bool]] = {}
            while searches:
                owners, texts = [], []
                for at, search in list(searches.items()):
                    source, edits, _ = failures[at]
                    try:
                        subsets = search.send(answers.pop(at)) if at in answers else next(search)
                    except StopIteration as end:
                        kept, fewest = end.value
                        shrunk[at] = Failure(source, [edits[edit] for edit in kept], fewest)
                        del searches[at]
                        advance(1)
                    else:
                        owners += [at] * len(subsets)
                        texts += [apply_edits(source, (edits[edit] for edit in subset)) for subset in subsets]
                answers = grouped(zip(owners, fail(owners, texts) if texts else (), strict=True))
    return shrunk


def _search(count: int, budget: int) -> Search[tuple[Subset, bool]]:
    """Try all subsets by size, within the budget. No bisection is exact, as more edits may undo a failure."""
    everything, left = tuple(range(count)), budget
    for size in range(1, count):
        if (left := left - math.comb(count, size)) < 0:
            kept = yield from _delta_debugging(everything, size, budget)
            return kept, len(kept) == size
        if found := (yield from _first_failing(itertools.combinations(everything, size))):
            return found, True
    return everything, True


def _delta_debugging(kept: Subset, floor: int, budget: int) -> Search[Subset]:
    """Keep or drop ever smaller runs of edits (Zeller and Hildebrandt 2002). No subset under `floor` fails."""
    runs = 2
    while len(kept) > floor and budget > 0:
        cuts = list(itertools.pairwise(len(kept) * run // runs for run in range(runs + 1)))
        alone = (kept[start:end] for start, end in cuts if runs > 2)
        without = (kept[:start] + kept[end:] for start, end in cuts)
        large_enough = (subset for subset in itertools.chain(alone, without) if len(subset) >= floor)
        subsets = list(itertools.islice(large_enough, budget))
        budget -= len(subsets)
        if found := (yield from _first_failing(subsets)):
            runs = 2 if 2 * len(found) <= len(kept) else max(2, min(runs - 1, len(found)))
            kept = found
        elif runs == len(kept):
            break
        else:
            runs = min(2 * runs, len(kept))
    return kept


def _first_failing(subsets: Iterable[Subset]) -> Search[Subset | None]:
    remaining = iter(subsets)
    while batch := list(itertools.islice(remaining, _SUBSETS_AT_ONCE)):
        if found := next(itertools.compress(batch, (yield batch)), None):
            return found
    return None
