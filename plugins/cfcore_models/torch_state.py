"""Run a torch module in evaluation mode, and leave it and torch's random state as they were."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

#: Held by a thread while it has changed state that other threads share.
LOCK = threading.RLock()


def named_modules(model: Any) -> list[tuple[str, Any]]:
    return list(getattr(model, "named_modules", tuple)())  # An exported model, such as an ONNX one, has none.


@contextmanager
def eval_mode(model: Any) -> Iterator[None]:
    """Turn training mode off, and then back on in the modules that had it. Threads that need to do so take turns."""
    with LOCK:
        if training := [module for _, module in named_modules(model) if getattr(module, "training", False)]:
            try:
                for module in training:
                    module.training = False
                yield
            finally:
                for module in training:
                    module.training = True
            return
    yield


@contextmanager
def seeded(seed: int, device: Any) -> Iterator[Callable[[], bool]]:
    """Draw from `seed` on the CPU and on `device`, and then restore their random states. Threads take turns.

    It yields a function that says whether anything has been drawn. On another device than the CPU, that is assumed.
    """
    import torch

    others = [] if device.type == "cpu" else [device]
    with LOCK, torch.random.fork_rng(others, device_type=device.type if others else "cuda"):
        start = torch.default_generator.manual_seed(seed).get_state()
        for each in others:
            torch.get_device_module(each).set_rng_state(torch.Generator(each).manual_seed(seed).get_state(), each)
        yield lambda: bool(others) or not start.equal(torch.get_rng_state())
