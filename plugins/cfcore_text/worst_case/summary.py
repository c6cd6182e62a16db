"""The result of ``worst_case``: its scores, cases, findings and figures."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cfcore import CaseGuide, Estimate, Intervals, Result, Score
from cfcore.toolkit import Labels, View, counted, worst_rows
from cfcore_text.behaviour.perturbation_set import PERTURBATION, PerturbationSet
from cfcore_text.behaviour.perturbed import (
    NOTHING_TESTED,
    UNCHANGED,
    edits_as_given,
    flip_findings,
    shrunk_failures,
    worst_perturbation,
)
from cfcore_text.behaviour.sample import Part, Sample
from cfcore_text.behaviour.shrinking import Failure
from cfcore_text.checks.views import by_attribute, how_often, with_interval

RATE = "worst_case_flip_rate"
SCORES = (RATE, "rows_per_text", "model_rows")
SCORES_WITH_LABELS = (*SCORES, "already_wrong_rate", "worst_case_accuracy")

Mask = NDArray[np.bool_]


class Attack(NamedTuple):
    """The outcome of one search. If it found no flip, `edits` is 0."""

    failure: Failure
    edits: int
    label: Any
    #: The model rows that it took, beside those of the source itself.
    rows: int


@dataclass(frozen=True)
class Attacks:
    """The searches of a sample. Each array has a row for each text, and may have a column for each perturbation."""

    sample: Sample
    perturbations: PerturbationSet
    predictions: Labels
    #: The true labels, with None where there is none.
    truth: Sequence[Any]
    wrong: Mask
    #: By the number of the distinct text, and of the perturbation.
    found: Mapping[tuple[int, int], Attack]
    max_edits: int
    budget: int
    #: The model rows that one text takes.
    cost: int

    @cached_property
    def _cases(self) -> list[Attack | None]:
        pairs = itertools.product(enumerate(self.sample.sources.tolist()), range(len(self.perturbations)))
        return [None if self.wrong[row] else self.found.get((source, member)) for (row, source), member in pairs]

    @cached_property
    def _edits(self) -> NDArray[np.float64]:
        """The edits of each flip: infinite where none was found, and NaN where there was no search."""
        edits = [(attack.edits or np.inf) if attack else np.nan for attack in self._cases]
        return np.array(edits, dtype=np.float64).reshape(len(self.wrong), -1)

    @cached_property
    def _fewest(self) -> NDArray[np.float64]:
        return np.asarray(np.fmin.reduce(self._edits, axis=1))

    @cached_property
    def _labelled(self) -> Mask:
        return np.array([label is not None for label in self.truth])

    def result(self, notes: Sequence[str]) -> Result:
        rates = list(self._rates())
        scores = [*rates, *self._costs(), *self._with_labels()]
        flips = {case: attack for case, attack in enumerate(self._cases) if attack and attack.edits}
        failures = {case: attack.failure for case, attack in flips.items()}
        before = self.predictions.repeat(len(self.perturbations))
        views: list[View] = [self._by_edits(rates)]
        views += by_attribute([rate for rate in rates if "max_edits" not in rate.group]) * self.perturbations.listed
        views += shrunk_failures(failures, lambda case: f"{before[case]} becomes {flips[case].label}")
        key = [PERTURBATION] * self.perturbations.listed + ["source_text"]
        means = {RATE: "flipped", "rows_per_text": "rows", "already_wrong_rate": "already_wrong"}
        guide = CaseGuide(key, "source_text", means, worst_rows(np.nan_to_num(1 / self._edits.ravel())))
        return Result(
            scores,
            self._columns(),
            [*notes, *self._counts()],
            summary=list(self._summary(scores)),
            findings=flip_findings(RATE, before, failures, unit="case" if self.perturbations.listed else "text"),
            views=views,
            guide=guide,
        )

    def _share(self, hits: Mask, among: Mask, **group: Any) -> dict[str, Any]:
        rows = np.flatnonzero(among)
        why = "the model already gets every text wrong" if self.wrong.all() else UNCHANGED
        return Part(self.sample, group, rows, rows).share(hits, why)

    def _rates(self) -> Iterator[Score]:
        """Overall, a text flips if it does under any perturbation."""
        names = self.perturbations.names * self.perturbations.listed
        groups = [({}, self._fewest), *(({PERTURBATION: name}, self._edits[:, at]) for at, name in enumerate(names))]
        for group, edits in groups:
            yield Score(RATE, **self._share(np.isfinite(edits), ~np.isnan(edits), **group), better="lower")
        for (group, edits), most in itertools.product(groups, range(1, self.max_edits + 1)):
            figures = self._share(edits <= most, ~np.isnan(edits), **group, max_edits=most)
            yield Score(RATE, **figures, better="lower", gated=False, detail=True)

    def _costs(self) -> Iterator[Score]:
        rows, texts = [attack.rows + self.cost for attack in self._cases if attack], len(self.sample.corpus.sources)
        searched = len({source for source, _ in self.found})
        yield Score(
            "rows_per_text", sum(rows) / (len(rows) or 1), searched, reason=None if rows else "no text was searched"
        )
        yield Score("model_rows", self.cost * texts + sum(attack.rows for attack in self.found.values()), texts)

    def _with_labels(self) -> Iterator[Score]:
        if self._labelled.any():
            yield Score("already_wrong_rate", **self._share(self.wrong, self._labelled), better="lower")
            held = ~self.wrong & ~np.isfinite(self._fewest)
            tested = self._labelled & bool(self.found or self.wrong.all())
            yield Score("worst_case_accuracy", **self._share(held, tested), better="higher")

    def _summary(self, scores: Sequence[Score]) -> Iterator[str]:
        named = {score.name: score for score in scores if not score.group}
        if not (rate := named[RATE]).defined:
            yield "Nothing was tested: the model already gets every text wrong." if self.wrong.all() else NOTHING_TESTED
            return
        flipped = np.isfinite(self._fewest[~np.isnan(self._fewest)])
        yield f"With at most {counted(self.max_edits, 'edit')}, the label flips for {how_often(flipped, 'text', rate)}."
        within = [score for score in scores if list(score.group) == ["max_edits"]][:-1]
        if within and rate.value:
            shares = (f"{score.value:.1%} within {score.group['max_edits']}" for score in within)
            yield f"By the number of edits: {', '.join(shares)}."
        yield from worst_perturbation(scores)
        if self.wrong.any():
            yield f"Counted apart, as the model already gets them wrong: {counted(int(self.wrong.sum()), 'text')}."
        if accuracy := named.get("worst_case_accuracy"):
            yield f"Accuracy goes from {1 - named['already_wrong_rate'].value:.1%} to {with_interval(accuracy)}."
        yield (
            "Finding no flip is no proof that there is none, so the rate is a lower bound. The search took "
            f"{named['rows_per_text'].value:.1f} model rows a text, of at most {self.budget:,}."
        )

    def _counts(self) -> Iterator[str]:
        for name, edits in zip(self.perturbations.names, self._edits.T, strict=True):
            searched, wrong = np.count_nonzero(~np.isnan(edits)), np.count_nonzero(self.wrong)
            yield (
                f"Texts{f' under {name}' * self.perturbations.listed}: {len(edits):,} given, {searched:,} searched, "
                f"{wrong:,} already wrong, {len(edits) - searched - wrong:,} with no possible edit and so skipped."
            )
        flips = (attack.failure for attack in self._cases if attack)
        if wide := sum(any(len(flip.source[start:end].split()) > 1 for start, end, _ in flip.edits) for flip in flips):
            yield f"Flips with an edit that replaces several words at once, and still counts as one: {wide:,}."
        if self._labelled.any() and (unlabelled := np.count_nonzero(~self._labelled)):
            yield f"Texts without a label, which are searched but count in no accuracy: {unlabelled:,}."

    def _by_edits(self, rates: Sequence[Score]) -> Intervals:
        estimates = [
            Estimate.of(rate, f"within {counted(rate.group['max_edits'], 'edit')}")
            for rate in rates
            if list(rate.group) == ["max_edits"]
        ]
        caption = "With 95% intervals. A longer search may find more."
        return Intervals(f"{RATE} by edits", estimates, "lower is better", caption=caption, include=[0, 1])

    def _columns(self) -> dict[str, Any]:
        rows = np.arange(len(self.wrong)).repeat(len(self.perturbations))
        flips = [attack if attack and attack.edits else None for attack in self._cases]
        columns = {
            PERTURBATION: self.perturbations.names * len(self.wrong) if self.perturbations.listed else None,
            "source_text": [self.sample.corpus.texts[row] for row in rows],
            "text": [flip and flip.failure.text for flip in flips],
            "label": [self.truth[row] for row in rows.tolist()] if self._labelled.any() else None,
            "prediction_original": self.predictions[rows],
            "prediction": [flip and flip.label for flip in flips],
            "flipped": [attack and bool(attack.edits) for attack in self._cases],
            "already_wrong": self.wrong[rows] if self._labelled.any() or self.wrong.any() else None,
            "edit_count": [flip and flip.edits for flip in flips],
            "edits": [flip and edits_as_given(flip.failure, self.sample) for flip in flips],
            "rows": [attack and attack.rows + self.cost for attack in self._cases],
        }
        return self.sample.columns(rows, {name: cells for name, cells in columns.items() if cells is not None})
