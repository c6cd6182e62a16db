"""Choose the words that a result reports, and give its scores, findings, summary and notes."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from cfcore import Finding, Score
from cfcore.toolkit import counted, some_of
from cfcore_text.attribution.evidence import EFFECT, Evidence, Keyword
from cfcore_text.attribution.inference import MIN_TEXTS
from cfcore_text.attribution.listing import Listing
from cfcore_text.attribution.occlusion import UNSPACED
from cfcore_text.bias.findings import with_p_value
from cfcore_text.bias.inference import LEVEL
from cfcore_text.checks.views import clipped, marked

SCORES = ("n_findings", "n_listed_findings", "max_effect", "coverage", "model_rows", EFFECT)
#: The most scores of words, and the most cases. Findings and the words that a user names are never left out.
MAX_SCORED, MAX_CASES = 2000, 10_000
#: How many words a summary shows: of the scored ones, and of those that are too rare for a test.
_HEADLINES, _UNTESTED = 10, 20

_NO_TEST = f"no word is in enough texts for a test, which takes at least {MIN_TEXTS}"


class Attribution:
    """The words of a result, each list with the largest effect first.

    `evidence` has an item for each label of a multi-label model, or else one. The `wanted` words are always scored.
    """

    def __init__(self, evidence: Sequence[Evidence], listing: Listing, wanted: Sequence[str]) -> None:
        self.evidence, self._listing = evidence, listing
        self.occlusions, self.scale = evidence[0].occlusions, evidence[0].scale
        # These have the axes (class, word).
        self._tested, large, found = (
            np.array([getattr(each, name) for each in evidence]) for name in ("tested", "large", "found")
        )
        is_wanted = np.isin(np.array(self.occlusions.vocabulary, dtype=object), wanted)
        # The findings, the wanted words, and the largest others that there is room for.
        scored = found | is_wanted
        scored.flat[self._ranked(self._tested & ~scored)[: max(0, MAX_SCORED - scored.sum())]] = True
        self._wanted, self._left_out = set(wanted), int(np.sum(self._tested & ~scored))
        self.scored = self._keywords(self._ranked(scored))
        self.found = [keyword for keyword in self.scored if keyword.found]
        #: Of the words that are too rare for a test, those with the largest effects.
        self.untested = self._keywords(self._ranked(large & ~self._tested)[:_UNTESTED])
        #: The words that have cases.
        self.with_cases = self._with_room_for_cases()
        self._concepts = listing.concepts_of(keyword.word for keyword in (*self.scored, *self.untested))

    def _ranked(self, chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
        """Return flat places by the size of the effect. Of equal effects, the one that more texts show comes first."""
        places = np.flatnonzero(chosen)
        sizes = np.abs(np.ravel([each.means for each in self.evidence])[places] / self.scale.unit).round(12)
        return places[np.lexsort((-np.ravel([each.counts for each in self.evidence])[places], -sizes))]

    def _keywords(self, places: NDArray[np.intp]) -> list[Keyword]:
        pairs = (divmod(place, len(self.occlusions.vocabulary)) for place in places.tolist())
        return [Keyword(self.evidence[label], word) for label, word in pairs]

    def _with_room_for_cases(self) -> list[Keyword]:
        needed = {*self.untested, *(each for each in self.scored if each.found or each.word in self._wanted)}
        others = [keyword for keyword in self.scored if keyword not in needed]
        room = MAX_CASES - sum(len(keyword.removals) for keyword in needed)
        left_out = set(itertools.compress(others, np.cumsum([len(keyword.removals) for keyword in others]) > room))
        return [keyword for keyword in dict.fromkeys([*self.scored, *self.untested]) if keyword not in left_out]

    def concept_of(self, keyword: Keyword) -> str | None:
        return ", ".join(self._concepts.get(keyword.word, ())) or None

    def leading(self, count: int) -> list[Keyword]:
        """Return the largest findings and, if those are too few, the largest other effects."""
        return sorted(self.scored, key=lambda keyword: not keyword.found)[:count]

    @functools.cached_property
    def _doubt(self) -> str | None:
        return self._listing.doubt() if self.found else None

    @functools.cached_property
    def _listed(self) -> list[Keyword]:
        return list(filter(self.concept_of, self.found))

    def scores(self, model_rows: int) -> Iterator[Score]:
        covered, texts = np.asarray(self._tested.any(axis=0))[self.occlusions.words], len(self.occlusions.used)
        n = len(np.unique(self.occlusions.sources[covered]))
        overall = functools.partial(Score, n=n, better="lower", reason=None if n else _NO_TEST)
        yield overall("n_findings", len(self.found))
        if self._doubt and not self._listed:
            yield overall("n_listed_findings", math.nan, reason=self._doubt.removesuffix("."))
        else:
            yield overall("n_listed_findings", len(self._listed))
        yield overall("max_effect", abs(self.found[0].score.value) if self.found else 0, scale=self.scale.kind)
        yield Score("coverage", covered.mean(), texts, better="higher")
        yield Score("model_rows", model_rows, texts, detail=True)
        shown = set(self.leading(_HEADLINES))
        for keyword in self.scored:
            is_detail = keyword not in shown and keyword.word not in self._wanted
            yield dataclasses.replace(keyword.score, detail=is_detail)
        for word in sorted(self._wanted.difference(self.occlusions.vocabulary)):
            for each in self.evidence:
                reason = "no text of two or more words has it"
                yield Score(EFFECT, math.nan, 0, group={"keyword": word, **each.group}, reason=reason)

    def findings(self) -> Iterator[Finding]:
        for keyword in self.found:
            score, evidence, removal = keyword.score, keyword.evidence, keyword.clearest
            form, concept = evidence.scale.form, self.concept_of(keyword)
            assert score.p_value is not None
            listed = f" It is listed under {concept}." if concept else "" if self._doubt else " No concept lists it."
            change = with_p_value(score, score.p_value, f"+{form}")
            message = f'"{clipped(keyword.word)}" changes {evidence.scale.name} by {change}.{listed}'
            title = f"{clipped(keyword.name)}{f' ({concept})' * bool(concept)} {score.value:+{form}}"
            text = marked(self.occlusions.source(removal), self.occlusions.edits(removal))
            example = f"{evidence.before[removal]:{form}} with it, {evidence.after[removal]:{form}} without: {text}"
            yield Finding(EFFECT, score.group, title, message, [example])

    def summary(self) -> Iterator[str]:
        form, tested = self.scale.form, int(self._tested.any(axis=0).sum())
        words = f"{tested:,} of {counted(len(self.occlusions.vocabulary), 'word')}"
        words += f", for each of {counted(len(self.evidence), 'label')}" * bool(self.evidence[0].group)
        if not tested:
            yield f"Nothing was tested: {_NO_TEST}."
        else:
            found = f"{counted(len(self.found), 'finding')}, largest first" if self.found else "No finding"
            rest = "; the others are in too few texts" * (tested < len(self.occlusions.vocabulary))
            yield f"{found}. Tested {words}{rest}."
            yield (
                f"A word's effect is {self.scale.symbol} with it less {self.scale.symbol} without it. A finding needs "
                f"an adjusted p < {LEVEL} and an effect above {self.evidence[0].tolerance:.4g} in size."
            )
        if self._listed:
            listed = [f"{clipped(keyword.name)} ({self.concept_of(keyword)})" for keyword in self._listed]
            yield f"Findings that a concept lists: {some_of(listed, _HEADLINES)}."
        if self.untested:
            largest = (
                f"{clipped(each.name)} ({each.score.value:+{form}} in {counted(each.score.n, 'text')})"
                for each in self.untested[:3]
            )
            yield f"The largest effects of untested words, which may be chance: {', '.join(largest)}."

    def notes(self, model_rows: int) -> Iterator[str]:
        occlusions, texts = self.occlusions, len(self.occlusions.used)
        yield f"The model was asked about {counted(model_rows, 'row')}: {model_rows / texts:.1f} for each text."
        if skipped := len(occlusions.corpus.sources) - texts:
            yield f"Texts skipped, as they have fewer than two different words: {skipped:,}."
        if (units := len(np.unique(occlusions.units))) < texts:
            yield f"Some texts have the same words, so intervals and tests take {texts:,} texts for {units:,}."
        if any(map(UNSPACED.match, occlusions.vocabulary)):
            yield "In a script without spaces, each character counts as a word."
        if self._left_out:
            yield f"Tested words without a score, as their effects are smallest: {self._left_out:,}."
        if caseless := len(set(self.scored).difference(self.with_cases)):
            yield f"Scored words without cases, as their effects are smallest: {caseless:,}."
        if self._listing.concepts:
            yield f"Words were looked up in: {some_of([concept.name for concept in self._listing.concepts], 20)}."
        if self._doubt:
            yield f"A finding may be a protected term though no concept lists it. {self._doubt}"
