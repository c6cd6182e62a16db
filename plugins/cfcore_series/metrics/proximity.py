"""How close counterfactuals are to their queries."""

from typing import Annotated, Any

from pydantic import Field, ValidationInfo, field_validator

from cfcore import Floats, InputError, Use, component, named
from cfcore.toolkit import Number, full_name, parameters_of
from cfcore_series.contracts import Distance
from cfcore_series.evaluation.pairs import Pairs
from cfcore_series.metrics.base import SeriesMetric, distance_label


@component
class Proximity(SeriesMetric):
    """How close counterfactuals are to their queries (Delaney et al. 2021).

    The score is the mean of 1 / (1 + d(x, c)) over each query x and its counterfactual c, so no change scores 1.

    p: the order of the lp distance. Given without a distance, it selects lp.
    distance: the distance d. The default is dtw, or lp if p is given.
    """

    p: Annotated[Number, Field(gt=0)] | None = None
    distance: Use[Distance] = named(None)

    better = "higher"
    bounds = (0, 1)

    @field_validator("distance", mode="before")
    @classmethod
    def _apply_p(cls, spec: Any, info: ValidationInfo) -> Any:
        p = info.data.get("p")
        if p is None:
            return "dtw" if spec is None else spec
        return {"use": "lp", "p": p} if spec in (None, "lp", {"use": "lp"}) else spec

    def __post_init__(self) -> None:
        if self.p is not None and full_name(self.distance) == "lp" and parameters_of(self.distance)["p"] != self.p:
            raise InputError(f"p={self.p:g} contradicts the distance {self.distance}.")

    def name(self) -> str:
        return f"proximity_{distance_label(self.distance)}"

    def measure(self, pairs: Pairs) -> Floats:
        if self.p is not None and full_name(self.distance) != "lp":
            pairs.note(f"{self.name()}: p={self.p:g} was not used, as it belongs to the lp distance.")
        return 1 / (1 + pairs.distances(self.distance))
