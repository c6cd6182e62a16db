"""Find the last activation of a Keras model from its graph of layers, on any backend. No input is needed."""

import re
from typing import Any

from cfcore_models.activations import Activation, activation_after


def last_activation(model: Any) -> Activation:
    import keras

    try:
        outputs = getattr(model, "outputs", None)
        if outputs is None:  # A subclass has no graph until it is called on a symbolic tensor.
            outputs = model.call(keras.KerasTensor((None, *model.get_build_config()["input_shape"][1:])))
        if isinstance(named := getattr(model, "output", outputs), dict) and "logits" in named:
            outputs = named["logits"]
        [output] = keras.tree.flatten(outputs)
        return _activation_of(output)
    except Exception:  # Code that uses the backend directly fails on symbolic tensors, in any way.
        return "unknown"


def _activation_of(tensor: Any) -> Activation:
    import keras

    if not hasattr(tensor, "_keras_history") or isinstance(tensor._keras_history[0], keras.layers.InputLayer):
        return "linear"
    operation, node_index, output_index = tensor._keras_history
    node = operation._inbound_nodes[node_index]
    if _holds_other_steps(operation):
        outputs = operation.call(*node.arguments.args, **node.arguments.kwargs)
        return _activation_of(keras.tree.flatten(outputs)[output_index])
    step, weighted = _step_of(operation, node), bool(getattr(operation, "weights", None))
    if step is None or tensor.dtype == "bool":
        return "unknown"
    if not weighted and (own := activation_after(step, set())) and own != "linear":
        return own
    operands: set[Activation] = {"linear"} if weighted else {_activation_of(each) for each in node.input_tensors}
    return activation_after(step, operands) or "unknown"


def _holds_other_steps(operation: Any) -> bool:
    import keras

    containers = keras.Model, keras.layers.Lambda, keras.layers.Wrapper, keras.layers.TorchModuleWrapper
    nested = hasattr(operation, "layers") or hasattr(operation, "forward_layer") or hasattr(operation, "cell")
    return nested or isinstance(operation, containers) or not type(operation).__module__.startswith("keras.")


def _step_of(operation: Any, node: Any) -> str | None:
    """Return the name that `activation_after` knows, or None for an activation function of the user's own."""
    if function := getattr(operation, "activation", None):
        return getattr(function, "__name__", None) if function.__module__.startswith("keras.") else None
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", type(operation).__name__).lower()
    if "divide" in name and any(each is node.arguments.args[-1] for each in node.input_tensors):
        return "normalize"
    return "clip" if getattr(operation, "max_value", None) is not None else name
