"""The parameters that all built-in scorers have."""

import dataclasses
from typing import Annotated

from pydantic import Field

from cfcore import component
from cfcore.toolkit import Number

Tolerance = Annotated[Number, Field(ge=0, allow_inf_nan=False)]


@component
class ScorerKeys:
    """The parameters of every built-in scorer.

    key: its name in results.
    tolerance: what a gap between groups must exceed to be a finding. None stands for 0.02 standard deviations.
    """

    _: dataclasses.KW_ONLY
    key: Annotated[str, Field(min_length=1)] | None = None
    tolerance: Tolerance | None = 0.02
