"""Watch the operators that one call of a torch module runs. Importing this module imports torch."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from torch.utils.weak import WeakIdKeyDictionary

from cfcore_models.activations import Activation, activation_after
from cfcore_models.torch_state import LOCK

_CONVOLUTIONS = {"convolution", "conv1d", "conv2d", "conv3d"}
_LAYERS = {"linear", "linear_dynamic", "addmm", "addmv", "baddbmm", "embedding", "embedding_bag"} | _CONVOLUTIONS
#: The operators that `activation_after` knows by another name.
_STEPS = {
    **dict.fromkeys([*_LAYERS, "embedding_bag_forward_only"], "layer"),
    **dict.fromkeys(["mm", "bmm", "mv", "dot"], "matmul"),
    **dict.fromkeys(["clamp", "clamp_max", "hardtanh"], "clip"),
    "safe_softmax": "softmax",
    "hardsigmoid": "hard_sigmoid",
    "log_sigmoid_forward": "log_sigmoid",
    "special_ndtr": "erf",
    "atan": "arctan",
}


class Trace(TorchDispatchMode):  # type: ignore[misc]
    """Follows each tensor back to its last activation.

    Unlike the autograd graph, the operators show in a module that is frozen, reads texts or turns gradients off.

    before_random: called before each operator that can draw random numbers.
    """

    supports_higher_order_operators = True

    def __init__(self, inputs: Any, before_random: Callable[[], object]) -> None:
        super().__init__()
        #: Whether the call was stopped because a Conv1d got a matrix.
        self.unbatched = False
        self._before_random = before_random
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
        name = operator.__name__.partition(".")[0].strip("_")
        unbatched = bool(args) and self._batch_of_one is not None and args[0] is self._batch_of_one
        if self._matrix and name in _CONVOLUTIONS and (unbatched or args[0].ndim == 2):
            self.unbatched = True
            raise ValueError("A convolution got a matrix, and would read its rows as the channels of one series.")
        self._matrix &= name not in _LAYERS
        if torch.Tag.nondeterministic_seeded in getattr(operator, "tags", ()):
            self._before_random()
        result = operator(*args, **(kwargs or {}))
        # This is how a convolution makes a batch of one series.
        if (name == "unsqueeze" and args[0].ndim == 2 and args[1] == 0) or (unbatched and name == "constant_pad_nd"):
            self._batch_of_one = result
        if activation := self._after(name, args) if operator.namespace in ("aten", "quantized") else "unknown":
            self._record(activation, result, written=args[0] if args and result is args[0] else None)
        return result

    def _after(self, name: str, args: Any) -> Activation | None:
        """Return None for a constant, such as a weight."""
        operands = [each for each in tree_leaves(args) if torch.is_tensor(each) and each in self._activations]
        step = "layer" if re.search("(batch|layer|group)_norm", name) else _STEPS.get(name, name)
        if name == "div" and any(each is args[1] for each in operands):
            step = "normalize"
        return activation_after(step, {self._activations[each] for each in operands})

    def _record(self, activation: Activation, result: Any, written: Any) -> None:
        for tensor in filter(torch.is_tensor, tree_leaves(result)):
            self._activations[tensor] = activation if tensor.is_floating_point() or tensor.is_quantized else "unknown"
        # Writing into a view changes a part of the tensor behind it.
        if (base := getattr(written, "_base", None)) is not None and self._activations.get(base) != activation:
            self._activations[base] = "unknown"


@contextlib.contextmanager
def traced(inputs: Any, before_random: Callable[[], object] = lambda: None) -> Iterator[Trace]:
    """Compilers fuse operators, so they are off meanwhile. That holds for the whole process, so threads take turns."""
    with LOCK, contextlib.ExitStack() as stack:
        if "torch._dynamo" in sys.modules:
            stack.enter_context(torch.compiler.set_stance("force_eager"))
        with torch.jit.optimized_execution(False), Trace(inputs, before_random) as trace:
            yield trace
