"""A workload's inputs and reference as files, and the check of a result against the reference."""

import math
import os
from pathlib import Path

import numpy as np

from catalogue import Workload
from formulas import Array, Formulas

# Of an element's error, relative to its own size plus the mean size. Integers must be exact.
TOLERANCES = {"float32": 1e-4, "complex64": 1e-4, "float64": 1e-12}

_CACHE_LINE = 64
_CHUNK = 1 << 16
_WIDE_TYPES = {"f": "float64", "c": "complex128", "i": "int64", "u": "int64"}


def aligned_zeros(like: Array) -> Array:
    """A buffer that starts on a cache line, as matc's tensors do, with its pages mapped."""
    memory = np.empty(like.nbytes + _CACHE_LINE, np.uint8)
    memory.fill(0)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + like.nbytes].view(like.dtype).reshape(like.shape)


class Files:
    """What `workloads --save FOLDER` wrote for one workload, and the reference beside it."""

    def __init__(self, folder: Path, workload: Workload):
        self.formula = workload.formula
        self.inputs = sorted(folder.glob(f"{workload.name}.[0-9].npy"))
        self.result = folder / f"{workload.name}.result.npy"
        self.reference = folder / f"{workload.name}.reference.npy"

    def mapped_inputs(self) -> list[Array]:
        return [np.load(path, mmap_mode="r") for path in self.inputs]

    def load_inputs(self) -> list[Array]:
        copies = []
        for mapped in self.mapped_inputs():
            copies.append(aligned_zeros(mapped))
            copies[-1][...] = mapped
        return copies

    def load_reference(self) -> Array:
        return np.load(self.reference, mmap_mode="r")

    def write_reference(self) -> None:
        """Computes it in 64 bits, and rounds it once to the type that results must have."""
        import scipy.special  # The comparison on a GPU does without it.

        compute = getattr(Formulas(np, scipy.special.erf, np.transpose), self.formula)
        inputs = self.mapped_inputs()
        dtype = compute(*(x[(slice(4),) * x.ndim] for x in inputs)).dtype
        wide = compute(*(np.asarray(x, _WIDE_TYPES[x.dtype.kind]) for x in inputs))
        np.save(self.reference, np.asarray(wide, dtype, order="C"))

    def flush(self) -> None:
        """Writing back to the disk later would disturb a timing."""
        for path in (*self.inputs, self.reference):
            with path.open("rb") as file:
                os.fsync(file.fileno())

    def describe_inputs(self) -> str:
        inputs = self.mapped_inputs()
        shapes = ["x".join(map(str, x.shape)) for x in inputs]
        if len(shapes) > 1 and len(set(shapes)) == 1:
            shapes = [f"{len(shapes)} of {shapes[0]}"]
        return f"{inputs[0].dtype.kind}{inputs[0].itemsize * 8}: {', '.join(shapes)}"


def find_fault(result: Array, reference: Array, tolerance: float | None = None) -> str | None:
    """What is wrong with a result, if anything is."""
    if result.shape != reference.shape:
        return f"shape {result.shape} instead of {reference.shape}"
    if reference.dtype.kind in "iu":
        differing = np.count_nonzero(result != reference)
        return f"{differing} elements differ" if differing else None
    if result.dtype != reference.dtype:
        return f"{result.dtype} instead of {reference.dtype}"

    got, wanted = np.ravel(result), np.ravel(reference)
    typical = np.abs(wanted[:_CHUNK]).mean()
    tolerance = tolerance or TOLERANCES[reference.dtype.name]
    for start in range(0, wanted.size, _CHUNK):
        part = slice(start, start + _CHUNK)
        error = float((np.abs(got[part] - wanted[part]) / (np.abs(wanted[part]) + typical)).max())
        if math.isnan(error) or error > tolerance:
            return f"a relative error of {error:.2g}, above {tolerance:g}"
    return None
