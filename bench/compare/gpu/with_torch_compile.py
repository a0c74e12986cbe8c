"""torch.compile, set up as on the host."""

from collections.abc import Callable
from functools import partial

import torch

from formulas import Array
from gpu.clocks import Clock, EventClock, QueueClock
from gpu.library import NoDeviceError, tiled
from peers.with_torch_compile import compile_formula


class Peer:
    def __init__(self, device: str):
        self.device = device
        self.clock: Clock
        if device == "cpu":
            self.clock = QueueClock(lambda result: None)
        elif torch.cuda.is_available():
            new_event = partial(torch.cuda.Event, enable_timing=True)
            self.clock = EventClock(new_event, torch.cuda.Event.elapsed_time)
        else:
            raise NoDeviceError(f"PyTorch {torch.__version__} finds no CUDA device")

    def repeat(self, pattern: Array, shape: tuple[int, ...]) -> Array:
        return tiled(torch, torch.from_numpy(pattern).to(self.device), shape).clone()

    def variants(self, formula: str) -> dict[str, Callable[..., Array]]:
        if formula == "lfilter":  # It has no recursive filter.
            return {}
        return {"": compile_formula(formula)}

    def to_host(self, result: Array) -> Array:
        return result.cpu().numpy()

    def release_memory(self) -> None:
        torch.cuda.empty_cache()
