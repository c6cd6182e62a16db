"""The ``bias`` check, which a config and `CounterfactualBiasDetector` both run."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping
from numbers import Integral
from typing import Annotated, Any

import pydantic
import stopwordsiso

from cfcore import Context, InputError, Model, Plan, Result, Use, component
from cfcore.toolkit import Number, declared_parameters, installed_plugins, located, parameters_of
from cfcore_text.bias.audit import Audit, sanity_checks
from cfcore_text.bias.evidence import Evidence
from cfcore_text.bias.inference import GROUP_SCORES, Inference, count_tests
from cfcore_text.bias.multi_label import merged
from cfcore_text.bias.table import Counterfactuals
from cfcore_text.checks.answers import ScoreQuery
from cfcore_text.checks.base import TextsCheck, or_instance_of
from cfcore_text.checks.scales import require_tolerance
from cfcore_text.concepts.installed import notes_on_unused, select_concepts
from cfcore_text.concepts.table import Concept, Language
from cfcore_text.strings.pairs import Pair
from cfcore_text.swaps.grammar import Grammar, describe_grammar, is_built_in
from cfcore_text.swaps.pairs import PairSwapper
from cfcore_text.swaps.swapper import Swapper

_SCORES = ("n_findings", "group_gap", *GROUP_SCORES, "counterfactual_score", "ctf_gap", "flip_rate", "coverage")
#: Past this many, labels are more likely ids or measurements than classes.
MAX_LABELS = 100


def _positive_integer(value: object) -> int | None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1):
        raise InputError(f"expected a positive integer, but got {value!r}.")
    return None if value is None else int(value)


_Cap = Annotated[int | None, pydantic.BeforeValidator(_positive_integer)]


@component
class Bias(TextsCheck):
    """Find bias in a text classifier by swapping the groups that texts mention.

    A swap's score is P(counterfactual) - P(original), as in biaslyze. A margin or a score takes the place of P if
    the model gives no probabilities. Findings come from a step-down max-T permutation test of the groups (Westfall and
    Young 1993), and ctf_gap is that of Garg et al. (2019).

    concepts: names of concepts or packs, .toml files and folders of them. Without any, all the built-in ones.
    lang: the language of the texts, which picks the concepts and the grammar.
    grammar: the grammar for every concept, such as "dutch/nl". "plain" swaps word for word, with no grammar.
    use_tokenizer: if True, a keyword must be a token of its own, so hashtags and hyphenated words are left alone.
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
    concepts: tuple[Annotated[str, or_instance_of(Concept)], ...] | None = None
    lang: Language = "en"
    grammar: Use[Grammar] | None = None
    use_tokenizer: bool = False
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
        swapper = PairSwapper if corpus.paired else Swapper
        with located("concepts"):
            swappers = [
                swapper(concept, own_tokens=self.use_tokenizer, same_form=self.respect_function, grammar=self.grammar)
                for concept in select_concepts(self.concepts or (), self.lang, context)
            ]
        limits = self.max_counterfactual_samples, self.max_counterfactual_samples_per_text
        with located("texts"):
            return Counterfactuals(corpus, swappers, *limits, context.seed)

    def prepare(self, context: Context) -> Plan:
        swaps, model = self.counterfactuals(context), self.load_model(context)
        with located("model"):
            query = ScoreQuery(swaps.corpus.presented_to(model), self.target_class, self.threshold, every_label=True)
        require_tolerance(self.tolerance, model)
        scores = _SCORES if swaps.corpus.labels is None else (*_SCORES, "accuracy")
        return Plan(lambda: self._audit(swaps, query, context.seed), scores)

    def _audit(self, swaps: Counterfactuals, query: ScoreQuery, seed: int) -> Result:
        corpus, by_class = swaps.corpus, query.ask_each(swaps.distinct.texts)
        evidence = [[Evidence(swapper.concept, swaps, answers) for swapper in swaps.swappers] for answers in by_class]
        tests, by_label = count_tests(itertools.chain(*evidence)), corpus.sources_by_label()
        divisions = by_label if len(by_label) <= MAX_LABELS else {}
        audits = [
            Audit.of(swaps, answers, own, Inference(own, self.tolerance, seed, tests), divisions, seed)
            for answers, own in zip(by_class, evidence, strict=True)
        ]
        several = query.of_several_labels and bool(swaps.distinct.texts)
        audit = merged(audits) if several else audits[0]
        overall, remarks = sanity_checks(swaps, by_class, several)
        notes = [*audit.notes, *self._notes(swaps, len(by_label)), *corpus.notes(), *by_class[0].notes]
        used = {"target_class": audit.target, "tolerance": audit.tolerance}
        return self._with_sources(audit.result(overall, remarks, notes), swaps, used, query.model, seed)

    def _notes(self, swaps: Counterfactuals, labels: int) -> Iterator[str]:
        yield from notes_on_unused(swaps.tallies, self.lang)
        if swaps.foreign:
            example = swaps.corpus.sources[min(swaps.foreign)][:60]
            yield f"Texts skipped, as they are not in {self.lang!r}: {len(swaps.foreign):,}, such as {example!r}."
        if not stopwordsiso.has_lang(self.lang):
            yield f"The texts' language was not checked, as there are no stop words for {self.lang!r}."
        for grammar in {type(swapper.grammar): swapper.grammar for swapper in swaps.swappers}.values():
            if type(grammar) is Grammar:
                why = "The grammar is switched off" if self.grammar else f"There is no grammar for {self.lang!r}"
                yield f"{why}: words are swapped form for form, and nothing agrees."
            elif self.grammar or not is_built_in(grammar):
                yield f"Swaps were made with {describe_grammar(grammar)}."
        if not self.respect_function:
            yield "A group that lacks a word's form is written in another, which may be ungrammatical."
        if swaps.sampler.dropped:
            yield f"To meet the cap, a seeded sample cut or left out {swaps.sampler.dropped:,} sets of variants."
        if labels > MAX_LABELS:
            yield f"There are {labels:,} distinct labels, more than {MAX_LABELS}, so no scores are given per label."

    def _with_sources(
        self, result: Result, swaps: Counterfactuals, used: Mapping[str, Any], model: Model, seed: int
    ) -> Result:
        """Record the options, the concepts and the values that were `used`, and any third party's grammar."""
        inherited = declared_parameters(TextsCheck).keys() - {"batch_size"}
        options = {name: value for name, value in parameters_of(self).items() if name not in inherited}
        options |= {"concepts": list(swaps.tallies), **used}
        grammars = {type(each.grammar): each.grammar for each in swaps.swappers}
        if len(grammars) == 1 and not is_built_in(grammar := swaps.swappers[0].grammar):
            options["grammar"] = grammar
        lists = {f"concept {each.concept.name}": repr(vars(each.concept)) for each in swaps.swappers}
        result = self.with_provenance(result, options, seed, swaps.corpus.inputs() | lists, model)
        registry = installed_plugins()
        providers = [plugin for name in swaps.tallies for plugin in registry.third_parties(name.rpartition("/")[0])]
        providers += [entry.plugin for entry in map(registry.identify, grammars) if entry and not entry.plugin.built_in]
        result.provenance.versions.update({plugin.package: plugin.version for plugin in providers})
        return result
