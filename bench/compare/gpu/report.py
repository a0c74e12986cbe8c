"""A GPU's results as Markdown."""

from collections import Counter

from gpu.catalogue import PEERS, SMALL_RUN
from gpu.results import Results, Row
from gpu.targets import Target, targets
from report import TINY_WARNING, faults, format_time, table, three_figures
from results import Cell

_SIMULATOR_WARNING = (
    "A simulated device, with the peers on the CPU: results are checked, but the times mean "
    "nothing, and no target is judged."
)
_METHOD = (
    "Times are medians of turns taken in rotation, shown only for results that agree with an f64\n"
    "reference. They are taken between events; JAX's stream is its own, so its time is what one\n"
    "more call adds to a queue of them. Bandwidth counts each input and the result once."
)


def _rate(gb_per_second: float | None) -> str:
    return three_figures(gb_per_second) if gb_per_second else "none"


def _time_line(row: Row) -> list[str]:
    cells = [row.best(peer.title) if peer.title in row.peers else None for peer in PEERS]
    times = [format_time(cell, 1) if cell else "" for cell in (*cells, row.bare, row.matc)]
    return [row.name, *times, _rate(row.gb_per_second(row.matc))]


def _times(results: Results) -> list[str]:
    header = ["workload", *(peer.title for peer in PEERS), "bare calls", "matc", "matc, GB/s"]
    lines = [_time_line(row) for row in results.rows if row.name != SMALL_RUN]
    parts = ["### Times, in ms", table(header, lines)]
    if (small := results.row(SMALL_RUN)) and small.bare:
        parts.append(
            "CPU time of a warm small run, in microseconds: "
            f"mc_run with graph building {format_time(small.matc, 1e3)}, "
            f"bare {small.bare.variant} {format_time(small.bare, 1e3)}."
        )
    return parts


def _verdict(target: Target, results: Results) -> str:
    if target.met is None:
        return "not measured"
    if results.tiny or results.simulated:
        return "not judged"
    return "met" if target.met else "**missed**"


def _targets(results: Results) -> list[str]:
    lines = [
        [target.workload, target.measure, target.bound, target.measured, _verdict(target, results)]
        for target in targets(results)
    ]
    counts = Counter(line[-1].strip("*") for line in lines)
    return [
        f"### Targets on {results.card}",
        table(["workload", "measure", "target", "measured", "verdict"], lines, text_columns=5),
        f"Targets: {', '.join(f'{count} {verdict}' for verdict, count in counts.items())}.",
    ]


def _definitions(results: Results) -> list[str]:
    lines = [
        [row.name, row.workload.expression.replace("*", r"\*"), row.inputs] for row in results.rows
    ]
    return ["### Inputs", table(["workload", "expression", "inputs"], lines, text_columns=3)]


def _cells(row: Row) -> dict[str, list[Cell]]:
    return {"matc": [row.matc], "bare": [row.bare] if row.bare else [], **row.peers}


def markdown(results: Results) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    parts = [
        f"- Card: {results.card}\n"
        f"- Device-to-device copy, in GB/s read plus written: "
        f"{_rate(results.copy_gb_per_second())}\n"
        f"- Versions: {versions}",
        _METHOD,
    ]
    if results.simulated or results.tiny:
        parts.append(f"**{_SIMULATOR_WARNING if results.simulated else TINY_WARNING}**")
    parts += _times(results) + _targets(results)
    parts += faults({row.name: _cells(row) for row in results.rows})
    return "\n\n".join(parts + _definitions(results)) + "\n"
