"""Inputs of several dtypes, layouts and sizes.

Each dtype and each layout is a new kernel, so they are paired and not crossed. A new size is mostly
free, so loop over sizes inside a test:

    @variants(INEXACT)
    def test_fft(variant):
        for n in EDGE_SIZES[1:]:
            x = variant.sample(n)
            check(mc.fft(x), np.fft.fft(x))
"""

from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
import pytest

INTEGER = (np.int32,)
REAL = (np.float32, np.float64)
COMPLEX = (np.complex64, np.complex128)
INEXACT = REAL + COMPLEX
ALL = INEXACT + INTEGER

# Empty, single, shorter than a vector, whole vectors, and a prime beyond a block of 256 threads.
EDGE_SIZES = (0, 1, 7, 64, 263)

# A layout's name: its batch axes, and the step along every axis.
_LAYOUTS = {
    "dense": ((), 1),
    "batched-strided": ((2, 3), 2),
    "batched": ((3,), 1),
    "reversed": ((), -1),
}

_random = np.random.default_rng(0)


def restart_samples():
    """So that a test has the same inputs whichever tests ran before it."""
    _random.bit_generator.state = np.random.default_rng(0).bit_generator.state


def sample(dtype, *shape, low=None, high=None, step=1):
    """New random values, in [-1, 1) or for integers in [-9, 10). With a step, the array is a view,
    and what lies between its elements would spoil a result."""
    kind = np.dtype(dtype).kind
    default = {"b": (0, 2), "u": (0, 10), "i": (-9, 10)}.get(kind, (-1, 1))
    low, high = default[0] if low is None else low, default[1] if high is None else high
    values = (_random.uniform if kind in "fc" else _random.integers)(low, high, shape)
    if kind == "c":
        values = values + 1j * _random.uniform(low, high, shape)
    whole = np.full([size * abs(step) for size in shape], np.nan if kind in "fc" else 99, dtype)
    view = whole[(*[slice(None, None, step)] * len(shape), ...)]
    view[...] = values
    return view


@dataclass(frozen=True)
class Variant:
    dtype: type
    batch: tuple[int, ...]
    step: int

    def sample(self, *shape, **limits):
        """An array of the batch's axes and then these."""
        return self.single(*self.batch, *shape, **limits)

    def single(self, *shape, **limits):
        """An array of these axes alone, such as a filter that the batch shares."""
        return sample(self.dtype, *shape, step=self.step, **limits)


def variants(dtypes=INEXACT):
    """Runs a test with a `variant` for each dtype and each layout, in as few runs as possible."""
    pairs = list(islice(zip(cycle(dtypes), cycle(_LAYOUTS)), max(len(dtypes), len(_LAYOUTS))))
    return pytest.mark.parametrize(
        "variant",
        [Variant(dtype, *_LAYOUTS[layout]) for dtype, layout in pairs],
        ids=[f"{np.dtype(dtype)}-{layout}" for dtype, layout in pairs],
    )
