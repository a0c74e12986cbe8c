"""Runs matc's program and the peers' workers on the GPU, in turns."""

import json
import os
import sys
import threading
from contextlib import closing
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any

from catalogue import Peer
from contestant import Contestant, CrashError
from gpu.catalogue import Workload
from gpu.results import Results, Row
from packages import package_versions
from results import Cell
from turns import TURNS, Entry, enter_peers, take_turns

_PATIENCE_SECONDS = 90


def set_up_peers(cache: Path, on_cpu: bool) -> None:
    os.environ.update(
        # JAX would take three quarters of the card, which the others need too.
        XLA_PYTHON_CLIENT_PREALLOCATE="false",
        CUPY_CACHE_DIR=str(cache / "cupy"),
        TORCHINDUCTOR_CACHE_DIR=str(cache / "inductor"),
        # A pool of compiling processes would still be starting up during the first timings.
        TORCHINDUCTOR_COMPILE_THREADS="1",
    )
    if on_cpu:
        os.environ["JAX_PLATFORMS"] = "cpu"


def versions() -> dict[str, str]:
    # CuPy's distribution is named after the CUDA version that it was built for.
    cupy = metadata.packages_distributions().get("cupy", ["cupy"])[0]
    return package_versions(("numpy", cupy, "torch", "triton", "jax"))


class Hurried(Contestant):
    """One that hangs is killed, so that it does not use up the others' time."""

    def ask(self, request: str) -> Any:
        overdue = threading.Event()

        def kill() -> None:
            overdue.set()
            if process := self.process:
                process.kill()

        timer = threading.Timer(_PATIENCE_SECONDS, kill)
        timer.start()
        try:
            return super().ask(request)
        except CrashError:
            if overdue.is_set():
                raise CrashError(f"no reply in {_PATIENCE_SECONDS} s") from None
            raise
        finally:
            timer.cancel()


def describe_inputs(description: Any) -> str:
    shapes = ["x".join(map(str, shape)) for shape in description["input_shapes"]]
    if len(shapes) > 1 and len(set(shapes)) == 1:
        shapes = [f"{len(shapes)} of {shapes[0]}"]
    return f"{description['dtype']}: {', '.join(shapes)}"


def check(program: Contestant, who: str, variant: str = "") -> Cell:
    try:
        fault = program.ask(f"check {who}")
    except CrashError as crash:
        return Cell("failed", variant=variant, detail=str(crash))
    return Cell("wrong" if fault else "ok", variant=variant, detail=fault)


class Runner:
    def __init__(
        self, program: Path, peers: list[Peer], folder: Path, seconds: float, results: Results
    ):
        """`folder` is for the inputs' patterns and the references."""
        self.folder = folder
        self.turn_seconds = seconds / TURNS
        self.command = [str(program), "--turns", f"--seconds={self.turn_seconds}"]
        self.command += [f"--save={folder}", *["--tiny"] * results.tiny]
        worker = [sys.executable, str(Path(__file__).parent.with_name("gpu_worker.py"))]
        # The peers need the CUDA runtime, which the simulator does not have.
        device = "cpu" if results.simulated else "cuda"
        self.peers = {
            peer.title: Hurried([*worker, peer.module, str(folder), device]) for peer in peers
        }

    def close(self) -> None:
        for peer in self.peers.values():
            peer.close()

    def check_program(self, program: Contestant, name: str) -> Row:
        """Also leaves in the folder all that the peers need."""
        description = program.ask("describe")
        (self.folder / f"{name}.json").write_text(json.dumps(description))
        row = Row(name, check(program, "matc"))
        row.inputs, row.bytes_moved = describe_inputs(description), description["bytes_moved"]
        if description["bare"]:
            row.bare = check(program, "bare", description["bare"])
        return row

    def measure(self, workload: Workload) -> Row:
        """A crash costs only the cell that was being measured."""
        with closing(Hurried([*self.command, workload.name])) as program:
            try:
                row = self.check_program(program, workload.name)
            except CrashError as crash:
                return Row(workload.name, Cell("failed", detail=str(crash)))
            entries = [
                Entry(cell, partial(program.ask, f"time {who}"))
                for who, cell in (("matc", row.matc), ("bare", row.bare))
                if cell and cell.status == "ok"
            ]
            take_turns(
                [*entries, *enter_peers(self.peers, row, self.turn_seconds)]
                if workload.formula
                else entries
            )
        # A fault on the GPU would stay with the process, and fail its other workloads too.
        for title, cells in row.peers.items():
            if any(cell.status == "failed" for cell in cells):
                self.peers[title].close()
        return row
