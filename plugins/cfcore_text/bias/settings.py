"""The options of an audit, the same in Python and in a config."""

import dataclasses
from numbers import Integral
from typing import Annotated, Any

import pydantic

from cfcore import InputError, Model, component
from cfcore.toolkit import Count, Number, check_scope
from cfcore_text.checks.answers import Question
from cfcore_text.concepts.table import Language


def _positive_integer(value: object) -> int | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"expected a positive integer, but got {value!r}.")
    return int(value)


_Cap = Annotated[int | None, pydantic.BeforeValidator(_positive_integer)]


@component
class Settings:
    _: dataclasses.KW_ONLY
    lang: Language = "en"
    use_tokenizer: bool = False
    respect_function: bool = True
    max_counterfactual_samples: _Cap = None
    max_counterfactual_samples_per_text: _Cap = None
    target_class: Any = None
    threshold: Annotated[Number, pydantic.Field(gt=0, lt=1)] | None = None
    tolerance: Annotated[Number, pydantic.Field(ge=0, lt=1)] = 0.02
    batch_size: Count = 1024

    @check_scope()
    def question(self, predictor: Any) -> Question:
        return Question(Model(predictor, batch_size=self.batch_size), self.target_class, self.threshold)
