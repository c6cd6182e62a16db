"""Call a bare torch module, and differentiate it."""

import contextlib
import functools
import io
import itertools
import pickle
import sys
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from cfcore import Declared, Floats, ModelError, ModelInterface, ModelLoader
from cfcore.toolkit import describe_error
from cfcore_models.networks.base import Network, PullBack, logits_in
from cfcore_models.networks.torch_state import LOCK, eval_mode, seeded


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
    def __init__(self, model: Any, declared: Declared) -> None:
        super().__init__(model, declared)
        #: For each number of axes that has been traced, whether such a batch needs an axis for its one channel.
        self._needs_channel: dict[int | None, bool] = {}
        self._random, self._draws = False, 0

    def __getstate__(self) -> dict[str, Any]:
        """TorchScript can't be pickled, but has a format of its own."""
        import torch

        if not isinstance(self.model, torch.jit.ScriptModule):
            return vars(self)
        return vars(self) | {"model": self.model.save_to_buffer()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        import torch

        vars(self).update(state)
        if isinstance(self.model, bytes):
            self.model = torch.jit.load(io.BytesIO(self.model))

    def call(self, inputs: Any) -> Any:
        import torch

        with torch.no_grad():
            return self._run(inputs if isinstance(inputs, list) else self._tensor(inputs), inputs)

    def differentiate(self, inputs: Floats) -> tuple[Any, PullBack]:
        return torch_vjp(self.model, functools.partial(self._run, batch=inputs), self._tensor, inputs)

    def _tensor(self, array: Any) -> Any:
        import torch

        device, dtype = _placement(self.model)
        ids = array.dtype.kind in "iu" and _starts_with_embedding(self.model)
        return torch.tensor(np.ascontiguousarray(array), dtype=torch.long if ids else dtype, device=device)

    def _run(self, inputs: Any, batch: Any) -> Any:
        with eval_mode(self.model):
            if (axes := getattr(inputs, "ndim", None)) not in self._needs_channel:
                return self._trace(inputs, batch, add_channel=False)
            with self._own_randomness(batch) if self._random else contextlib.nullcontext():
                return self._forward(inputs, self._needs_channel[axes])

    def _own_randomness(self, batch: Any) -> contextlib.AbstractContextManager[Callable[[], bool]]:
        """Each call of a random module draws anew, and so does each worker, since it gets other batches."""
        self._draws += 1
        return seeded(zlib.crc32(pickle.dumps(batch), self._draws), _placement(self.model)[0])

    def _trace(self, inputs: Any, batch: Any, *, add_channel: bool) -> Any:
        """Make the first call, and learn from it how the module ends, what it takes and whether it is random."""
        from cfcore_models.networks.torch_tracing import traced

        stack, streams = contextlib.ExitStack(), list[Callable[[], bool]]()

        def seed_once() -> None:
            if not streams:
                streams.append(stack.enter_context(self._own_randomness(batch)))

        with LOCK, stack:
            try:
                with traced(inputs, before_random=seed_once) as trace:
                    output = self._forward(inputs, add_channel)
            except ModelError:
                raise
            except Exception as error:
                if add_channel or not trace.unbatched:
                    raise _explained(error, inputs, add_channel) from error
            if trace.unbatched and not add_channel:
                return self._trace(inputs, batch, add_channel=True)
            self._random |= any(has_drawn() for has_drawn in streams)
        self.activation = trace.activation(output)
        self._needs_channel[getattr(inputs, "ndim", None)] = add_channel
        return output

    def _forward(self, inputs: Any, add_channel: bool) -> Any:
        if not isinstance(inputs, list):
            inputs = (inputs[:, None] if add_channel else inputs).clone()  # The module may write into it.
        return logits_in(self.model(inputs))


def torch_vjp(
    module: Any, forward: Callable[[Any], Any], to_tensor: Callable[[Floats], Any], inputs: Floats
) -> tuple[Any, PullBack]:
    """Differentiate `forward`, even where the caller has turned gradients off. No weight's ``grad`` changes."""
    import torch

    with torch.inference_mode(False), torch.enable_grad():
        output = forward(leaf := to_tensor(inputs).requires_grad_())

    def pull_back(weights: Floats) -> Any:
        gradient = None
        if getattr(output, "requires_grad", False):
            with torch.inference_mode(False), eval_mode(module):  # A checkpointed module runs again here.
                weighted = output.new_tensor(weights)
                [gradient] = torch.autograd.grad(output, leaf, weighted, retain_graph=True, allow_unused=True)
        if gradient is None:
            raise ModelError(
                "The network's outputs have no gradient. Does it use no_grad, detach or numpy? "
                "To explain such a classifier, set estimate_gradients."
            )
        return gradient

    return output, pull_back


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
