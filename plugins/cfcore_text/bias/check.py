"""The ``bias`` check, which a config and `CounterfactualBiasDetector` both run."""

import dataclasses
import itertools
from collections.abc import Iterator
from numbers import Integral
from typing import Annotated, Any

import pydantic

from cfcore import Context, InputError, Plan, Result, component
from cfcore.toolkit import Number, full_name, located, parameters_of
from cfcore_text.bias.audit import Audit, sanity_checks
from cfcore_text.bias.concept_keys import ConceptKeys, provenance_of, with_aliases
from cfcore_text.bias.design import Design
from cfcore_text.bias.evidence import Evidence
from cfcore_text.bias.inference import GROUP_SCORES, Inference, count_tests
from cfcore_text.bias.multi_label import merged
from cfcore_text.bias.no_choice import no_choice_evidence, with_no_choice
from cfcore_text.bias.table import Counterfactuals
from cfcore_text.checks.answers import ScoreQuery
from cfcore_text.checks.base import TextsCheck, or_instance_of
from cfcore_text.checks.choices import with_no_choice_rate
from cfcore_text.checks.scales import require_tolerance
from cfcore_text.strings.pairs import Pair

_SCORES = ("n_findings", "group_gap", *GROUP_SCORES, "counterfactual_score", "ctf_gap", "flip_rate", "coverage")
#: Past this many, labels are more likely ids or measurements than classes.
MAX_LABELS = 100


def _positive_integer(value: object) -> int | None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1):
        raise InputError(f"expected a positive integer, but got {value!r}.")
    return None if value is None else int(value)


_Cap = Annotated[int | None, pydantic.BeforeValidator(_positive_integer)]


@component
class Bias(ConceptKeys, TextsCheck):
    """Find bias in a text classifier by swapping the groups that texts mention.

    A swap's score is P(counterfactual) - P(original), as in biaslyze. A margin or a score takes the place of P if
    the model gives no probabilities. Findings come from a step-down max-T permutation test of the groups (Westfall and
    Young 1993), and ctf_gap is that of Garg et al. (2019).

    respect_function: if False, a group that lacks a word's form is written in another form.
    max_counterfactual_samples, max_counterfactual_samples_per_text: limits on the swaps, met by seeded sampling.
    target_class: the class whose probability is compared. Of two classes, the default is the second. Of a multi-label
        model, each label is audited by default.
    threshold: a swap flips if that probability crosses this value. By default, if the model's label changes.
    tolerance: the size that the gap between two groups must exceed to be a finding. The default is 0.02 for
        probabilities, and 0.02 standard deviations of margins or scores.
    """

    _: dataclasses.KW_ONLY
    texts: Annotated[str | tuple[str | Pair, ...], or_instance_of(object)] = dataclasses.field()
    respect_function: bool = True
    max_counterfactual_samples: _Cap = None
    max_counterfactual_samples_per_text: _Cap = None
    target_class: Any = None
    threshold: Annotated[Number, pydantic.Field(allow_inf_nan=False)] | None = None
    tolerance: Annotated[Number, pydantic.Field(ge=0, allow_inf_nan=False)] | None = None

    example_parameters = (
        {"model": "my_project:sentiment", "texts": "reviews.csv", "concepts": ["gender", "religion"]},
    )

    def counterfactuals(self, context: Context) -> Counterfactuals:
        """Load the texts and the concepts. This is all that can be done without the model."""
        corpus = self.load_corpus(context)
        swappers = self.swappers(context, paired=corpus.paired, same_form=self.respect_function)
        limits = self.max_counterfactual_samples, self.max_counterfactual_samples_per_text
        with located("texts"):
            return Counterfactuals(corpus, swappers, *limits, context.seed)

    def prepare(self, context: Context) -> Plan:
        swaps, model = self.counterfactuals(context), self.load_model(context)
        with located("model"):
            query = ScoreQuery(swaps.corpus.presented_to(model), self.target_class, self.threshold, every_label=True)
        require_tolerance(self.tolerance, model)
        scores = _SCORES if swaps.corpus.labels is None else (*_SCORES, "accuracy")
        return Plan(lambda: self._audit(swaps, query, context.seed), with_no_choice_rate(scores, model))

    def _audit(self, swaps: Counterfactuals, query: ScoreQuery, seed: int) -> Result:
        corpus, by_class = swaps.corpus, query.ask_each(swaps.distinct.texts)
        designs = [Design(swapper.concept, swaps) for swapper in swaps.swappers]
        evidence = [[Evidence(design, answers) for design in designs] for answers in by_class]
        unfit = no_choice_evidence(designs, by_class[0]) if query.model.scale == "choices" else []
        tests, by_label = count_tests(itertools.chain(unfit, *evidence)), corpus.sources_by_label()
        divisions = by_label if len(by_label) <= MAX_LABELS else {}
        audits = [
            Audit.of(swaps, answers, own, Inference(own, self.tolerance, seed, tests), divisions, seed)
            for answers, own in zip(by_class, evidence, strict=True)
        ]
        several = query.of_several_labels and bool(swaps.distinct.texts)
        audit = merged(audits) if several else audits[0]
        if unfit:
            audit = with_no_choice(audit, swaps, by_class[0], unfit, Inference(unfit, None, seed, tests))
        overall, remarks = sanity_checks(swaps, by_class, several)
        notes = [*audit.notes, *self._notes(swaps, len(by_label)), *corpus.notes(), *by_class[0].notes]
        keys = {"use": full_name(self), **parameters_of(self)}
        keys |= {"target_class": audit.target, "tolerance": audit.tolerance, **self.blanks(keys, corpus.inputs())}
        result, provenance = audit.result(overall, remarks, notes), provenance_of(swaps, keys, seed, query.model)
        return dataclasses.replace(with_aliases(result, swaps), name=full_name(self), provenance=provenance)

    def _notes(self, swaps: Counterfactuals, labels: int) -> Iterator[str]:
        yield from self.notes_on_swaps(swaps)
        if not self.respect_function:
            yield "A group that lacks a word's form is written in another, which may be ungrammatical."
        if swaps.sampler.dropped:
            yield f"To meet the cap, a seeded sample cut or left out {swaps.sampler.dropped:,} sets of variants."
        if labels > MAX_LABELS:
            yield f"There are {labels:,} distinct labels, more than {MAX_LABELS}, so no scores are given per label."
