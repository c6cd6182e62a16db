"""Call a bare torch module, and differentiate it."""

import contextlib
import itertools
import pickle
import sys
import zlib
from typing import Any

import numpy as np

from cfcore import Declared, Floats, ModelError, ModelInterface, ModelLoader
from cfcore.toolkit import describe_error
from cfcore_models.networks import Network, PullBack, logits_in
from cfcore_models.torch_state import eval_mode, seeded


class Torch(ModelLoader):
    """Adapts a ``torch.nn.Module`` that has no ``predict`` or ``predict_proba``, and gives its gradients.

    It runs in evaluation mode, on its own device and in its own dtype, and is left as it was. Its outputs are logits
    unless it ends in a softmax or a sigmoid.
    """

    def adapt(self, model: Any, declared: Declared) -> ModelInterface | None:
        if not isinstance(model, getattr(sys.modules.get("torch.nn"), "Module", ())):
            return None
        if any(callable(getattr(model, name, None)) for name in ("predict", "predict_proba", "decision_function")):
            return None
        return _Module(model, declared).interface()


class _Module(Network):
    def __init__(self, module: Any, declared: Declared) -> None:
        super().__init__(declared)
        self._module = module
        #: For each number of axes that has been traced, whether such a batch needs an axis for its one channel.
        self._needs_channel: dict[int | None, bool] = {}
        self._random, self._draws = False, 0

    def call(self, inputs: Any) -> Any:
        import torch

        with torch.no_grad():
            return self._run(inputs if isinstance(inputs, list) else self._tensor(inputs), inputs)

    def differentiate(self, inputs: Floats) -> tuple[Any, PullBack]:
        import torch

        with torch.inference_mode(False), torch.enable_grad():
            leaf = self._tensor(inputs).requires_grad_()
            output = self._run(leaf, inputs)

        def pull_back(weights: Floats) -> Any:
            gradient = None
            if getattr(output, "requires_grad", False):
                # A checkpointed module runs again here.
                with torch.inference_mode(False), eval_mode(self._module):
                    [gradient] = torch.autograd.grad(
                        output, leaf, output.new_tensor(weights), retain_graph=True, allow_unused=True
                    )
            if gradient is None:
                raise ModelError("The module's outputs have no gradient. Does forward use no_grad, detach or numpy?")
            return gradient

        return output, pull_back

    def _tensor(self, array: Any) -> Any:
        import torch

        device, dtype = _placement(self._module)
        ids = array.dtype.kind in "iu" and _starts_with_embedding(self._module)
        return torch.tensor(np.ascontiguousarray(array), dtype=torch.long if ids else dtype, device=device)

    def _run(self, inputs: Any, batch: Any) -> Any:
        axes = getattr(inputs, "ndim", None)
        known = axes in self._needs_channel
        randomness = self._own_randomness(batch) if self._random or not known else contextlib.nullcontext()
        with randomness, eval_mode(self._module):
            return self._forward(inputs, self._needs_channel[axes]) if known else self._trace(inputs, axes)

    def _own_randomness(self, batch: Any) -> contextlib.AbstractContextManager[None]:
        """Each call of a random module draws anew, and so does each worker, since it gets other batches."""
        self._draws += 1
        return seeded(zlib.crc32(pickle.dumps(batch), self._draws), _placement(self._module)[0])

    def _trace(self, inputs: Any, axes: int | None, add_channel: bool = False) -> Any:
        from cfcore_models.torch_tracing import traced

        with traced(inputs) as trace:
            try:
                output = self._forward(inputs, add_channel)
            except Exception as error:
                if not trace.unbatched or add_channel:
                    raise _explained(error, inputs, add_channel) from error
        if trace.unbatched:
            return self._trace(inputs, axes, add_channel=True)
        self.activation, self._random = trace.activation(output), self._random or trace.random
        self._needs_channel[axes] = add_channel
        return output

    def _forward(self, inputs: Any, add_channel: bool) -> Any:
        if not isinstance(inputs, list):
            inputs = (inputs[:, None] if add_channel else inputs).clone()  # The module may write into it.
        return logits_in(self._module(inputs))


def _placement(module: Any) -> tuple[Any, Any]:
    """Return the device and dtype of the first weights."""
    import torch

    floats = (each for each in itertools.chain(module.parameters(), module.buffers()) if each.is_floating_point())
    first = next(floats, torch.empty(0))
    return first.device, first.dtype


def _starts_with_embedding(module: Any) -> bool:
    first = next((each for each in module.modules() if list(each.parameters(recurse=False))), None)
    return "Embedding" in getattr(first, "original_name", type(first).__name__)  # TorchScript keeps the name there.


def _explained(error: Exception, inputs: Any, add_channel: bool) -> ModelError:
    if isinstance(inputs, list):
        return ModelError(f"Given a list of texts, the module raised {describe_error(error)}")
    shape = (len(inputs), 1, *inputs.shape[1:]) if add_channel else tuple(inputs.shape)
    return ModelError(
        f"Given a tensor of shape {shape}, the module raised {describe_error(error).rstrip('.')}. Series reach it as "
        "they are laid out in X, so give X the axes that it was trained on, such as (series, channels, time)."
    )
