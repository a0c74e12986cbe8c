"""One GPU peer's process: gpu_worker.py MODULE FOLDER DEVICE, where the device is cuda or cpu. It
takes the requests that worker.py does."""

import importlib
import sys
from functools import partial
from pathlib import Path

from gpu.catalogue import WORKLOADS, Workload
from gpu.clocks import Call, median_ms
from gpu.library import Library, NoDeviceError
from results import Cell
from worker import refuse_all, serve, summarise


def load(library: Library, workload: Workload, folder: Path, calls: list[Call]) -> list[Cell]:
    """Lists in `calls` what the cells stand for."""
    from gpu.arrays import Files  # It needs NumPy, which a peer that has started does too.

    files = Files(folder, workload.name)
    library.release_memory()
    inputs = [library.repeat(pattern, shape) for pattern, shape in files.patterns()]
    cells = []
    for variant, function in library.variants(workload.formula).items():
        calls.append(partial(function, *inputs))
        try:
            # This call also compiles, which keeps that out of the timing.
            fault = files.find_fault(library.to_host(calls[-1]()))
            cells.append(Cell("wrong" if fault else "ok", variant=variant, detail=fault or ""))
        except Exception as error:  # One broken variant must not cost the other.
            cells.append(Cell("failed", variant=variant, detail=summarise(error)))
    return cells or [Cell("n/a")]


def main() -> None:
    module, folder, device = sys.argv[1:]
    try:
        library: Library = importlib.import_module(f"gpu.{module}").Peer(device)
    except (ImportError, NoDeviceError) as error:
        refuse_all(error)
        return

    def load_named(name: str, calls: list[Call]) -> list[Cell]:
        try:
            return load(library, WORKLOADS[name], Path(folder), calls)
        except Exception as error:
            return [Cell("failed", detail=summarise(error))]

    serve(load_named, partial(median_ms, library.clock))


if __name__ == "__main__":
    main()
