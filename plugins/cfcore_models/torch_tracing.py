"""Watch the operators that one call of a torch module runs. Importing this module imports torch."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from torch.utils.weak import WeakIdKeyDictionary

from cfcore_models.activations import Activation

_PRODUCTS = {"mm", "bmm", "mv", "dot", "matmul", "einsum"}
_CONVOLUTIONS = {"convolution", "conv1d", "conv2d", "conv3d"}
_LAYERS = {"linear", "linear_dynamic", "addmm", "addmv", "baddbmm", "embedding", "embedding_bag"} | _CONVOLUTIONS
#: Steps of which a softmax, a sigmoid or another map into 0 to 1 can be built.
_BOUNDING = {"exp", "exp2", "tanh", "erf", "erfc", "special_ndtr", "atan", "sin", "cos", "reciprocal", "sign"}
_CLIPPING = {"clamp", "clamp_max", "clip", "hardtanh", "minimum"}
_ACTIVATIONS: dict[str, Activation] = {
    **dict.fromkeys(_LAYERS | _PRODUCTS | {"embedding_bag_forward_only"}, "linear"),
    **dict.fromkeys(_BOUNDING | _CLIPPING, "unknown"),
    **dict.fromkeys(["softmax", "safe_softmax"], "softmax"),
    **dict.fromkeys(["sigmoid", "hardsigmoid"], "sigmoid"),
    **dict.fromkeys(["log_sigmoid", "log_sigmoid_forward"], "log_sigmoid"),
    "log_softmax": "log_softmax",
}
#: What an operator makes of the activation before it.
_COMPOSED: dict[tuple[str, Activation], Activation] = {
    ("log", "softmax"): "log_softmax",
    ("log", "sigmoid"): "log_sigmoid",
    ("exp", "log_softmax"): "softmax",
    ("exp", "log_sigmoid"): "sigmoid",
    ("logit", "sigmoid"): "linear",
    **{(name, kept): kept for name in _CLIPPING for kept in ("softmax", "sigmoid")},
}


class Trace(TorchDispatchMode):  # type: ignore[misc]
    """Follows each tensor back to its last activation.

    Unlike the autograd graph, the operators show in a module that is frozen, reads texts or turns gradients off.
    """

    def __init__(self, inputs: Any) -> None:
        super().__init__()
        #: Whether an operator that can draw random numbers has run.
        self.random = False
        #: Whether the call was stopped because a Conv1d got a matrix.
        self.unbatched = False
        self._activations = WeakIdKeyDictionary({inputs: "linear"} if torch.is_tensor(inputs) else {})
        self._matrix = torch.is_tensor(inputs) and inputs.ndim == 2
        self._batch_of_one: Any = None

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Skipping the compiler would import it, which takes seconds.

    def activation(self, output: Any) -> Activation:
        found: Activation = self._activations.get(output, "unknown") if torch.is_tensor(output) else "unknown"
        return found

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = operator.overloadpacket.__name__.strip("_")
        unbatched = bool(args) and args[0] is self._batch_of_one
        if self._matrix and name in _CONVOLUTIONS and (unbatched or args[0].ndim == 2):
            self.unbatched = True
            raise ValueError("A convolution got a matrix, and would read its rows as the channels of one series.")
        self._matrix &= name not in _LAYERS
        self.random |= torch.Tag.nondeterministic_seeded in operator.tags
        result = operator(*args, **(kwargs or {}))
        # This is how a convolution makes a batch of one series.
        if (name == "unsqueeze" and args[0].ndim == 2 and args[1] == 0) or (unbatched and name == "constant_pad_nd"):
            self._batch_of_one = result
        if activation := self._after(name, args):
            for tensor in filter(torch.is_tensor, tree_leaves(result)):
                self._activations[tensor] = activation if tensor.dtype != torch.bool else "unknown"
        return result

    def _after(self, name: str, args: Any) -> Activation | None:
        """Return None for a constant, such as a weight."""
        operands = [each for each in tree_leaves(args) if torch.is_tensor(each) and each in self._activations]
        before: set[Activation] = {self._activations[each] for each in operands}
        if name in _PRODUCTS and "softmax" in before:  # It may merge classes, or weigh the members of an ensemble.
            return "unknown"
        if name == "div" and any(each is args[1] for each in operands):
            return "unknown"
        if not before:
            return None if _ACTIVATIONS.get(name) in (None, "unknown") else _ACTIVATIONS[name]
        last = before.pop() if len(before) == 1 else "unknown"
        return _COMPOSED.get((name, last)) or _ACTIVATIONS.get(name, last)


@contextlib.contextmanager
def traced(inputs: Any) -> Iterator[Trace]:
    """Compilers fuse operators, so they are off meanwhile."""
    eager = torch.compiler.set_stance("force_eager") if "torch._dynamo" in sys.modules else contextlib.nullcontext()
    with eager, torch.jit.optimized_execution(False), Trace(inputs) as trace:
        yield trace
