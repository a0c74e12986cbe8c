"""The comparison on the host."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from catalogue import PEERS, WORKLOADS
from measure import Runner, cpu_name, level_the_field, versions
from plot import save_plot
from report import markdown
from results import Results


def measure(arguments: argparse.Namespace, announce: Callable[[str], None]) -> Results:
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


def compare(arguments: argparse.Namespace, output: Path, announce: Callable[[str], None]) -> bool:
    """Gives whether all of matc's results were right."""
    results = Results.load(arguments.report) if arguments.report else measure(arguments, announce)
    results.save(output / "results.json")
    text = markdown(results)
    print(text, end="", flush=True)
    (output / "results.md").write_text(text)
    save_plot(results, output / "results.png")
    print(f"bench: wrote results.md, results.json and results.png in {output}", file=sys.stderr)
    return all(row.matc.status == "ok" for row in results.rows)
