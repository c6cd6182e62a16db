"""Find the last activation of a Keras model from its graph of layers, on any backend. No input is needed."""

import re
from typing import Any

from cfcore_models.networks.activations import Activation, activation_after

_INNER_LAYERS = ("layers", "forward_layer", "cell")
_LIBRARIES = ("keras", "tensorflow", "jax", "torch")


def last_activation(model: Any) -> Activation:
    import keras

    try:
        outputs = getattr(model, "outputs", None)
        if outputs is None:  # A subclass has no graph until it is called on a symbolic tensor.
            outputs = model.call(keras.KerasTensor((None, *model.get_build_config()["input_shape"][1:])))
        if isinstance(named := getattr(model, "output", outputs), dict) and "logits" in named:
            outputs = named["logits"]
        [output] = keras.tree.flatten(outputs)
    except Exception:  # Code that uses the backend directly fails on symbolic tensors, in any way.
        return "unknown"
    return _activation_of(output)


def _activation_of(tensor: Any, *, behind_layer: bool = False) -> Activation:
    """Behind a layer with weights only a softmax matters, so the search goes past one such layer and no more."""
    import keras

    if not hasattr(tensor, "_keras_history") or isinstance(tensor._keras_history[0], keras.layers.InputLayer):
        return "linear"
    operation, node_index, output_index = tensor._keras_history
    node = operation._inbound_nodes[node_index]
    step = _step_of(operation, node)
    if step is None:  # Its call may show the steps inside.
        try:
            output = keras.tree.flatten(operation.call(*node.arguments.args, **node.arguments.kwargs))[output_index]
        except Exception:
            return "unknown"
        return _activation_of(output, behind_layer=behind_layer) if keras.backend.is_keras_tensor(output) else "unknown"
    if "float" not in tensor.dtype:
        return "unknown"
    weighted = bool(getattr(operation, "weights", None))
    operands: set[Activation] = {"linear"}
    if not (weighted and behind_layer):
        operands = {_activation_of(each, behind_layer=behind_layer or weighted) for each in node.input_tensors}
    if weighted:
        operands = {activation_after("layer", operands) or "linear"}
    return activation_after(step, operands) or "unknown"


def _step_of(operation: Any, node: Any) -> str | None:
    """Return the name that `activation_after` knows, or None for a container of layers or the user's own code."""
    import keras

    containers = keras.Model, keras.layers.Wrapper, keras.layers.TorchModuleWrapper
    nested = isinstance(operation, containers) or any(hasattr(operation, name) for name in _INNER_LAYERS)
    if nested or not type(operation).__module__.startswith("keras."):
        return None
    if function := getattr(operation, "activation", None) or getattr(operation, "function", None):
        name = getattr(function, "__name__", "").removesuffix("_v2")
        return name if name and str(getattr(function, "__module__", None)).partition(".")[0] in _LIBRARIES else None
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", type(operation).__name__).lower()
    if "divide" in name and any(each is node.arguments.args[-1] for each in node.input_tensors):
        return "normalize"
    return "clip" if getattr(operation, "max_value", None) is not None else name
