"""What `gpu_workloads --save FOLDER` wrote for one workload; see problem.h."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from arrays import find_fault
from formulas import Array


class Files:
    def __init__(self, folder: Path, name: str):
        self.folder, self.name = folder, name
        self.description = json.loads((folder / f"{name}.json").read_text())

    def load(self, part: object) -> Array:
        return np.load(self.folder / f"{self.name}.{part}.npy")

    def patterns(self) -> Iterator[tuple[Array, tuple[int, ...]]]:
        """Each input's pattern, with the shape that repeating it fills."""
        for number, shape in enumerate(self.description["input_shapes"]):
            yield self.load(number), tuple(shape)

    def find_fault(self, result: Array) -> str | None:
        shape = tuple(self.description["result_shape"])
        if result.shape != shape:
            return f"shape {result.shape} instead of {shape}"
        if not np.isfinite(result).all():
            return "an element is not finite"
        return find_fault(np.ravel(result)[self.load("indices")], self.load("reference"))
