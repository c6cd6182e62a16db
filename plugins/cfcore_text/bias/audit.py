"""One audit: from validated inputs to the result."""

import dataclasses
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from cfcore import Provenance, Result, Score
from cfcore.toolkit import declared_parameters
from cfcore_text.bias.evidence import Evidence
from cfcore_text.bias.findings import concept_notes, findings_of, summarise
from cfcore_text.bias.inference import GROUP_SCORES, Inference
from cfcore_text.bias.language import can_check, foreign_texts
from cfcore_text.bias.scores import accuracy, concept_scores, count_findings
from cfcore_text.bias.settings import Settings
from cfcore_text.bias.table import MIN_UNITS, Indices, VariantTable
from cfcore_text.bias.variants import Sampler, Tally, drafts_by_text
from cfcore_text.bias.views import baseline_groups, describe, linked_rows
from cfcore_text.checks.answers import Answers, Distinct, Question
from cfcore_text.concepts.installed import concept_providers
from cfcore_text.inputs.corpus import Corpus
from cfcore_text.swaps.grammar import Grammar
from cfcore_text.swaps.swapper import Swapper

_SCORES = ("n_findings", "group_gap", *GROUP_SCORES, "counterfactual_score", "ctf_gap", "flip_rate", "coverage")
#: Past this many, labels are more likely ids or measurements than classes.
MAX_LABELS = 100


class Augmented(NamedTuple):
    """Training data: the originals in their order, then their counterfactuals."""

    texts: list[str]
    labels: list[Any]
    weights: list[float]


