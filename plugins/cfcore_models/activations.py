"""Tell whether a network gives logits or probabilities, from its last activation and from its numbers."""

from typing import Literal, TypeAlias

import numpy as np

from cfcore import Floats, ModelError

#: The last step that sets the range of a network's outputs. "linear" is a layer with weights and nothing after it that
#: could keep them within 0 to 1. "unknown" is a step that might, such as a clamp, or a mixture of the others.
Activation: TypeAlias = Literal["linear", "softmax", "sigmoid", "log_softmax", "log_sigmoid", "unknown"]
Scale: TypeAlias = Literal["logits", "probabilities"]

_DECLARE = 'Say what they are: Model(model, output="logits"), or "probabilities", "multi_label" or "score".'

#: Steps of which a softmax, a sigmoid or another map into 0 to 1 can be built.
_BOUNDING = (
    *("clip", "minimum", "normalize", "reciprocal", "exp", "exp2", "exponential", "erf", "erfc"),
    *("tanh", "hard_tanh", "arctan", "sin", "cos", "sign", "softsign"),
)
_SET_BY: dict[str, Activation] = {
    **dict.fromkeys(_BOUNDING, "unknown"),
    **dict.fromkeys(["layer", "matmul", "einsum"], "linear"),
    **dict.fromkeys(["softmax", "sparsemax"], "softmax"),
    **dict.fromkeys(["sigmoid", "hard_sigmoid", "sparse_sigmoid"], "sigmoid"),
    "log_softmax": "log_softmax",
    "log_sigmoid": "log_sigmoid",
}
_COMPOSED: dict[tuple[str, Activation], Activation] = {
    ("log", "softmax"): "log_softmax",
    ("log", "sigmoid"): "log_sigmoid",
    ("exp", "log_softmax"): "softmax",
    ("exp", "log_sigmoid"): "sigmoid",
    ("clip", "softmax"): "softmax",
    ("clip", "sigmoid"): "sigmoid",
    ("logit", "sigmoid"): "linear",
}


def activation_after(step: str, operands: set[Activation]) -> Activation | None:
    """Return the activation of a step's result, given those of its operands. A constant, such as a weight, has none.

    A step that isn't listed, such as a reshape, a ReLU or a mean, passes on the activation of its operands.
    """
    if not operands:
        return None if _SET_BY.get(step) == "unknown" else _SET_BY.get(step)
    if step in ("matmul", "einsum") and "softmax" in operands:  # It may merge classes, or weigh an ensemble's members.
        return "unknown"
    last = next(iter(operands)) if len(operands) == 1 else "unknown"
    return _COMPOSED.get((step, last)) or _SET_BY.get(step, last)


def scale_of(outputs: Floats, activation: Activation, earlier: Scale | None, *, multi_label: bool) -> Scale:
    """Return the scale of one batch of outputs. `earlier` is that of the batches before it.

    The activation decides wherever it is known. Otherwise only proof counts, so that a batch may be refused, but is
    never read in another way than the rest.
    """
    width = outputs.shape[1]
    if activation == "log_sigmoid" or (activation == "log_softmax" and (multi_label or width == 1)):
        raise ModelError(f"The network's outputs are logarithms of probabilities, and no logits. {_DECLARE}")
    if activation in ("linear", "log_softmax"):
        return "logits"
    bounded = bool((np.abs(outputs - 0.5) <= 0.5 + 1e-6).all())
    normalised = bounded and width > 1 and _sum_to_one(outputs)
    if activation != "unknown":
        normalised &= activation == "softmax" or width == 2  # One sigmoid may come with its complement.
        if normalised or (bounded and (multi_label or width == 1)):
            return "probabilities"
        if activation == "sigmoid" and bounded:
            raise ModelError(
                f"The network ends in {width} sigmoids, which are not the probabilities of exclusive classes. "
                'Declare Model(model, output="multi_label").'
            )
        raise ModelError(f"The network ends in a {activation}, but its outputs are no probabilities. {_DECLARE}")
    if normalised and earlier != "logits":
        return "probabilities"
    if earlier != "probabilities" and (not bounded or (earlier and not normalised)):
        return "logits"
    remedy = 'Declare output="multi_label_logits", or end it in a sigmoid.' if multi_label else _DECLARE
    raise ModelError(f"Neither the network's last step nor its outputs tell logits from probabilities. {remedy}")


def _sum_to_one(outputs: Floats) -> bool:
    """Allow for rounding, which is coarse if all the numbers fit in half precision's 11 bits."""
    half = (np.ldexp(np.frexp(outputs)[0], 11) % 1 == 0).all()
    return bool((np.abs(outputs.sum(axis=1) - 1) <= (0.01 if half else 1e-5)).all())
