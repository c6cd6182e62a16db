"""Count the rows that a model is asked about, and stop at a limit."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore.errors import InputError
from cfcore.model.adapter import Inputs, Method, Model
from cfcore.model.probe import Probe


class MeteredModel(Model):
    """Wraps a `Model`, and counts in ``rows`` the inputs that it is called on. It is never probed.

    free: an array, such as the training set, whose predictions are cached in ``remembered`` and never counted.
    """

    def __init__(
        self, model: Model, free: NDArray[Any], remembered: Mapping[Method, NDArray[Any]] | None = None
    ) -> None:
        super().__init__(model, batch_size=model.batch_size, present=lambda batch: batch)
        self._meters.append(self._count)  # Any Model that is wrapped around this one calls it too.
        self._model, self._free, self.remembered = model, free, dict(remembered or {})
        self._probe = Probe()
        self.end_probe()
        self.restart(None)

    def restart(self, limit: int | None) -> None:
        """Count from 0 again. A batch that would pass `limit` raises an `InputError`."""
        self.rows, self._limit = 0, limit
        #: Whether a batch was refused. The caller may have swallowed the error.
        self.exceeded = False

    def _count(self, rows: int) -> None:
        if self._limit is not None and self.rows + rows > self._limit:
            self.exceeded = True
            raise InputError(f"the budget of {self._limit:,} model rows is spent.")
        self.rows += rows

    def _call(self, method: Method, inputs: Inputs) -> NDArray[Any]:
        if not (isinstance(inputs, np.ndarray) and np.array_equal(inputs, self._free, equal_nan=True)):
            return super()._call(method, inputs)
        if method not in self.remembered:
            self.remembered[method] = self._model._call(method, inputs)
        return self.remembered[method].copy()
