"""The ``keyword_attribution`` check: which words move a model, whether or not any list has them."""

import dataclasses
from concurrent.futures import Executor
from typing import Annotated, Any

import numpy as np
import pydantic

from cfcore import Context, InputError, Plan, Result, Use, component, run_check
from cfcore.toolkit import Items, Number, installed_plugins, located, parameters_of
from cfcore_text.attribution.evidence import Evidence
from cfcore_text.attribution.findings import SCORES, Attribution
from cfcore_text.attribution.listing import Listing
from cfcore_text.attribution.occlusion import Occlusions, uses_in
from cfcore_text.attribution.views import cases_and_guide, figures
from cfcore_text.checks.answers import Distinct, ScoreQuery
from cfcore_text.checks.base import TextsCheck, or_instance_of
from cfcore_text.checks.choices import counting_no_choice, with_no_choice_rate
from cfcore_text.checks.scales import require_tolerance
from cfcore_text.concepts.installed import built_in_concepts, in_each_language, reference_to, select_concepts
from cfcore_text.concepts.table import Concept, Language
from cfcore_text.swaps.grammar import Grammar
from cfcore_text.swaps.passage import Passage


def keyword_attribution(
    texts: Any,
    model: Any,
    target_class: Any = None,
    *,
    tolerance: float | None = None,
    keywords: Any = None,
    concepts: Any = None,
    lang: str = "en",
    seed: int = 0,
    executor: Executor | None = None,
    **options: Any,
) -> Result:
    """Find the words that move a text classifier, whether or not any list has them.

    A word's `keyword_effect` is the mean of P(text) - P(text without the word) over the texts that have it. P may also
    be a margin or a score. Findings come from step-down max-T permutation tests (Westfall and Young 1993) within texts.

    texts: a list of texts or of sentence pairs, a data frame or Dataset, or a file.
    model: a function of a list of texts, or an estimator.
    target_class: the class whose probability is compared. Of two classes, the default is the second. Of a multi-label
        model, each label is tested by default.
    tolerance: the size that an effect must exceed to be a finding. The default is 0.02 for probabilities, and 0.02
        standard deviations of margins or scores.
    keywords: words that get a score however small or rare they are, so that an expectation can name them.
    concepts: the concepts in which words are looked up. Without any, all the built-in ones.
    lang: the language of the texts, which picks the concepts.
    seed: seeds the permutations.
    executor: runs the model's batches.
    options: `batch_size`, `grammar`, and the options for reading a table, such as `text`.
    """
    options |= {"tolerance": tolerance, "keywords": keywords, "concepts": concepts, "lang": lang}
    check = KeywordAttribution(texts=texts, model=model, target_class=target_class, **options)
    return run_check(check, seed=seed, executor=executor)


def _one_word(given: str) -> str:
    words = [use.word for use in uses_in(Passage(given))]
    if len(words) != 1:
        raise InputError(f"expected one word, but {given!r} has {len(words)}. Each word has an effect of its own.")
    return words[0]


@component
class KeywordAttribution(TextsCheck):
    """Find the words that move a text classifier, whether or not any list has them.

    A word's keyword_effect is the mean of P(text) - P(text without the word) over the texts that have it. P may also
    be a margin or a score. Findings come from step-down max-T permutation tests (Westfall and Young 1993) within texts.

    target_class: the class whose probability is compared. Of two classes, the default is the second. Of a multi-label
        model, each label is tested by default.
    tolerance: the size that an effect must exceed to be a finding. The default is 0.02 for probabilities, and 0.02
        standard deviations of margins or scores.
    keywords: words that get a score however small or rare they are, so that an expectation can name them.
    concepts: where words are looked up: names of concepts or packs, .toml files and folders of them. Without any, all
        the built-in ones.
    lang: the language of the texts, which picks the concepts.
    grammar: the grammar that knows the keywords' inflected forms, if there are several for the language.
    """

    _: dataclasses.KW_ONLY
    texts: Any = dataclasses.field()
    target_class: Any = None
    tolerance: Annotated[Number, pydantic.Field(ge=0, allow_inf_nan=False)] | None = None
    keywords: Items[Annotated[str, pydantic.AfterValidator(_one_word)]] | None = None
    concepts: Items[Annotated[str, or_instance_of(object)]] | None = None
    lang: Language = "en"
    grammar: Use[Grammar] | None = None

    example_parameters = ({"model": "my_project:sentiment", "texts": "reviews.csv"},)

    def prepare(self, context: Context) -> Plan:
        corpus = self.load_corpus(context)
        with located("texts"):
            occlusions = Occlusions(corpus)
        with located("concepts"):
            listing = Listing(self._concepts(context), self.lang, self.grammar, corpus.sources)
        model = self.load_model(context)
        with located("model"):
            query = ScoreQuery(corpus.presented_to(model), self.target_class, every_label=True)
        require_tolerance(self.tolerance, model)
        return Plan(
            lambda: self._attribute(occlusions, query, listing, context.seed), with_no_choice_rate(SCORES, model)
        )

    def _concepts(self, context: Context) -> list[Concept]:
        """Words can be tested in a language that no concept is in."""
        if not (self.concepts or built_in_concepts(self.lang, "control")):  # Each built-in language has this one.
            entries = installed_plugins().entries("concepts")
            if all(each.lang != self.lang for entry in entries for each in in_each_language(entry, self.lang)):
                return []
        return select_concepts(self.concepts or (), self.lang, context)

    def _attribute(self, occlusions: Occlusions, query: ScoreQuery, listing: Listing, seed: int) -> Result:
        corpus, distinct = occlusions.corpus, Distinct.of(occlusions.texts())
        by_class, rng = query.ask_each(distinct.texts), np.random.default_rng(seed)
        labels = len(by_class) if query.of_several_labels else None
        evidence = [Evidence(occlusions, answers, distinct.rows, labels, self.tolerance, rng) for answers in by_class]
        attribution, rows = Attribution(evidence, listing, self.keywords or ()), len(distinct.texts)
        cases, guide = cases_and_guide(attribution)
        result = Result(
            list(attribution.scores(rows)),
            cases,
            [*attribution.notes(rows), *corpus.notes(), *by_class[0].notes],
            summary=list(attribution.summary()),
            findings=list(attribution.findings()),
            views=list(figures(attribution)),
            guide=guide,
        )
        result = counting_no_choice(result, query.model, by_class[0].unfit, "They are left out of the effects.")
        used: dict[str, Any] = {"texts": self.file_name, "concepts": list(map(reference_to, listing.concepts))}
        used |= {"target_class": None if labels else by_class[0].target, "tolerance": evidence[0].tolerance}
        lists = {f"concept {concept.name}": repr(vars(concept)) for concept in listing.concepts}
        inputs = {"texts": corpus.texts, **lists}
        return self.with_provenance(result, {**parameters_of(self), **used}, seed, inputs, query.model)
