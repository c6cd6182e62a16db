"""The Adam optimiser (Kingma and Ba 2015), with its usual decay rates."""

import numpy as np

from cfcore import Floats

_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.999
#: Smaller than usual, since the gradient of a mean over a long series is small too.
EPSILON = 1e-16


class Adam:
    """Keeps running means of the gradient and of its square."""

    def __init__(self) -> None:
        self._mean, self._square, self._steps = np.zeros(1), np.zeros(1), 0

    def step(self, gradient: Floats, learning_rate: float) -> Floats:
        """Return what to add to the parameters."""
        self._steps += 1
        self._mean = _MEAN_DECAY * self._mean + (1 - _MEAN_DECAY) * gradient
        self._square = _SQUARE_DECAY * self._square + (1 - _SQUARE_DECAY) * np.square(gradient)
        mean, square = self._mean / (1 - _MEAN_DECAY**self._steps), self._square / (1 - _SQUARE_DECAY**self._steps)
        return np.asarray(-learning_rate * mean / (np.sqrt(square) + EPSILON))
