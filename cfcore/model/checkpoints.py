"""Verify a model's stored answers row by row, which covers more of them than whole batches would."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cfcore.errors import StaleCheckpoints
from cfcore.execution import Reuse, spot_check
from cfcore.model.noise import FLOAT_NOISE, changes, within_noise
from cfcore.model.probe import Ask, Rows

_AT_LEAST = 16


def verify_stored(
    stored: Mapping[int, tuple[Any, int]], rows_of: Callable[[int], Rows], ask: Ask, reuse: Reuse
) -> None:
    """Raise `StaleCheckpoints` unless a sample of the rows that each earlier run stored gets the same answers."""
    for run in sorted({run for _, run in stored.values()}):
        batches = {number: answer for number, (answer, own) in stored.items() if own == run}
        rows = np.concatenate([rows_of(number) for number in batches])
        picked = spot_check(len(rows), _AT_LEAST, reuse.seed)
        if len({answers.shape[1:] for answers in batches.values()}) > 1:
            raise StaleCheckpoints
        before, now = np.concatenate(list(batches.values()))[picked], ask(rows[picked])
        if (moved := changes(before, now)).max() > FLOAT_NOISE:
            # Half precision rounds differently in other batches. Only the very same batch tells that from a change.
            number = next(number for number in batches if rows[picked[moved.argmax()]] in rows_of(number))
            if not (within_noise(before, now) and _same(batches[number], ask(rows_of(number)))):
                raise StaleCheckpoints
        reuse.count("stored answers of a model", len(rows), len(picked))


def _same(first: NDArray[Any], second: NDArray[Any]) -> bool:
    return bool(changes(first, second).max() <= FLOAT_NOISE)
