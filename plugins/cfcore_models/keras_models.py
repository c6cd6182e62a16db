"""Load a ``.keras`` file, and call and differentiate a Keras model on any backend."""

import dataclasses
import functools
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from cfcore import Declared, Floats, MissingDependencyError, ModelError, ModelInterface, ModelLoader
from cfcore_models.estimators import estimator_interface
from cfcore_models.keras_tracing import last_activation
from cfcore_models.networks import Network, PullBack, logits_in
from cfcore_models.torch_modules import torch_vjp
from cfcore_models.torch_state import eval_mode

#: That of Keras's ``predict``, so that the numbers are the same to the last digit.
_BATCH_SIZE = 32


class Keras(ModelLoader):
    """Loads a ``.keras`` file in Keras's safe mode, and adapts any Keras 3 model, with gradients.

    Its outputs are logits unless it ends in a softmax or a sigmoid.
    """

    def load(self, source: str, folder: Path) -> Any:
        if not find_spec("keras"):
            raise MissingDependencyError("A .keras file needs Keras and a backend. Run: pip install keras torch")
        try:
            import keras
        except ImportError as error:
            raise MissingDependencyError(
                f"Keras has no backend: {error}. Set KERAS_BACKEND to torch, jax or tensorflow, and install that."
            ) from error
        return keras.saving.load_model(source, compile=False)

    def adapt(self, model: Any, declared: Declared) -> ModelInterface | None:
        keras = sys.modules.get("keras")
        if getattr(model, "__name__", None) == "predict":
            model = getattr(model, "__self__", None)
        if not (keras and hasattr(keras, "ops") and isinstance(model, keras.Model)):
            return None
        if getattr(model.predict, "__func__", None) is not keras.Model.predict or hasattr(model, "predict_proba"):
            return None
        gives_labels = any("float" not in each.dtype for each in getattr(model, "outputs", None) or ())
        if gives_labels or type(model).predict_step is not keras.Model.predict_step:
            own = estimator_interface(model, declared)
            return own and dataclasses.replace(own, predict=functools.partial(model.predict, verbose=0))
        interface = _KerasModel(model, declared).interface()
        return interface if keras.backend.backend() in _VJPS else dataclasses.replace(interface, vjp=None)


class _KerasModel(Network):
    def __init__(self, model: Any, declared: Declared) -> None:
        super().__init__(model, declared)
        import keras

        if not self.output:
            self.activation = last_activation(model)
        if self.activation in ("softmax", "sigmoid"):
            self.output = declared.output or "probabilities"
            self.note_scale("probabilities")
        self._to_trace = not self.output and self.activation == "unknown" and keras.backend.backend() == "torch"

    def call(self, inputs: Any) -> Any:
        """Keras's ``predict`` would take longer to start than a small batch takes, and draw from torch's generator."""
        import keras

        inputs = self._cast(inputs)
        if self._to_trace:
            return self._forward(keras.ops.convert_to_tensor(inputs))
        batches = (inputs[start : start + _BATCH_SIZE] for start in range(0, len(inputs), _BATCH_SIZE))
        with eval_mode(self.model):
            outputs = [logits_in(self.model.predict_on_batch(batch)) for batch in batches]
        return np.concatenate([np.atleast_1d(each) for each in outputs])

    def differentiate(self, inputs: Floats) -> tuple[Any, PullBack]:
        import keras

        return _VJPS[keras.backend.backend()](self.model, self._forward, self._cast(inputs))

    def _cast(self, inputs: Any) -> Any:
        import keras

        if isinstance(inputs, list):
            return np.array(inputs, dtype=object)
        dtype = "float64" if self.model.variable_dtype == "float64" else keras.config.floatx()
        return inputs.astype(dtype) if inputs.dtype.kind == "f" else inputs

    def _forward(self, inputs: Any) -> Any:
        options = {"training": False} if self.model._call_has_training_arg else {}
        with eval_mode(self.model):
            if not self._to_trace:
                return logits_in(self.model(inputs, **options))
            from cfcore_models.torch_tracing import traced

            with traced(inputs) as trace:  # The operators show what the graph of layers did not.
                output = logits_in(self.model(inputs, **options))
            self.activation, self._to_trace = trace.activation(output), False
            return output


def _on_torch(model: Any, forward: Any, inputs: Floats) -> tuple[Any, PullBack]:
    import keras

    return torch_vjp(model, forward, keras.ops.convert_to_tensor, inputs)


def _on_jax(model: Any, forward: Any, inputs: Floats) -> tuple[Any, PullBack]:
    import jax

    output, pull_back = jax.vjp(forward, jax.numpy.asarray(inputs))
    return output, lambda weights: pull_back(jax.numpy.asarray(weights, output.dtype))[0]


def _on_tensorflow(model: Any, forward: Any, inputs: Floats) -> tuple[Any, PullBack]:
    import tensorflow as tf

    with tf.GradientTape(persistent=True, watch_accessed_variables=False) as tape:
        tape.watch(leaf := tf.convert_to_tensor(inputs))
        output = forward(leaf)

    def pull_back(weights: Floats) -> Any:
        if (gradient := tape.gradient(output, leaf, tf.cast(weights, output.dtype))) is None:
            raise ModelError("The network's outputs have no gradient. Does it use stop_gradient or numpy?")
        return tf.convert_to_tensor(gradient)

    return output, pull_back


_VJPS = {"torch": _on_torch, "jax": _on_jax, "tensorflow": _on_tensorflow}
