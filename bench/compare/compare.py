"""Times matc beside its peers, checks every result, and writes results.md and results.json, and for
the host results.png. It fails if a result of matc's is wrong, but not for a missed target.
"""

import argparse
import os
import sys
import time
from pathlib import Path

import catalogue
import gpu.catalogue


def parse_arguments() -> argparse.Namespace:
    # The device decides which workloads and peers there are.
    first = argparse.ArgumentParser(prog="scripts/bench", add_help=False, allow_abbrev=False)
    first.add_argument("--device", choices=("host", "cuda"), default="host", help="default: host")
    on_host = first.parse_known_args()[0].device == "host"
    names = list(catalogue.WORKLOADS if on_host else gpu.catalogue.WORKLOADS)
    titles = [peer.title.lower() for peer in (catalogue.PEERS if on_host else gpu.catalogue.PEERS)]

    cores = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(
        prog=first.prog,
        description=__doc__,
        epilog=f"Workloads: {', '.join(names)}.",
        parents=[first],
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="default: all")
    add("--peer", action="append", type=str.lower, choices=titles, help="repeatable; default: all")
    if on_host:
        add("--threads", type=int, default=cores, help="for everyone; default: all cores")
    add("--seconds", type=float, help="how long to time each cell; default: 0.5")
    add("--tiny", action="store_true", help="a smoke run, on a few dozen elements an axis")
    add("--output", type=Path, metavar="FOLDER", help="default: build/bench/[cuda-]results")
    add("--report", type=Path, metavar="JSON", help="measure nothing, and report these results")
    # scripts/bench passes these two.
    add("--program", type=Path, required=True, help=argparse.SUPPRESS)
    add("--tree", type=Path, required=True, help=argparse.SUPPRESS)

    arguments = parser.parse_args()
    if unknown := [name for name in arguments.workloads if name not in names]:
        parser.error(f"no workload is named {unknown[0]}; choose from {', '.join(names)}")
    if on_host and not 1 <= arguments.threads <= cores:
        parser.error(f"--threads must be from 1 to {cores}")
    if arguments.seconds is None:
        arguments.seconds = 0.005 if arguments.tiny else 0.5
    elif not arguments.seconds > 0:
        parser.error("--seconds must be positive")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    on_host = arguments.device == "host"
    output = arguments.output or arguments.tree / ("results" if on_host else "cuda-results")
    output.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()

    def announce(step: str) -> None:
        print(f"bench: {time.monotonic() - start:3.0f} s: {step}", file=sys.stderr)

    # Only the host's comparison needs more than the standard library in this process.
    if on_host:
        from on_host import compare
    else:
        from on_gpu import compare
    return int(not compare(arguments, output, announce))


if __name__ == "__main__":
    sys.exit(main())
