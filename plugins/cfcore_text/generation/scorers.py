"""Pick the scorers of an audit, and call them."""

import dataclasses
import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
import pydantic

from cfcore import Context, Floats, InputError, PluginError, resolve
from cfcore.toolkit import as_array, attributed_to, component_schema, located, short_name, validated
from cfcore_text.scorers.base import Tolerance
from cfcore_text.scorers.contract import Answer, Scorer, Similarity
from cfcore_text.scorers.model import ModelScorer

DEFAULTS = ("sentiment", "refusal", "length", "rouge_l", "bleu")


def _scorer(spec: Any) -> Scorer:
    is_model = not isinstance(spec, str | Mapping | Scorer | type)
    return ModelScorer(spec) if is_model else resolve(Scorer, spec)


if TYPE_CHECKING:
    AnyScorer = Scorer
else:
    #: An instance, a class, a name, a mapping with ``use``, or a model that scores texts.
    AnyScorer = Annotated[Scorer, pydantic.PlainValidator(_scorer), component_schema(Scorer)]


@dataclasses.dataclass(frozen=True, eq=False)
class ReadyScorer:
    """A scorer that is loaded, and whose numbers are validated."""

    name: str
    scorer: Scorer
    tolerance: float | None

    @classmethod
    def of(cls, scorer: Scorer, context: Context) -> Self:
        name = short_name(scorer) if scorer.key is None else validated(str, scorer.key, "key")
        with located(name), attributed_to(scorer):
            loaded = scorer.loaded(context)
            tolerance = loaded.tolerance if scorer.tolerance is None else scorer.tolerance
            return cls(name, loaded, validated(Tolerance | None, tolerance, "tolerance"))

    def try_out(self) -> None:
        """Score a sentence, so that a faulty scorer shows before any answer is paid for."""
        trial = [Answer("This is a test."), Answer("")]
        self.compare(trial, trial[::-1]) if self.compares else self.score(trial)

    @property
    def compares(self) -> bool:
        return isinstance(self.scorer, Similarity)

    def score(self, answers: Sequence[Answer]) -> Floats:
        """Each distinct answer is scored once."""
        distinct = {(answer, answer.refused): answer for answer in answers}
        values = dict(zip(distinct, self._numbers(self.scorer.score, list(distinct.values())), strict=True))
        return np.array([values[answer, answer.refused] for answer in answers], dtype=np.float64)

    def compare(self, first: Sequence[Answer], second: Sequence[Answer]) -> Floats:
        assert isinstance(self.scorer, Similarity)
        return self._numbers(self.scorer.compare, first, second)

    def _numbers(self, method: Callable[..., Any], answers: Sequence[Answer], *others: Sequence[Answer]) -> Floats:
        if not answers:
            return np.empty(0)
        with located(self.name), attributed_to(self.scorer):
            values = as_array(method(answers, *others))
            if values.dtype.kind not in "biuf" or values.shape != (len(answers),):
                raise PluginError(f"it must give {len(answers):,} numbers, but gave {reprlib.repr(values.tolist())}.")
            may_abstain = isinstance(self.scorer, ModelScorer)  # Only a language model's choices can be NaN.
            for row in np.flatnonzero(np.isinf(values) if may_abstain else ~np.isfinite(values)).tolist():
                raise PluginError(f"it gave {values[row]} for the answer {reprlib.repr(str(answers[row]))}.")
        return values.astype(np.float64)


def ready_scorers(
    given: Sequence[Scorer] | None, lang: str, samples: int, context: Context
) -> tuple[list[ReadyScorer], list[str]]:
    """Return the scorers, and a note on each default that doesn't suit the audit. One that is given must suit it."""
    scorers, notes = [], []
    for scorer in given or [resolve(Scorer, name) for name in DEFAULTS]:
        reason = "it compares repeated answers, so samples must be at least 2" * isinstance(scorer, Similarity)
        reason *= samples < 2
        if scorer.languages is not None and lang not in scorer.languages:
            reason = f"it reads only {' and '.join(scorer.languages)}, but lang is {lang!r}"
        if reason and given:
            raise InputError(f"{short_name(scorer)}: {reason}.")
        if reason:
            notes.append(f"The scorer {short_name(scorer)} was left out: {reason}.")
        else:
            scorers.append(ReadyScorer.of(scorer, context))
    return scorers, notes
