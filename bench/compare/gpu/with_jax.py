"""JAX with jit."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np

from formulas import Array, Formulas
from gpu.clocks import QueueClock
from gpu.library import NoDeviceError, tiled


class Peer:
    def __init__(self, device: str):
        try:
            self.device = jax.devices(device)[0]
        except RuntimeError as error:
            raise NoDeviceError(error) from error
        # By default it rounds a product's operands to TF32, which the others do not.
        jax.config.update("jax_default_matmul_precision", "highest")
        self.clock = QueueClock(lambda result: result.block_until_ready())

    def repeat(self, pattern: Array, shape: tuple[int, ...]) -> Array:
        # What is computed from an array that was put on a device stays on that device.
        return jax.jit(lambda x: tiled(jnp, x, shape))(jax.device_put(pattern, self.device))

    def variants(self, formula: str) -> dict[str, Callable[..., Array]]:
        if formula == "lfilter":  # It has no recursive filter.
            return {}
        return {"": jax.jit(getattr(Formulas(jnp, jax.lax.erf, jnp.transpose), formula))}

    def to_host(self, result: Array) -> Array:
        return np.asarray(result)

    def release_memory(self) -> None:
        """Its allocator has no way to."""
