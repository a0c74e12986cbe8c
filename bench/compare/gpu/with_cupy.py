"""CuPy, by its operators and, where one fits, by a kernel of the kinds that it lets users write."""

from collections.abc import Callable

import cupy
import cupyx.scipy.signal
import cupyx.scipy.special

from formulas import Array, Formulas
from gpu.clocks import EventClock
from gpu.library import NoDeviceError, tiled
from signals import LOWPASS

_BLACK_SCHOLES = """
const float spread = volatility * sqrtf(years);
const float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
const float discounted = strike * expf(-rate * years);
z = spot * (0.5f + 0.5f * erff(d1 * 0.70710678f))
    - discounted * (0.5f + 0.5f * erff((d1 - spread) * 0.70710678f));
"""


def _elementwise(name: str, inputs: str, operation: str) -> Callable[..., Array]:
    parameters = ", ".join(f"float32 {word}" for word in inputs.split())
    kernel: Callable[..., Array] = cupy.ElementwiseKernel(parameters, "float32 z", operation, name)
    return kernel


def _fused() -> dict[str, Callable[..., Array]]:
    mean = _elementwise("mean_of_four", "p q r s", "z = 0.25f * (p + q + r + s)")
    distance = cupy.ReductionKernel(
        "float32 x, float32 y", "float32 z", "(x - y) * (x - y)", "a + b", "z = a", "0", "distance2"
    )
    return {
        "quickstart": _elementwise("quickstart", "x y", "z = x * x + y / 2.0f + fabsf(x)"),
        "blackscholes": _elementwise("price", "spot strike volatility rate years", _BLACK_SCHOLES),
        "stencil": lambda x: mean(x[:-2, 1:-1], x[2:, 1:-1], x[1:-1, :-2], x[1:-1, 2:]),
        "colsum_sqdiff": lambda a, b: distance(a, b, axis=0),
        "nearest": lambda points, centres: distance(points[:, None, :], centres, axis=2).min(1),
    }


class Peer:
    def __init__(self, device: str):
        if device != "cuda" or not cupy.is_available():
            raise NoDeviceError("CuPy needs a real GPU")
        self.clock = EventClock(cupy.cuda.Event, cupy.cuda.get_elapsed_time)

    def repeat(self, pattern: Array, shape: tuple[int, ...]) -> Array:
        # Its FFT would copy a view on every call.
        return tiled(cupy, cupy.asarray(pattern), shape).copy()

    def variants(self, formula: str) -> dict[str, Callable[..., Array]]:
        if formula == "lfilter":
            b, a = (cupy.asarray(each, "float32") for each in LOWPASS)
            return {"": lambda x: cupyx.scipy.signal.lfilter(b, a, x)}
        found = {"kernel": kernel} if (kernel := _fused().get(formula)) else {}
        # Operators would store every offset of every point from every centre, twice: 64 GiB.
        if formula != "nearest":
            operators = Formulas(cupy, cupyx.scipy.special.erf, cupy.transpose)
            found["operators"] = getattr(operators, formula)
        return found

    def to_host(self, result: Array) -> Array:
        return cupy.asnumpy(result)

    def release_memory(self) -> None:
        cupy.get_default_memory_pool().free_all_blocks()
