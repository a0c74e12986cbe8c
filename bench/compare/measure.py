"""Runs matc's program and the peers' workers, in turns."""

import json
import os
import platform
import shlex
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from arrays import Files, find_fault
from catalogue import Peer, Workload
from contestant import Contestant
from packages import package_versions
from results import Cell, Row
from turns import TURNS, Entry, enter_peers, take_turns

_PACKAGES = ("numpy", "scipy", "numexpr", "numba", "jax", "torch")
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "NUMEXPR_MAX_THREADS",
)


def level_the_field(threads: int, cache: Path) -> None:
    """Sets up this process, and so every process that it starts."""
    # JAX has no setting for its threads, and takes every core that it may run on.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))
    # These would keep OpenBLAS from choosing its best kernels for this processor.
    os.environ.pop("OPENBLAS_CORETYPE", None)
    os.environ.pop("OPENBLAS_L2_SIZE", None)
    os.environ.update(
        JAX_PLATFORMS="cpu",
        CUDA_VISIBLE_DEVICES="",
        NUMBA_CACHE_DIR=str(cache / "numba"),
        TORCHINDUCTOR_CACHE_DIR=str(cache / "inductor"),
        # A pool of compiling processes would still be starting up during the first timings.
        TORCHINDUCTOR_COMPILE_THREADS="1",
    )


def cpu_name() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def versions() -> dict[str, str]:
    found = package_versions(_PACKAGES)
    compiler = [*shlex.split(os.environ.get("MATC_CC") or "cc"), "--version"]
    try:
        banner = subprocess.check_output(compiler, text=True)
    except (OSError, subprocess.CalledProcessError):
        banner = "missing"
    return found | {"kernel compiler": banner.partition("\n")[0]}


class Runner:
    def __init__(self, program: Path, peers: list[Peer], folder: Path, seconds: float, tiny: bool):
        """`folder` is for the inputs and references."""
        self.folder = folder
        self.turn_seconds = seconds / TURNS
        self.command = [str(program), "--json", *["--tiny"] * tiny]
        worker = [sys.executable, str(Path(__file__).with_name("worker.py"))]
        self.peers = {peer.title: Contestant([*worker, peer.module, str(folder)]) for peer in peers}

    def close(self) -> None:
        for peer in self.peers.values():
            peer.close()

    def ask_program(self, *arguments: str) -> Any:
        return json.loads(subprocess.check_output([*self.command, *arguments]))

    def copy_bandwidth(self) -> float:
        seconds = self.turn_seconds * TURNS
        return float(self.ask_program(f"--seconds={seconds}", "copy")["gb_per_second"])

    def check_matc(self, workload: Workload) -> Row:
        """Also leaves the inputs and the reference in the folder."""
        cold = self.ask_program("--cold", workload.name)
        self.ask_program(f"--save={self.folder}", "--seconds=1e-9", workload.name)
        files = Files(self.folder, workload)
        files.write_reference()
        fault = find_fault(np.load(files.result, mmap_mode="r"), files.load_reference())
        files.result.unlink()
        files.flush()
        cell = Cell("wrong", detail=fault) if fault else Cell("ok")
        return Row(workload.name, cell, files.describe_inputs(), cold_ms=cold["cold_ms"])

    def measure(self, workload: Workload) -> Row:
        """A crash costs only the cells of the process that crashed."""
        try:
            row = self.check_matc(workload)
        except subprocess.CalledProcessError as error:
            row = Row(workload.name, Cell("failed", detail=f"exit status {error.returncode}"))
        if row.matc.status != "ok":
            absent = Cell("missing", detail="matc gave no right result to compare with")
            row.peers = {title: [absent] for title in self.peers}
            return row

        matc = Contestant([*self.command, "--turns", f"--seconds={self.turn_seconds}", row.name])

        def time_matc() -> float:
            answer = matc.ask("time")
            row.allocations = (row.allocations or 0) + answer["allocations"]
            return float(answer["ms"])

        with closing(matc):
            take_turns(
                [Entry(row.matc, time_matc), *enter_peers(self.peers, row, self.turn_seconds)]
            )
        return row
