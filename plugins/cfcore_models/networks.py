"""What torch modules and Keras models share: batches of one shape, and outputs that are read as logits."""

import abc
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cfcore import Declared, Floats, ModelError, ModelInterface
from cfcore.toolkit import Output, as_array
from cfcore_models.activations import Activation, Scale, scale_of

#: From weights on some outputs to the gradient of their weighted sum.
PullBack: TypeAlias = Callable[[Floats], Any]

#: Stands for a probability of 0 in a logarithm.
_TINY = 1e-37
_FLOAT16_WEIGHT = 2.0**12


class Network(abc.ABC):
    """Calls a neural network, and differentiates it.

    A `ModelInterface` says what it gives before the first call, and only a call shows what a network gives. So unless
    `output` is known, the interface gives logits, and probabilities are turned into their logarithms.
    """

    def __init__(self, model: Any, declared: Declared) -> None:
        self.model = model
        self.notes: set[str] = set()
        self.activation: Activation = "unknown"
        self._multi_label = declared.output == "multi_label"
        #: What the network itself gives, if that need not be found out.
        self.output: Output | None = None if self._multi_label else declared.output
        self._scale: Scale | None = None

    @abc.abstractmethod
    def call(self, inputs: Any) -> Any:
        """Return the outputs for an array or a list of texts, and set `activation` if it can be told."""

    @abc.abstractmethod
    def differentiate(self, inputs: Floats) -> tuple[Any, PullBack]:
        """Like `call`, with a function that takes weights in the shape of the outputs."""

    def interface(self) -> ModelInterface:
        classes = getattr(self.model, "classes_", None)
        output = self.output or ("multi_label_logits" if self._multi_label else "logits")
        return ModelInterface(self.predict, classes=classes, notes=self.notes, output=output, vjp=self.vjp)

    def predict(self, batch: Any) -> Floats:
        groups = list(_groups(batch))
        outputs = [_rows(self.call(inputs), len(rows)) for rows, inputs in groups]
        return self._read(_in_order(outputs, groups))[0]

    def vjp(self, batch: Any) -> tuple[Floats, PullBack]:
        groups = list(_groups(batch))
        calls = [self.differentiate(inputs) for _, inputs in groups]
        outputs = [_rows(output, len(rows)) for (output, _), (rows, _) in zip(calls, groups, strict=True)]
        answers, to_outputs = self._read(_in_order(outputs, groups))

        def pull_back(weights: Floats) -> list[NDArray[Any]]:
            weights = to_outputs(weights)
            gradients: dict[int, NDArray[Any]] = {}
            for (output, to_inputs), (rows, _) in zip(calls, groups, strict=True):
                # The reciprocal of a small probability would overflow a float16.
                most = _FLOAT16_WEIGHT if re.search(r"\bfloat16", str(output.dtype)) else np.inf
                scales = np.maximum(np.abs(weights[rows]).max(axis=1) / most, 1)
                scaled = as_array(to_inputs((weights[rows].T / scales).T.reshape(output.shape)))
                gradients.update(zip(rows, (scaled.T * scales).T, strict=True))
            return [gradients[row] for row in range(len(weights))]

        return answers, pull_back

    def note_scale(self, scale: Scale) -> None:
        reason = f"since it ends in a {self.activation.replace('_', '-')}{' layer' * (self.activation == 'linear')}"
        if self.activation == "unknown":
            reason = "since some are outside 0 to 1" if scale == "logits" else "since each row sums to 1"
        self.notes.add(f"The network's outputs are read as {scale}, {reason}.")

    def _read(self, outputs: Floats) -> tuple[Floats, PullBack]:
        """Return what the interface gives, and the chain rule's step from that back to `outputs`."""
        if not self.output:
            if np.isnan(outputs).any():
                raise ModelError("The network's outputs hold NaN. Do its inputs, or its weights?")
            self._scale = scale_of(outputs, self.activation, self._scale, multi_label=self._multi_label)
            self.note_scale(self._scale)
        if self._scale != "probabilities":
            return outputs, lambda weights: weights
        p, q = np.maximum([outputs, 1 - outputs], _TINY)
        if self._multi_label or outputs.shape[1] == 1:
            return np.log(p / q), lambda weights: weights / (p * q)
        return np.log(p), lambda weights: weights / p


def logits_in(output: Any) -> Any:
    """Return the one tensor that a network gave, which may be under the name ``logits``."""
    if isinstance(output, Mapping) and "logits" in output:
        return output["logits"]
    if hasattr(output, "logits"):
        return output.logits
    parts = list(output.values()) if isinstance(output, Mapping) else output
    if not isinstance(parts, tuple | list) or not any(getattr(part, "ndim", 0) for part in parts):
        return output
    if len(parts) > 1:
        raise ModelError(f"The network returned {len(parts)} outputs. Return one, or a dict with one named 'logits'.")
    return parts[0]


def _groups(batch: Any) -> Iterator[tuple[list[int], Any]]:
    """Yield row numbers with their inputs. Series of unequal length go in an array for each length, unpadded."""
    if isinstance(batch, list | tuple) and _is_text(batch[0]):
        yield list(range(len(batch))), list(batch)
    elif isinstance(batch, list | tuple):
        items, alike = [as_array(item) for item in batch], defaultdict(list)
        for row, item in enumerate(items):
            alike[item.shape].append(row)
        yield from ((rows, np.stack([items[row] for row in rows])) for rows in alike.values())
    elif getattr(getattr(batch, "index", None), "nlevels", 1) > 1:  # A long panel has a row for each step.
        yield from _groups([steps for _, steps in batch.groupby(level=0, sort=False)])
    else:
        array = as_array(batch)
        if array.dtype.kind in "OU" and _is_text(array.flat[0]):
            yield from _groups(array.tolist())
        elif array.dtype.hasobject and np.ndim(array.flat[0]):  # A nested panel has a series in each cell.
            yield from _groups([np.array(cells.tolist()) for cells in array])
        else:
            yield list(range(len(array))), array.astype(np.float64) if array.dtype.hasobject else array


def _is_text(item: Any) -> bool:
    return isinstance(item[0] if isinstance(item, list | tuple) and item else item, str)


def _rows(output: Any, count: int) -> Floats:
    """Return a row for each input, also where a batch of one has been squeezed."""
    array = as_array(output)
    if array.dtype.kind not in "fV" and array.dtype.name != "bfloat16":
        raise ModelError("The network gives labels, not logits or probabilities. Give it a predict method for those.")
    if (array.shape[:1] != (count,) and count > 1) or sum(size > 1 for size in array.shape) > 1 + (count > 1):
        raise ModelError(f"The network was given {count} inputs but returned the shape {array.shape}, not a row each.")
    return array.astype(np.float64).reshape(count, -1)


def _in_order(outputs: list[Floats], groups: list[tuple[list[int], Any]]) -> Floats:
    if len({each.shape[1] for each in outputs}) > 1:
        raise ModelError("The network's number of outputs depends on the length of the series.")
    return np.concatenate(outputs)[np.argsort([row for rows, _ in groups for row in rows])]
