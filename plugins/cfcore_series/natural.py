from typing import Any

import numpy as np
from numpy.typing import NDArray


def natural(values: NDArray[Any]) -> Any:
    """Return a copy with the dtype that numpy would have picked, if that loses nothing."""
    if len({type(value) for value in values.flat}) == 1 and np.isscalar(values.flat[0]):
        return np.array(values.tolist())
    return values.copy()
