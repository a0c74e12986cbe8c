"""Times matc's host executor beside its peers, checks every result, and writes results.md,
results.json and results.png. It fails if a result of matc's is wrong, but not for a missed target.
"""

import argparse
import os
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from catalogue import PEERS, WORKLOADS
from measure import Runner, cpu_name, level_the_field, versions
from plot import save_plot
from report import markdown
from results import Results


def parse_arguments() -> argparse.Namespace:
    cores = len(os.sched_getaffinity(0))
    titles = [peer.title.lower() for peer in PEERS]
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description=__doc__, epilog=f"Workloads: {', '.join(WORKLOADS)}."
    )
    add = parser.add_argument
    add("workloads", nargs="*", metavar="WORKLOAD", help="default: all")
    add("--peer", action="append", type=str.lower, choices=titles, help="repeatable; default: all")
    add("--threads", type=int, default=cores, help="for everyone; default: all cores")
    add("--seconds", type=float, help="how long to time each cell; default: 0.5")
    add("--tiny", action="store_true", help="a smoke run, on a few dozen elements an axis")
    add("--output", type=Path, metavar="FOLDER", help="default: build/bench/results")
    add("--report", type=Path, metavar="JSON", help="measure nothing, and report these results")
    # scripts/bench passes these two.
    add("--program", type=Path, required=True, help=argparse.SUPPRESS)
    add("--tree", type=Path, required=True, help=argparse.SUPPRESS)

    arguments = parser.parse_args()
    if unknown := [name for name in arguments.workloads if name not in WORKLOADS]:
        parser.error(f"no workload is named {unknown[0]}; choose from {', '.join(WORKLOADS)}")
    if not 1 <= arguments.threads <= cores:
        parser.error(f"--threads must be from 1 to {cores}")
    if arguments.seconds is None:
        arguments.seconds = 0.005 if arguments.tiny else 0.5
    elif not arguments.seconds > 0:
        parser.error("--seconds must be positive")
    return arguments


def measure(arguments: argparse.Namespace) -> Results:
    start = time.monotonic()

    def announce(step: str) -> None:
        print(f"bench: {time.monotonic() - start:3.0f} s: {step}", file=sys.stderr)

    level_the_field(arguments.threads, arguments.tree.resolve() / "cache")
    chosen = [WORKLOADS[name] for name in dict.fromkeys(arguments.workloads or WORKLOADS)]
    peers = [peer for peer in PEERS if not arguments.peer or peer.title.lower() in arguments.peer]
    with tempfile.TemporaryDirectory(prefix="arrays-", dir=arguments.tree) as folder:
        runner = Runner(arguments.program, peers, Path(folder), arguments.seconds, arguments.tiny)
        with closing(runner):
            bandwidth = runner.copy_bandwidth()
            rows = []
            for workload in chosen:
                announce(workload.name)
                rows.append(runner.measure(workload))
    announce("done")
    return Results(cpu_name(), arguments.threads, arguments.tiny, bandwidth, versions(), rows)


def main() -> int:
    arguments = parse_arguments()
    output = arguments.output or arguments.tree / "results"
    output.mkdir(parents=True, exist_ok=True)
    results = Results.load(arguments.report) if arguments.report else measure(arguments)
    results.save(output / "results.json")
    text = markdown(results)
    print(text, end="", flush=True)
    (output / "results.md").write_text(text)
    save_plot(results, output / "results.png")
    print(f"bench: wrote results.md, results.json and results.png in {output}", file=sys.stderr)
    return int(any(row.matc.status != "ok" for row in results.rows))


if __name__ == "__main__":
    sys.exit(main())
