from typing import Annotated

from pydantic import Field

from cfcore import Floats, component
from cfcore.toolkit import Number
from cfcore_series.distances.base import PairByPairDistance
from cfcore_series.kernels import require_numba


@component
class LCSS(PairByPairDistance):
    """The longest common subsequence distance (Vlachos, Kollios and Gunopulos 2002), computed by tslearn.

    1 minus the length of the longest common subsequence over the length of the shorter series.

    eps: two steps match if their Euclidean distance over all channels is at most this.
    """

    eps: Annotated[Number, Field(ge=0, allow_inf_nan=False)] = 1.0

    bounds = (0, 1)

    def _between(self, a: Floats, b: Floats) -> float:
        require_numba()
        from tslearn.metrics import lcss

        return 1 - float(lcss(a.T, b.T, eps=self.eps))
