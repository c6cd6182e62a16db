"""The forms in which a user may give a perturbation."""

from typing import TYPE_CHECKING, Annotated, Any

import pydantic

from cfcore import resolve
from cfcore.toolkit import component_schema
from cfcore_text.contracts import Perturbation
from cfcore_text.perturbations.custom import OneToOnePerturbation


def as_perturbation(spec: object) -> Perturbation:
    """Take an instance, a class, a name, a mapping with ``use``, or a function from one text to another."""
    is_function = callable(spec) and not isinstance(spec, type | Perturbation)
    return OneToOnePerturbation(spec) if is_function else resolve(Perturbation, spec)  # type: ignore[arg-type]


if TYPE_CHECKING:
    AnyPerturbation = Any
else:
    AnyPerturbation = Annotated[Perturbation, pydantic.PlainValidator(as_perturbation), component_schema(Perturbation)]
