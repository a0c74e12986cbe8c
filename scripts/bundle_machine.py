"""The machine that a bundle runs on."""

import ctypes
import os
import platform
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TREE = ROOT / "build"
CORES = len(os.sched_getaffinity(0))


def first_line_of(*command: str) -> str:
    try:
        output = subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True)
    except (OSError, subprocess.CalledProcessError):
        return "not found"
    return output.partition("\n")[0]


def describe_card() -> str:
    """Asks the driver that the tests load, which nvidia-smi would not do."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        return f"none: {error}"
    device, version, name = ctypes.c_int(), ctypes.c_int(), ctypes.create_string_buffer(256)
    status = (
        driver.cuInit(0)
        or driver.cuDriverGetVersion(ctypes.byref(version))
        or driver.cuDeviceGet(ctypes.byref(device), 0)
        or driver.cuDeviceGetName(name, len(name), device)
    )
    if status:
        return f"none: the driver gave error {status}"
    return f"{name.value.decode()}, for CUDA {version.value // 1000}.{version.value % 1000 // 10}"


def describe_machine() -> dict[str, str]:
    return {
        "revision": (ROOT / "REVISION").read_text().strip(),
        "card": describe_card(),
        "driver": first_line_of(
            "nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"
        ),
        "system": f"{platform.platform()}, {CORES} cores",
        "compiler": first_line_of("cc", "--version"),
        "cmake": first_line_of("cmake", "--version"),
        "python": platform.python_version(),
        "numpy": first_line_of(sys.executable, "-c", "import numpy; print(numpy.__version__)"),
    }
