"""The variants of a sample, and those on which the model fails."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cfcore import CaseGuide, Finding, LazyColumn, Model, ModelError, Score, TextDiffs
from cfcore.toolkit import InconsistentModelError, Labels, counted, progress, worst_rows
from cfcore_text.behaviour.perturbation_set import PERTURBATION, PerturbationSet
from cfcore_text.behaviour.sample import Part, Rows, Sample
from cfcore_text.behaviour.shrinking import Failure, shrink
from cfcore_text.checks.answers import predict_labels
from cfcore_text.checks.estimates import grouped
from cfcore_text.checks.views import DIFFS, EXAMPLES, marked, text_diff, with_interval
from cfcore_text.perturbations.variant import Variant
from cfcore_text.strings.edits import Edit, EditedTexts
from cfcore_text.strings.pairs import split_edits

UNCHANGED = "the perturbation changed no text"
NOTHING_TESTED = f"Nothing was tested: {UNCHANGED}."


class PerturbedTexts:
    """A case for each variant of each text. With `keep_unchanged`, a text that has none is its own case."""

    def __init__(
        self, sample: Sample, perturbations: PerturbationSet, seed: int, *, keep_unchanged: bool = False
    ) -> None:
        self.sample, self.perturbations = sample, perturbations
        corpus, self._variants = sample.corpus, EditedTexts()
        #: For each variant, the groups of its edits, or None if the perturbation gave no edits. Finding them is slow,
        #: and only a failure's matter.
        self._groups: list[Sequence[Hashable] | None] = []
        made = np.zeros((len(corpus.sources), len(perturbations)), dtype=np.intp)
        with progress("perturbing", made.size) as advance:
            for (source, text), member in itertools.product(enumerate(corpus.sources), range(len(perturbations))):
                made[source, member] = len(variants := perturbations.variants(member, text, seed))
                for variant in variants or [Variant.edited(text, ())] * keep_unchanged:
                    self._groups.append(variant.groups if (known := variant.knows_edits) else None)
                    self._variants.append(text, variant.edits if known else [Edit(0, len(text), variant.text)])
                advance(1)
        kept = np.maximum(made, keep_unchanged)
        counts = kept.sum(axis=1)
        self.rows: Rows = np.repeat(np.arange(len(corpus.texts)), counts[sample.sources])
        within_row = np.arange(len(self.rows)) - np.searchsorted(self.rows, self.rows)
        #: The variant of each case. Texts that repeat share theirs.
        self._numbers: Rows = (counts.cumsum() - counts)[sample.sources[self.rows]] + within_row
        #: The perturbation of each case.
        self._members: Rows = np.repeat(np.arange(made.size) % len(perturbations), kept.ravel())[self._numbers]
        made, tried = made[sample.sources], len(corpus.texts)
        #: For each perturbation, how many texts it changed.
        self.changed: list[int] = np.count_nonzero(made, axis=0).tolist()
        fate = "left alone, which count on both sides" if keep_unchanged else "left alone and so skipped"
        self.notes = [*sample.notes(), *perturbations.notes()]
        for name, changed, total in zip(perturbations.names, self.changed, made.sum(axis=0), strict=True):
            self.notes.append(
                f"Texts{f' under {name}' * perturbations.listed}: {tried:,} tried, {changed:,} changed, "
                f"{tried - changed:,} {fate}. Variants: {total:,}."
            )

    def by_perturbation(self) -> Iterator[Part]:
        """Yield the cases of each perturbation, if they came as a list."""
        for member, name in enumerate(self.perturbations.names * self.perturbations.listed):
            cases = np.flatnonzero(self._members == member)
            yield Part(self.sample, {PERTURBATION: name}, self.rows[cases], cases)

    def rates(self, name: str, failed: NDArray[np.bool_]) -> list[Score]:
        """Return the share of cases that fail: overall, for each perturbation of a list, and by attribute."""
        overall, *by_attribute = rates(name, self.sample, self.rows, failed)
        each = (Score(name, **part.share(failed, UNCHANGED), better="lower") for part in self.by_perturbation())
        return [overall, *each, *by_attribute]

    @property
    def texts(self) -> Sequence[str]:
        """What the model must answer: the sample's texts, and then the variants."""
        return LazyColumn(self._text, range(len(self.sample.corpus.texts) + len(self.rows)))

    def _text(self, at: int) -> str:
        given = self.sample.corpus.texts
        return given[at] if at < len(given) else self._variants.text(self._numbers[at - len(given)])

    def failure(self, case: int) -> Failure:
        """Return a case with all its edits."""
        source = self._variants.sources[number := self._numbers[case]]
        if (groups := self._groups[number]) is not None:
            return Failure(source, self._variants.edits(number), groups=groups)
        variant = Variant.of(source, self._variants.text(number))
        return Failure(source, variant.edits, groups=variant.groups)

    def sides(self, answers: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Split the answers to `texts` into those before and after, for each case."""
        return answers[self.rows], answers[len(self.sample.corpus.texts) :]

    def shrunk(
        self, failed: NDArray[np.bool_], fail: Callable[[Rows, list[str]], Iterable[bool]], budget: int
    ) -> dict[int, Failure]:
        """Shrink each failed case. `fail` says which of some texts fail, given the case that each is part of."""
        cases = np.flatnonzero(failed)
        failures = list(map(self.failure, cases.tolist()))
        refused: list[str] = []

        def fail_if_answered(owners: list[int], texts: list[str]) -> list[bool]:
            """A text that only the search made may crash the model. That must not cost the finished scores."""
            try:
                return list(fail(cases[owners], texts))
            except InconsistentModelError:
                raise
            except ModelError as error:
                if not (half := len(texts) // 2):
                    refused.append(str(error))
                    return [False]
            return fail_if_answered(owners[:half], texts[:half]) + fail_if_answered(owners[half:], texts[half:])

        failures = shrink(failures, fail_if_answered, budget)
        if refused:
            self.notes.append(f"Texts tried in shrinking that got no answer: {len(refused):,}. The first: {refused[0]}")
        if unproved := sum(not failure.fewest for failure in failures):
            self.notes.append(f"Failures that may need fewer edits than are shown (raise shrink to see): {unproved:,}.")
        return dict(zip(cases.tolist(), failures, strict=True))

    def shrunk_flips(self, model: Model, before: Labels, after: Labels, budget: int) -> dict[int, Failure]:
        seen = dict.fromkeys([*before, *after])
        return self.shrunk(
            before != after, lambda cases, texts: predict_labels(model, texts, seen).labels != before[cases], budget
        )

    def guide(self, means: dict[str, str], badness: ArrayLike) -> CaseGuide:
        key = [PERTURBATION] * self.perturbations.listed + ["source_text", "text"]
        return CaseGuide(key, self.sample.unit or "source_text", means, worst_rows(badness))

    def columns(self, answers: Mapping[str, Any], failures: Mapping[int, Failure]) -> dict[str, Any]:
        """Return the cases of a result."""
        found = [failures.get(case) for case in range(len(self.rows))]
        names = self.perturbations.names
        columns = {
            **({PERTURBATION: [names[member] for member in self._members]} if self.perturbations.listed else {}),
            "source_text": [self._variants.sources[number] for number in self._numbers],
            "text": LazyColumn(self._variants.text, self._numbers),
            **answers,
            "shrunk_text": [each and each.text for each in found],
            "shrunk_edits": [each and edits_as_given(each, self.sample) for each in found],
            "fewest": [each and each.fewest for each in found],
        }
        return self.sample.columns(self.rows, columns)


def edits_as_given(failure: Failure, sample: Sample) -> list[Any]:
    """Return the edits as plain lists. A pair has a list of edits for each of its texts."""
    if sample.corpus.paired:
        return [list(map(list, edits)) for edits in split_edits(failure.source, failure.edits)]
    return list(map(list, failure.edits))


def of_members(scores: Iterable[Score], name: str) -> list[Score]:
    """Return the score of this name for each perturbation of a list."""
    return [score for score in scores if score.name == name and list(score.group) == [PERTURBATION]]


def worst_perturbation(scores: Sequence[Score]) -> list[str]:
    """Return a sentence on the perturbation of a list that has the highest value of the first score, if any."""
    own = of_members(scores, scores[0].name)
    worst = max((score for score in own if score.defined), key=lambda score: score.value, default=None)
    if worst is None or not worst.value or len(own) < 2:
        return []
    return [f"Of {len(own)} perturbations, the worst is {worst.group[PERTURBATION]}: {with_interval(worst)}."]


def rates(name: str, sample: Sample, rows: Rows, failed: NDArray[np.bool_]) -> list[Score]:
    """Return the share of cases that fail, and then its breakdown by attribute, which only ``where`` gates."""
    overall = Score(name, **sample.everything(rows).share(failed, UNCHANGED), better="lower")
    parts = (part.share(failed, UNCHANGED) for part in sample.parts(rows))
    return [overall, *(Score(name, **figures, better="lower", gated=False, detail=True) for figures in parts)]


def examples(failures: Iterable[Failure]) -> list[str]:
    """Show the failures with the fewest edits, each from another text."""
    numbered = dict(enumerate(failures))
    return [marked(numbered[at].source, numbered[at].edits) for at in simplest_cases(numbered)[:EXAMPLES]]


def flip_findings(
    score: str, before: Labels, failures: Mapping[int, Failure], noun: str = "label", unit: str = "variant"
) -> list[Finding]:
    """Return a finding for each label that was lost, the most often lost first."""
    lost = grouped((before[case], failure) for case, failure in failures.items())
    findings = []
    for label, found in sorted(lost.items(), key=lambda item: -len(item[1])):
        what, title = f"The {noun} {label!r} is lost", f"{label} lost"
        if label == ():  # Of a multi-label model.
            what, title = "A text with no label gains one", "a label gained"
        elif isinstance(label, tuple):
            what, title = f"The {noun} {list(label)} changes", f"{list(label)} changed"
        message = f"{what} in {counted(len(found), unit)}. These edits are enough:"
        findings.append(Finding(score, {}, f"{title} {len(found):,} times", message, examples(found)))
    return findings


def shrunk_failures(failures: Mapping[int, Failure], outcome: Callable[[int], str]) -> Iterator[TextDiffs]:
    """Draw the simplest failures. `outcome` says what the model did with a case's whole variant."""
    if plainest := simplest_cases(failures):
        diffs = [text_diff(failures[case].source, failures[case].edits, outcome(case)) for case in plainest[:DIFFS]]
        caption = "Each with only the edits that it needs, and one for each text."
        caption += f" Of {len(plainest):,} texts, the plainest are shown." * (len(plainest) > DIFFS)
        yield TextDiffs("Failures", diffs, caption)


def simplest_cases(failures: Mapping[int, Failure]) -> list[int]:
    """Return one case for each text: those with the fewest edits first, and then the shortest."""
    of_text: dict[str, int] = {}
    for case, failure in sorted(failures.items(), key=lambda item: (len(item[1].edits), len(item[1].source))):
        of_text.setdefault(failure.source, case)
    return list(of_text.values())
