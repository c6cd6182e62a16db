"""The edits that a perturbation can make to one text, which a search may combine."""

import bisect
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from cfcore_text.perturbations.variant import Variant
from cfcore_text.perturbations.words import is_unspaced, words
from cfcore_text.strings.edits import Edit, apply_edits

#: What counts as one edit: an `Edit`, or several that belong together, such as those to each mention of a name.
Change = tuple[Edit, ...]
#: The number of a site, and of one of its changes.
Pick = tuple[int, int]
#: Picks of different sites, in order.
Subset = tuple[Pick, ...]

#: A span, and how many earlier changes of the same variant lie in it.
_Site = tuple[int, int, int]

#: Drawing stops after this many variants in a row that bring no new site, and either no new change or enough.
_PATIENCE = 20
#: They must also have so many changes for each known site, or variants of one edit would miss some sites.
_VISITS = 8


@dataclass(frozen=True)
class EditSpace:
    """A text's sites, each with the changes that are possible there. A subset has at most one change of each site.

    A site is a word of a script that spaces them, or else the place of an edit.
    If one variant edits a word twice, the word has two sites.
    """

    source: str
    sites: Sequence[Sequence[Change]]
    #: The length of each site's word.
    lengths: Sequence[int]

    @classmethod
    def sampled(cls, source: str, draw: Callable[[int], Sequence[Variant]], enough: int) -> Self:
        """Collect the edits of ``draw(0)``, ``draw(1)`` and so on, until there are `enough` or no new ones come."""
        spans = [(start, start + len(word)) for start, word in words(source) if not is_unspaced(word)]
        found: dict[_Site, dict[Change, None]] = {}
        size = idle_variants = idle_changes = 0
        for variants in map(draw, itertools.count()):
            idle_variants += len(variants) or 1
            for site, change in itertools.chain.from_iterable(_by_site(variant, spans) for variant in variants):
                idle_changes += 1
                if change not in (known := found.setdefault(site, {})):
                    if not known or size < enough:
                        idle_variants = idle_changes = 0
                    known[change], size = None, size + 1
            if idle_variants >= _PATIENCE and (idle_changes >= _VISITS * len(found) or not variants):
                break
        order = sorted(found)
        return cls(source, [list(found[site]) for site in order], [end - start for start, end, _ in order])

    def edits(self, subset: Iterable[Pick]) -> list[Edit]:
        return sorted((edit for site, at in subset for edit in self.sites[site][at]), key=lambda edit: edit[:2])

    def text(self, subset: Subset) -> str:
        return apply_edits(self.source, self.edits(subset))

    def fits(self, subset: Subset) -> bool:
        """Say whether no two of its edits overlap."""
        return all(first.end <= second.start for first, second in itertools.pairwise(self.edits(subset)))

    def fitting(self, picks: Iterable[Pick]) -> Subset:
        """Return a subset of the picks: all of them, or else those that touch no earlier one."""
        if self.fits(subset := tuple(sorted(picks))):
            return subset
        kept, taken = [], set[int]()
        for pick in subset:
            if taken.isdisjoint(own := [at for start, end, _ in self.edits([pick]) for at in range(start, end + 1)]):
                kept.append(pick)
                taken.update(own)
        return tuple(kept)


def _by_site(variant: Variant, spans: Sequence[tuple[int, int]]) -> Iterator[tuple[_Site, Change]]:
    earlier: Counter[tuple[int, int]] = Counter()
    for change in variant.changes:
        place = _place(change[0], spans)
        yield (*place, earlier[place]), change
        earlier[place] += 1


def _place(edit: Edit, spans: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """Return the span of the word that an edit lies in, or else its own."""
    if at := bisect.bisect(spans, edit.start, key=lambda span: span[0]):
        start, end = spans[at - 1]
        if edit.end <= end:
            return start, end
    return edit.start, edit.end
