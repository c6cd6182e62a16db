"""What the behavioural checks share: their locale, their sample of texts, and patterns."""

import contextlib
import dataclasses
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import SkipValidation

from cfcore import Context, InputError, Model, Plan, Result, component
from cfcore.toolkit import Count, Items, declared_parameters, format_suffix, installed_plugins, parameters_of, suggest
from cfcore_text.behaviour.sample import Sample
from cfcore_text.checks.base import ModelCheck, TextsCheck
from cfcore_text.inputs.corpus import Corpus
from cfcore_text.inputs.texts import Texts
from cfcore_text.patterns.expansion import Template
from cfcore_text.patterns.syntax import Slot, parse
from cfcore_text.strings.locales import LocaleName, get_locale, using_locale
from cfcore_text.strings.pairs import is_pair

#: The most texts that proving one failure's fewest edits may try: enough for every subset of ten.
SHRINK = 1024

_SLOT = re.compile(r"\{[\w|: ]+\}")
_OPTIONS = ("n", "languages", "locale", "batch_size", "text", "label")


@component
class BehaviourCheck(ModelCheck):
    """The base of the behavioural checks, which make a sample of texts and then test the model on it.

    locale: the default locale of generated texts and of perturbations, such as nl or pt_BR.
    """

    locale: LocaleName | None = dataclasses.field(default=None, kw_only=True)

    @abstractmethod
    def sample(self, context: Context) -> Sample:
        """Load or generate the texts."""

    @abstractmethod
    def plan(self, sample: Sample, model: Model, seed: int) -> Plan:
        """Validate the other parameters, and return the work."""

    def prepare(self, context: Context) -> Plan:
        model, parameters = self.load_model(context), parameters_of(self)
        with using_locale(self.locale):
            sample = self.sample(context)
            plan = self.plan(sample, sample.corpus.presented_to(model), context.seed)
            with contextlib.suppress(InputError):  # A process locale that nothing needed may be unreadable.
                parameters["locale"] = get_locale()
        parameters.update(sample.made_from)

        def run() -> Result:
            with using_locale(self.locale):
                result = plan.run()
            notes = list(dict.fromkeys([*result.notes, *model.notes]))
            result = dataclasses.replace(result, notes=notes, cases=sample.corpus.cases_as_given(result.cases))
            inputs = sample.inputs or sample.corpus.inputs()
            return self.with_provenance(result, parameters, context.seed, inputs, model)

        return Plan(run, plan.scores)


@component
class GivenTextsCheck(TextsCheck, BehaviourCheck):
    """The base of the behavioural checks that are given texts. Those in memory are recorded only by their hash."""

    def sample(self, context: Context) -> Sample:
        corpus, texts = self.load_corpus(context), self.texts
        if isinstance(texts, Texts):
            return Sample.generated(corpus, texts, {"texts": texts.origin | {"size": texts.size}})
        return Sample(corpus, made_from={"texts": self.file_name})


@component
class LabelledTextsCheck(GivenTextsCheck):
    """The base of the checks whose texts may have true labels.

    labels: the true label of each text, if `texts` is a list.
    """

    labels: SkipValidation[Sequence[Any] | None] = dataclasses.field(default=None, kw_only=True)

    def sample(self, context: Context) -> Sample:
        sample = super().sample(context)
        if self.labels is not None:
            if sample.corpus.labels is not None:
                raise InputError("labels is given, but the texts come with labels of their own.")
            is_series = hasattr(self.texts, "iloc") and self.texts.ndim == 1  # Labels are aligned by its index.
            corpus = Corpus(self.texts if is_series else sample.corpus.as_given(sample.corpus.texts), self.labels)
            sample = dataclasses.replace(sample, corpus=corpus, made_from={**sample.made_from, "labels": corpus.labels})
        return sample


@component
class PatternCheck(GivenTextsCheck):
    """The base of the checks whose texts are given, or made from a pattern.

    pattern: a template such as "{name} was {good|bad}.", in place of `texts`.
    slots: the values of the pattern's named slots, each a list or a generator.
    n: how many values each of the pattern's generators draws. The default is 3.
    languages: the locales of those generators.
    """

    _: dataclasses.KW_ONLY
    pattern: str | None = None
    slots: Mapping[str, Any] | None = None
    n: Count | None = None
    languages: Items[LocaleName] | None = None

    def __post_init__(self) -> None:
        if (self.pattern is None) == (self.texts is None):
            raise InputError("give either texts or a pattern.")
        of_patterns = [name for name in ("slots", "n", "languages") if getattr(self, name)]
        if stray := of_patterns if self.pattern is None else self.file_keys_given():
            raise InputError(f"{stray[0]} has no use with {'texts' if self.pattern is None else 'a pattern'}.")

    def sample(self, context: Context) -> Sample:
        if self.pattern is None:
            return super().sample(context)
        texts = Template(self.pattern, self.slots or {}, self.languages).fill(self.n or 3, context.seed)
        made_from = {key: each for key, each in texts.origin.items() if key != "seed"}
        return Sample.generated(Corpus(texts), texts, made_from)


def pattern_or(check: type[PatternCheck], texts: object, options: dict[str, Any]) -> dict[str, Any]:
    """Sort a Python call's arguments into a `PatternCheck`'s. Keywords that it doesn't know fill slots."""
    if isinstance(texts, tuple) and is_pair(texts) and any(_SLOT.search(part) for part in texts):
        raise InputError("A pattern is one string, and can't make pairs. Pass a list of texts or of pairs.")
    slots = {part.name for part in parse(texts) if isinstance(part, Slot)} if isinstance(texts, str) else set()
    known: dict[str, Any] = {name: options.pop(name) for name in _OPTIONS if name in options.keys() - slots}
    if options and not isinstance(texts, str):
        name = next(iter(options))
        own = declared_parameters(check).keys() - declared_parameters(PatternCheck).keys()
        raise InputError(f"{name}: no such parameter. {suggest(name, [*_OPTIONS, *own, 'seed'])}")
    is_plain = isinstance(texts, str) and "{" not in texts
    if is_plain and installed_plugins().built_ins("readers", format_suffix(Path(str(texts)))[1:]):
        raise InputError(f"A string is a pattern, but {texts!r} looks like a file. Pass load_texts({texts!r}).")
    return {"pattern" if isinstance(texts, str) else "texts": texts, "slots": options or None, **known}
