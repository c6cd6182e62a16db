"""What the audits of classifiers and of generative models share: their concepts, and the record of those."""

import dataclasses
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

import stopwordsiso

from cfcore import Context, Provenance, Result, Use, component
from cfcore.toolkit import installed_plugins, located
from cfcore_text.bias.table import Counterfactuals
from cfcore_text.checks.base import or_instance_of
from cfcore_text.concepts.installed import built_in_concepts, notes_on_unused, reference_to, select_concepts
from cfcore_text.concepts.table import Concept, Language, aliases_of
from cfcore_text.swaps.grammar import Grammar, describe_grammar, is_built_in
from cfcore_text.swaps.pairs import PairSwapper
from cfcore_text.swaps.swapper import Swapper


@component
class ConceptKeys:
    """The parameters that say what an audit swaps.

    concepts: names of concepts or packs, .toml files and folders of them. Without any, all the built-in ones.
    lang: the language of the texts, which picks the concepts and the grammar.
    grammar: the grammar for every concept, such as "dutch/nl". "plain" swaps word for word, with no grammar.
    use_tokenizer: if True, a keyword must be a token of its own, so hashtags and hyphenated words are left alone.
    """

    _: dataclasses.KW_ONLY
    concepts: tuple[Annotated[str, or_instance_of(Concept)], ...] | None = None
    lang: Language = "en"
    grammar: Use[Grammar] | None = None
    use_tokenizer: bool = False

    def swappers(self, context: Context, *, paired: bool = False, same_form: bool = True) -> list[Swapper]:
        swapper = PairSwapper if paired else Swapper
        with located("concepts"):
            return [
                swapper(concept, own_tokens=self.use_tokenizer, same_form=same_form, grammar=self.grammar)
                for concept in select_concepts(self.concepts or (), self.lang, context)
            ]

    def notes_on_swaps(self, swaps: Counterfactuals) -> Iterator[str]:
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


def with_aliases(result: Result, swaps: Counterfactuals) -> Result:
    """Let a search of the report find a group by any of its keywords, as "Dutch" by "Holland".

    The built-in groups have English names in every language, so their English keywords count too.
    """
    concepts = [swapper.concept for swapper in swaps.swappers]
    english = [twin for each in concepts if each.lang != "en" for twin in built_in_concepts("en", each.name)]
    own = aliases_of(concepts)
    aliases = {group: words for group, words in aliases_of([*concepts, *english]).items() if group in own}
    return dataclasses.replace(result, guide=dataclasses.replace(result.guide, aliases=aliases))


def provenance_of(swaps: Counterfactuals, check: Mapping[str, Any], seed: int, *models: Any) -> Provenance:
    """Record a check's keys, with the concepts that were used and any third party's grammar."""
    check = {**check, "concepts": [reference_to(each.concept) for each in swaps.swappers]}
    grammars = {type(each.grammar): each.grammar for each in swaps.swappers}
    if len(grammars) == 1 and not is_built_in(grammar := swaps.swappers[0].grammar):
        check["grammar"] = grammar
    lists = {f"concept {each.concept.name}": repr(vars(each.concept)) for each in swaps.swappers}
    provenance, registry = Provenance.record(check, seed, swaps.corpus.inputs() | lists, *models), installed_plugins()
    providers = [plugin for name in swaps.tallies for plugin in registry.third_parties(name.rpartition("/")[0])]
    providers += [entry.plugin for entry in map(registry.identify, grammars) if entry and not entry.plugin.built_in]
    provenance.versions.update({plugin.package: plugin.version for plugin in providers})
    return provenance