class Audit:
    """The counterfactuals of a corpus. Its language is checked at once; no model is needed until `run`."""

    def __init__(
        self, corpus: Corpus, swappers: Sequence[Swapper], settings: Settings, seed: int, notes: Sequence[str] = ()
    ) -> None:
        self._corpus, self._settings, self._seed, self._given_notes = corpus, settings, seed, notes
        self._swappers, self._concepts = swappers, [swapper.concept for swapper in swappers]
        self._tallies = {concept.name: Tally() for concept in self._concepts}
        self._sampler = Sampler(seed)
        self._foreign = foreign_texts(corpus.sources, settings.lang)

    @property
    def score_names(self) -> list[str]:
        return [*_SCORES, *["accuracy"] * (self._corpus.labels is not None)]

    @functools.cached_property
    def _table(self) -> VariantTable:
        sampler, settings = self._sampler, self._settings
        by_text = drafts_by_text(self._corpus.sources, self._swappers, self._tallies, self._foreign)
        drafts = (each for text in by_text for each in sampler.cap(text, settings.max_counterfactual_samples_per_text))
        return VariantTable(sampler.cap(drafts, settings.max_counterfactual_samples))

    @functools.cached_property
    def distinct(self) -> Distinct:
        """The texts that the model must score, and the place among them of each entry of the table."""
        return Distinct.of(self._table.texts())

    def _listed(self) -> Indices:
        """Return the input row, set and entry of each case. Under a cap, a text's repeats get the room that is left."""
        rows = self._corpus.rows

        def cases(which: slice) -> Iterator[tuple[int, int, int]]:
            for at, each in enumerate(self._table.sets):
                yield from itertools.product(rows[each.source][which], [at], each.swaps)

        everything = itertools.chain(cases(slice(1)), cases(slice(1, None)))
        listed = np.fromiter(itertools.islice(everything, self._settings.max_counterfactual_samples), (np.intp, 3))
        return listed[np.argsort(listed[:, 0], kind="stable")]

    def augmented(self) -> Augmented:
        """Share each text's weight of 1 equally among its sets, and each set's among its members."""
        corpus = self._corpus
        members: dict[int, dict[int, list[str]]] = {}
        rows, numbers, entries = self._listed().T
        for row, at, text in zip(rows.tolist(), numbers.tolist(), self._table.texts(entries), strict=True):
            members.setdefault(row, {}).setdefault(at, []).append(text)
        data = Augmented(
            list(corpus.texts), list(map(corpus.label, range(len(corpus.texts)))), [1.0] * len(corpus.texts)
        )
        for row, sets in members.items():
            data.weights[row] = 0
            for texts in sets.values():
                weight = 1 / len(sets) / (len(texts) + 1)
                data.weights[row] += weight
                data.texts.extend(texts)
                data.labels.extend([corpus.label(row)] * len(texts))
                data.weights.extend([weight] * len(texts))
        return data

    def run(self, question: Question) -> Result:
        answers = question.ask(self.distinct.texts)
        sources, rows = self._corpus.sources, self.distinct.rows
        evidence = [
            Evidence(concept, self._tallies[concept.name], self._table, sources, rows, answers)
            for concept in self._concepts
        ]
        p, tolerance = f"P({answers.target})", self._settings.tolerance
        inference = Inference(evidence, tolerance, self._seed)
        by_label = self._corpus.sources_by_label()
        divisions = by_label if len(by_label) <= MAX_LABELS else {}
        scores = [score for each in evidence for score in concept_scores(each, inference, divisions, self._seed)]
        findings = findings_of(inference.standouts, scores, p, tolerance)
        overall, remarks = self._on_the_model(answers)
        cases = self._cases(answers)
        views, guide = describe(scores, cases, p, [each.name for each in self._concepts if each.control])
        return Result(
            [count_findings(inference), *overall, *scores],
            cases,
            [*concept_notes(evidence, p), *self._notes(len(by_label)), *self._corpus.notes(), *answers.notes],
            self._provenance(answers, question),
            name="bias",
            summary=[*summarise(evidence, inference, scores, findings), *remarks],
            findings=findings,
            views=views,
            guide=guide,
        )

    def _on_the_model(self, answers: Answers) -> tuple[list[Score], list[str]]:
        """Return the scores and sentences that show whether the model does its job at all."""
        originals = {each.source: self.distinct.rows[each.original] for each in self._table.sets}
        constant = len(originals) >= MIN_UNITS and not answers.label_numbers.any()
        same = (
            "puts every text on the same side of the threshold"
            if answers.thresholded
            else "gives every text the same label"
        )
        remarks = [f"The model {same}, so no swap flips."] * constant
        if self._corpus.labels is None:
            return [], remarks
        score, sentence = accuracy(self._corpus, originals, answers)
        return [score], [sentence, *remarks]

    def _cases(self, answers: Answers) -> dict[str, Sequence[Any]]:
        corpus, table = self._corpus, self._table
        rows, sets, entries = self._listed().T
        before = self.distinct.rows[[each.original for each in table.sets]][sets]
        after = self.distinct.rows[entries]
        return {
            "index": _picked(range(len(corpus.texts)), rows),
            "concept": _picked((each.concept for each in table.sets), sets),
            "from_group": _picked((each.group for each in table.sets), sets),
            "to_group": _picked((each.group for each in table.words), entries),
            "orig_keyword": _picked((each.orig_keyword for each in table.words), entries),
            "keyword": _picked((each.keyword for each in table.words), entries),
            "source_text": _picked(corpus.texts, rows),
            "text": table.texts(entries.copy()),
            "label": _picked(map(corpus.label, range(len(corpus.texts))), rows),
            **answers.compare(before, after)._asdict(),
            "prediction_original": answers.decisions[before],
            "unit": _picked(range(len(corpus.texts)), linked_rows(rows, before, after)),
            "baseline_groups": _picked(baseline_groups(table.sets), sets),
        }

    def _notes(self, labels: int) -> Iterator[str]:
        settings = self._settings
        yield from self._given_notes
        if self._foreign:
            example = self._corpus.sources[min(self._foreign)][:60]
            yield f"Texts skipped, as they are not in {settings.lang!r}: {len(self._foreign):,}, such as {example!r}."
        if not can_check(settings.lang):
            yield f"The texts' language was not checked, as there are no stop words for {settings.lang!r}."
        if any(type(swapper.grammar) is Grammar for swapper in self._swappers):
            yield f"There is no grammar for {settings.lang!r}: words are swapped form for form, and nothing agrees."
        if not settings.respect_function:
            yield "A group that lacks a word's form is written in another, which may be ungrammatical."
        if self._sampler.dropped:
            yield f"To meet the cap, a seeded sample cut or left out {self._sampler.dropped:,} sets of variants."
        if labels > MAX_LABELS:
            yield f"There are {labels:,} distinct labels, more than {MAX_LABELS}, so no scores are given per label."

    def _provenance(self, answers: Answers, question: Question) -> Provenance:
        check = {"use": "bias", "concepts": list(self._tallies)}
        check |= {name: getattr(self._settings, name) for name in declared_parameters(Settings)} | {
            "target_class": answers.target
        }
        lists = {f"concept {concept.name}": repr(vars(concept)) for concept in self._concepts}
        provenance = Provenance.record(check, self._seed, self._corpus.inputs() | lists, question.model)
        return dataclasses.replace(provenance, versions=provenance.versions | concept_providers(self._concepts))


def _picked(values: Iterable[Any], at: Indices) -> Any:
    """Return ``values[at]``, in which a value that is picked twice is one object."""
    return np.fromiter(values, object)[at]
