"""The scale of a model's numbers: what a result calls them, their range, and how many digits it shows."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from cfcore import Floats, InputError, Model

#: Differences this small, in the unit of their scale, come from rounding.
RESOLUTION = 1e-12
#: The share of a value that rounding may change, in single and in double precision.
_SINGLE, _DOUBLE = 1e-6, 1e-13


@dataclass(frozen=True)
class Scale:
    """That of a probability, or of a margin or a score, which have units of their own."""

    #: In full, as "P(toxic)", and in brief, as "P".
    name: str
    symbol: str = "P"
    #: What tolerances are shares of: 1 for a probability, and else the standard deviation of the values.
    unit: float = 1
    #: The largest size of a value, and of a change.
    limit: float = 1
    #: How much a model's answer to one text may differ from batch to batch, by rounding alone.
    rounding: float = _SINGLE
    #: The `Score.scale` of what is measured on it.
    kind: str | None = None

    @classmethod
    def of(cls, kind: str, target: Any, values: Floats, *, negated: bool = False) -> Self:
        """`kind` is the model's `scale`. A score is `negated` if the target is the class below its threshold."""
        if kind not in ("margins", "score"):
            return cls(f"P({target})")
        in_single = (np.ldexp(np.frexp(values)[0], 24) % 1 == 0).all() and (values % 1).any()
        noise = (_SINGLE if in_single else _DOUBLE) * float(np.abs(values).max(initial=kind == "margins"))
        unit = max(float(values.std()) if len(values) else 0, 100 * noise) or 1  # Rounding alone is no spread.
        symbol = "the margin" if kind == "margins" else "the negated score" if negated else "the score"
        name = f"margin({target})" if kind == "margins" else symbol.removeprefix("the ")
        return cls(name, symbol, unit, math.inf, max(noise, _SINGLE * unit), kind)

    @property
    def bounded(self) -> bool:
        return math.isfinite(self.limit)

    @property
    def resolution(self) -> float:
        return RESOLUTION * self.unit

    @property
    def form(self) -> str:
        """The format of a value or a change."""
        if not self.bounded and self.unit <= 100 * self.rounding:  # All values are the same.
            return ".4g"
        return f".{max(0, 3 - math.ceil(math.log10(self.unit)))}f"

    def notes(self) -> list[str]:
        if self.bounded:
            return []
        what = "margins from its decision function" if self.symbol == "the margin" else "scores in its own units"
        return [f"The model gives no probabilities, so values, effects and gaps are {what}."]


def require_tolerance(tolerance: float | None, model: Model, name: str = "tolerance") -> None:
    """Refuse a tolerance that no change of a probability could exceed."""
    if tolerance is not None and tolerance >= 1 and model.scale not in ("margins", "score"):
        raise InputError(f"{name}: it must be less than 1 for a model of probabilities, but is {tolerance:g}.")
