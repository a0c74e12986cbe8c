"""The results as Markdown."""

import math

from catalogue import GEOMETRIC_MEAN_TARGET, PEERS, Group
from results import Cell, Results, Row

TINY_WARNING = "Tiny inputs: this run checks the benchmark, and its times mean nothing."


def three_figures(value: float) -> str:
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}"


def format_ratio(ratio: float) -> str:
    """Rounds down, so that a ratio which misses its target never reads as meeting it."""
    return f"{math.floor(ratio * 100) / 100:.2f}"


def table(header: list[str], lines: list[list[str]], text_columns: int = 1) -> str:
    widths = [max(3, *map(len, column)) for column in zip(header, *lines, strict=True)]
    rule = [
        "-" * width if i < text_columns else "-" * (width - 1) + ":"
        for i, width in enumerate(widths)
    ]

    def render(line: list[str]) -> str:
        padded = (
            text.ljust(widths[i]) if i < text_columns else text.rjust(widths[i])
            for i, text in enumerate(line)
        )
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(render, [header, rule, *lines]))


def format_time(cell: Cell, scale: float) -> str:
    return cell.status if cell.ms is None else three_figures(cell.ms * scale)


def _line(row: Row, scale: float) -> list[str]:
    rival, ratio = row.rival(), row.ratio()
    line = [row.name]
    for peer in PEERS:
        text = format_time(row.best(peer.title), scale) if peer.title in row.peers else "not run"
        line.append(f"**{text}**" if rival and rival[0] == peer.title else text)
    return [
        *line,
        format_time(row.matc, scale),
        format_ratio(ratio) if ratio else "none",
        f"{row.workload.target:.2f}",
        "yes" if row.met() else "**no**",
    ]


def _group(results: Results, group: Group) -> list[str]:
    rows = results.in_group(group)
    if not rows:
        return []
    unit, scale = ("microseconds", 1e3) if group is Group.SMALL else ("ms", 1.0)
    header = ["workload", *(peer.title for peer in PEERS), "matc", "ratio", "target", "met"]
    parts = [f"### {group.value}, in {unit}", table(header, [_line(row, scale) for row in rows])]
    if group is Group.MAIN:
        parts.append(_geometric_mean(results))
    elif group is Group.SMALL and rows[0].allocations is not None:
        parts.append(
            "This ratio is against a serial Numba loop. "
            f"Heap allocations in all of matc's timed runs: {rows[0].allocations} (target 0)."
        )
    return parts


def _geometric_mean(results: Results) -> str:
    mean = results.geometric_mean()
    if mean is None:
        return "There is no geometric mean, which needs a ratio for every main workload."
    verdict = "met" if mean >= GEOMETRIC_MEAN_TARGET else "not met"
    return f"Geometric mean: **{format_ratio(mean)}** (target {GEOMETRIC_MEAN_TARGET}, {verdict})."


def _definitions(results: Results) -> list[str]:
    header = ["workload", "expression", "inputs", "matc's first run, ms"]
    lines = [
        [
            row.name,
            row.workload.expression.replace("*", r"\*"),
            row.inputs,
            "failed" if row.cold_ms is None else f"{row.cold_ms:.0f}",
        ]
        for row in results.rows
    ]
    return [
        "### Inputs and cold compile times",
        "The first run is in a new process with an empty kernel cache, so it includes compiling.",
        table(header, lines, text_columns=3),
    ]


def faults(cells_by_workload: dict[str, dict[str, list[Cell]]]) -> list[str]:
    """Also covers a bad variant of a peer whose other variant is in the table."""
    workloads: dict[str, list[str]] = {}
    for name, contestants in cells_by_workload.items():
        for who, cells in contestants.items():
            for cell in cells:
                if cell.detail:
                    fault = f"{who} {cell.variant}".strip() + f", {cell.status} ({cell.detail})"
                    workloads.setdefault(fault, []).append(name)
    lines = [f"- {fault}: {', '.join(names)}" for fault, names in workloads.items()]
    return ["### Wrong, failed or missing", "\n".join(lines)] if lines else []


def markdown(results: Results) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in results.versions.items())
    parts = [
        f"- CPU: {results.cpu}; threads: {results.threads}\n"
        f"- Copy bandwidth: {results.copy_gb_per_second:.1f} GB/s, bytes read plus written\n"
        f"- Versions: {versions}",
        "Times are medians of turns taken in rotation, shown only for results that agree with an "
        "f64 NumPy\nreference. The "
        "ratio is the fastest peer's time (in bold) over matc's. Numba's is the faster\n"
        "of serial and parallel; n/a marks what a peer has no operation for.",
    ]
    if results.tiny:
        parts.append(f"**{TINY_WARNING}**")
    for group in Group:
        parts += _group(results, group)
    cells = {row.name: {"matc": [row.matc], **row.peers} for row in results.rows}
    return "\n\n".join(parts + _definitions(results) + faults(cells)) + "\n"
