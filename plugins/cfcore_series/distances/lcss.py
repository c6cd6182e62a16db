"""The longest common subsequence distance."""

from typing import Annotated

from pydantic import Field

from cfcore import Floats, component
from cfcore.toolkit import Number
from cfcore_series.distances.base import PairByPairDistance
from cfcore_series.kernels import require_numba


@component
class LCSS(PairByPairDistance):
    """The longest common subsequence distance (Vlachos, Kollios and Gunopulos 2002), computed by tslearn.

    It is 1 - L / T, where L is the length of the longest common subsequence and T that of the shorter series. Steps
    that match nothing are skipped, so the size of an outlier does not matter. Lengths may differ.

    eps: two steps match if their Euclidean distance over all channels is at most this, in the data's unit.
    """

    eps: Annotated[Number, Field(ge=0, allow_inf_nan=False)] = 1.0

    bounds = (0, 1)

    def _between(self, a: Floats, b: Floats) -> float:
        require_numba()
        from tslearn.metrics import lcss

        # tslearn compiles again for each memory layout, and prints each array unless it is told the backend.
        return 1 - float(lcss(a.T.copy(), b.T.copy(), eps=self.eps, be="numpy"))
