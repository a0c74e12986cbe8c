#!/usr/bin/env python3
"""Builds matc, runs its tests, compute-sanitizer and the benchmark on this machine's GPU, and
prints a summary of all parts that have run in this folder.

The reports and the log go into $OUT, or else into the bundle's folder. Arguments after -- go to the
part's program: ctest, compute-sanitizer or the benchmark. The run fails if one of its parts does.
"""

import argparse
import math
import os
import re
import signal
import sys
import time
from pathlib import Path

from bundle_commands import Commands
from bundle_machine import CORES, ROOT, describe_machine
from bundle_parts import (
    OUT_OF_TIME,
    PARTS,
    Context,
    Outcome,
    Part,
    build,
    configure,
    last_lines,
    run_matc_info,
)
from bundle_summary import Summary

# Of a limit, for starting and for writing the reports.
_RESERVED_SECONDS = 5


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}, or all (the default)")
    add("--minutes", type=float, default=8, help="for each part, with its build; default: 8")
    add("--total-minutes", type=float, default=math.inf, help="for the run; default: no limit")

    words = sys.argv[1:]
    split = words.index("--") if "--" in words else len(words)
    arguments = parser.parse_intermixed_args(words[:split])
    arguments.passed_on = words[split + 1 :]
    if unknown := [name for name in arguments.parts if name not in (*PARTS, "all")]:
        parser.error(f"no part is named {unknown[0]}; choose from {', '.join(PARTS)}")
    if not arguments.parts or "all" in arguments.parts:
        arguments.parts = list(PARTS)
    if arguments.passed_on and len(arguments.parts) > 1:
        parser.error("arguments after -- need a single part")
    # CTest takes its limit as a time of day.
    if not (0 < arguments.minutes < 24 * 60 and arguments.total_minutes > 0):
        parser.error("a limit must be positive, and a part's must be less than a day")
    if not (ROOT / "REVISION").exists():
        parser.error("this runs from a bundle, which scripts/gpu-bundle makes")
    return arguments


def build_and_run(part: Part, context: Context, summary: Summary) -> Outcome:
    step = configure(context.commands)
    if step.passed and "toolkit" not in summary.machine:
        toolkit = re.search(r"matc: (building .*CUDA.*)", step.output)
        summary.machine["toolkit"] = toolkit[1] if toolkit else "unknown"
        summary.matc_info = run_matc_info(context.commands)
    if step.passed:
        step = build(context.commands, part.target)
    if not step.passed:
        return Outcome(["it was not built"], text=last_lines(step.output))
    return part.run(context)


def run_part(name: str, context: Context, summary: Summary) -> Outcome:
    start = time.monotonic()
    # This stands if the process is killed.
    summary.record(name, Outcome(["the run did not finish"]))
    outcome = build_and_run(PARTS[name], context, summary)
    if not context.commands.seconds_left():
        outcome.faults.append("it was interrupted" if context.commands.interrupted else OUT_OF_TIME)
    outcome.faults = list(dict.fromkeys(outcome.faults))
    outcome.seconds, outcome.arguments = time.monotonic() - start, context.arguments
    summary.record(name, outcome)
    return outcome


def main() -> int:
    arguments = parse_arguments()
    end = time.monotonic() + arguments.total_minutes * 60
    folder = Path(os.environ.get("OUT") or ROOT).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    summary = Summary(folder, describe_machine())

    unfinished = list(dict.fromkeys(arguments.parts))
    with (folder / "matc.log").open("a") as log:
        print(f"Building and testing on {CORES} cores. The log is {log.name}", flush=True)
        commands = Commands(log)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, commands.interrupt)
        context = Context(commands, folder, summary.simulated, arguments.passed_on)
        for name in list(unfinished):
            limit = min(time.monotonic() + arguments.minutes * 60, end)
            commands.deadline = limit - _RESERVED_SECONDS
            if not commands.seconds_left():
                break
            print(f"Running {name}", flush=True)
            if not run_part(name, context, summary).faults:
                unfinished.remove(name)

    print(f"The reports are {summary.summary_file} and {summary.report_file}\n\n{summary.text()}")
    print("FAILED or not run:" if unfinished else "PASSED:", *(unfinished or arguments.parts))
    return 1 if unfinished else 0


if __name__ == "__main__":
    sys.exit(main())
