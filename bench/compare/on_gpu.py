"""The comparison on a GPU."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from gpu.catalogue import COPY, PEERS, WORKLOADS
from gpu.measure import Runner, set_up_peers, versions
from gpu.report import markdown
from gpu.results import Results


def save(results: Results, output: Path) -> None:
    results.save(output / "results.json")
    (output / "results.md").write_text(markdown(results))


def measure(
    arguments: argparse.Namespace, output: Path, announce: Callable[[str], None]
) -> Results:
    try:
        card = subprocess.check_output([arguments.program, "--card"], text=True).strip()
    except subprocess.CalledProcessError:
        sys.exit("bench: there is no GPU to measure; scripts/simulate gives a simulated one")
    results = Results(card, arguments.tiny, versions())
    if results.simulated and not results.tiny:
        sys.exit("bench: the simulated device is too slow for these sizes; add --tiny")

    set_up_peers(arguments.tree.resolve() / "cache", results.simulated)
    peers = [peer for peer in PEERS if not arguments.peer or peer.title.lower() in arguments.peer]
    with tempfile.TemporaryDirectory(prefix="arrays-", dir=arguments.tree) as folder:
        runner = Runner(arguments.program, peers, Path(folder), arguments.seconds, results)
        with closing(runner):
            for name in dict.fromkeys([COPY, *(arguments.workloads or WORKLOADS)]):
                announce(name)
                results.rows.append(runner.measure(WORKLOADS[name]))
                save(results, output)  # The run may be cut short.
    announce("done")
    return results


def compare(arguments: argparse.Namespace, output: Path, announce: Callable[[str], None]) -> bool:
    """Gives whether all results of matc's and of the bare calls were right."""
    if arguments.report:
        results = Results.load(arguments.report)
    else:
        results = measure(arguments, output, announce)
    save(results, output)
    print(markdown(results), end="", flush=True)
    print(f"bench: wrote results.md and results.json in {output}", file=sys.stderr)
    return all(cell.status == "ok" for row in results.rows for cell in (row.matc, row.bare) if cell)
