"""What the behavioural checks share: their model, their texts and their record."""

import contextlib
import dataclasses
from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import Executor
from os import PathLike, fspath
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

import pydantic

from cfcore import Check, Context, InputError, Model, Plan, Provenance, Result, component, resolve, run_check
from cfcore.toolkit import (
    Count,
    Items,
    component_schema,
    declared_parameters,
    full_name,
    installed_plugins,
    located,
    parameters_of,
    suggest,
)
from cfcore_text.behaviour.sample import Sample
from cfcore_text.contracts import Perturbation
from cfcore_text.inputs.corpus import read_corpus
from cfcore_text.inputs.files import TextFileKeys
from cfcore_text.inputs.texts import Texts
from cfcore_text.patterns.expansion import Template
from cfcore_text.patterns.syntax import Slot, parse
from cfcore_text.perturbations.custom import OneToOnePerturbation
from cfcore_text.strings.locales import LocaleName, get_locale, using_locale

#: The most texts that proving one failure's fewest edits may try: enough for every subset of ten.
SHRINK = 1024

_OPTIONS = ("n", "languages", "locale", "batch_size")


def _perturbation(spec: object) -> Perturbation:
    is_function = callable(spec) and not isinstance(spec, type | Perturbation)
    return OneToOnePerturbation(spec) if is_function else resolve(Perturbation, spec)  # type: ignore[arg-type]


if TYPE_CHECKING:
    AnyPerturbation = Any
else:
    #: An instance, a class, a name, a mapping with ``use``, or a function from a text to another.
    AnyPerturbation = Annotated[Perturbation, pydantic.PlainValidator(_perturbation), component_schema(Perturbation)]


@dataclasses.dataclass(frozen=True)
class Work:
    """A check whose inputs are valid. `made_from` is what its record should say in place of the parameters given."""

    run: Callable[[], Result]
    scores: Collection[str]
    inputs: Mapping[str, object]
    made_from: Mapping[str, Any]


@component
class ModelCheck(Check):
    """A check that Python calls and configs run alike. Its parameters hold objects or, in a config, references."""

    _: dataclasses.KW_ONLY
    model: Any
    batch_size: Count = 1024
    locale: LocaleName | None = None

    @abstractmethod
    def work(self, model: Model, context: Context) -> Work:
        """Load and validate the inputs."""

    def with_seed(self, seed: int, executor: Executor | None = None) -> Result:
        return run_check(self, seed=seed, executor=executor)

    def prepare(self, context: Context) -> Plan:
        with located("model"):
            model = Model(context.model(self.model), batch_size=self.batch_size)
        record = {"use": full_name(self), **parameters_of(self)}
        with using_locale(self.locale):
            work = self.work(model, context)
            with contextlib.suppress(InputError):  # A process locale that nothing needed may be unreadable.
                record["locale"] = get_locale()

        def run() -> Result:
            result = work.run()
            return dataclasses.replace(
                result,
                name=record["use"],
                notes=list(dict.fromkeys([*result.notes, *model.notes])),
                provenance=Provenance.record(record | dict(work.made_from), context.seed, work.inputs, model),
            )

        return Plan(run, work.scores)


@component
class TextsCheck(TextFileKeys, ModelCheck):
    """A check of texts that are given."""

    _: dataclasses.KW_ONLY
    texts: Any = None

    @abstractmethod
    def plan(self, sample: Sample, model: Model, seed: int) -> Plan:
        """Validate what is left, and return the work."""

    def work(self, model: Model, context: Context) -> Work:
        sample = self.sample(context)
        plan = self.plan(sample, model, context.seed)
        return Work(plan.run, plan.scores or (), sample.corpus.inputs(), sample.made_from)

    def sample(self, context: Context) -> Sample:
        if self.texts is None:
            raise InputError("texts must be given.")
        if isinstance(self.texts, str | PathLike):
            with located("texts"):
                file = self.read_texts(context.path(name := fspath(self.texts)))
                return Sample(read_corpus(file), made_from={"texts": name})
        self.require_no_file_keys()
        if isinstance(self.texts, Texts):
            return Sample.generated(self.texts, {"texts": self.texts.origin | {"size": self.texts.size}})
        return Sample(read_corpus(self.texts), made_from={"texts": None})


@component
class PatternCheck(TextsCheck):
    """A check of texts that are given, or made from a pattern."""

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
        return Sample.generated(texts, {key: value for key, value in texts.origin.items() if key != "seed"})


def pattern_or(check: type[PatternCheck], texts: object, options: dict[str, Any]) -> dict[str, Any]:
    """Sort a Python call's arguments into a `PatternCheck`'s. Keywords that it doesn't know fill slots."""
    slots = {part.name for part in parse(texts) if isinstance(part, Slot)} if isinstance(texts, str) else set()
    known: dict[str, Any] = {name: options.pop(name) for name in _OPTIONS if name in options.keys() - slots}
    if options and not isinstance(texts, str):
        name = next(iter(options))
        own = declared_parameters(check).keys() - declared_parameters(PatternCheck).keys()
        raise InputError(f"{name}: no such parameter. {suggest(name, [*_OPTIONS, *own, 'seed'])}")
    if (
        isinstance(texts, str)
        and "{" not in texts
        and installed_plugins().built_ins("readers", PurePath(texts).suffix.lower()[1:])
    ):
        raise InputError(f"A string is a pattern, but {texts!r} looks like a file. Pass load_texts({texts!r}).")
    return {"pattern" if isinstance(texts, str) else "texts": texts, "slots": options or None, **known}
