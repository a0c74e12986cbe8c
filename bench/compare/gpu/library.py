"""What the class `Peer` in each with_*.py provides. It is made from a device, cuda or cpu."""

import math
from collections.abc import Callable
from typing import Any, Protocol

from formulas import Array
from gpu.clocks import Clock


class NoDeviceError(Exception):
    """The library is installed, but cannot use the device."""


class Library(Protocol):
    clock: Clock

    def repeat(self, pattern: Array, shape: tuple[int, ...]) -> Array:
        """An array on the device, filled by repeating a NumPy vector."""

    def variants(self, formula: str) -> dict[str, Callable[..., Array]]:
        """Each way in which it computes the formula. They do not wait for the result."""

    def to_host(self, result: Array) -> Array:
        """As a NumPy array."""

    def release_memory(self) -> None:
        """Gives the device back what earlier workloads used, for the other contestants."""


def tiled(library: Any, pattern: Array, shape: tuple[int, ...]) -> Array:
    """For a library with NumPy's `tile`, and one of its own vectors."""
    count = math.prod(shape)
    return library.tile(pattern, (math.ceil(count / len(pattern)),))[:count].reshape(shape)
