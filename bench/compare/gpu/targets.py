"""Each target, with what was measured for it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from gpu.catalogue import PEERS, SMALL_RUN, WORKLOADS, Workload
from gpu.results import Results, Row
from report import format_ratio
from results import Cell


@dataclass(frozen=True)
class Target:
    workload: str
    measure: str
    bound: str
    # Rounded against matc, so that a miss never reads as meeting the bound.
    measured: str = ""
    met: bool | None = None  # None if a figure that it needs is lacking


def _against_copy(row: Row, copy: float | None, least: float) -> Target:
    title = (row.name, "bandwidth over the copy's", f"at least {least:.0%}")
    rate = row.gb_per_second(row.matc)
    if not (rate and copy):
        return Target(*title)
    return Target(*title, f"{math.floor(rate / copy * 1000) / 10:.1f}%", rate / copy >= least)


def _against_bare(row: Row, most: float) -> Target:
    clock = "CPU time" if row.name == SMALL_RUN else "time"
    calls = row.bare.variant if row.bare else "calls"
    title = (row.name, f"{clock} over bare {calls}", f"at most {most:.2f}")
    if not (row.matc.ms and row.bare and row.bare.ms):
        return Target(*title)
    factor = row.matc.ms / row.bare.ms
    return Target(*title, f"{math.ceil(factor * 1000) / 1000:.3f}", factor <= most)


def _against_peers(row: Row) -> Target:
    title = (row.name, "fastest peer's time over matc's", "at least 1.00")
    times = row.peer_times()
    if not (row.matc.ms and times):
        return Target(*title)
    rival = min(times, key=times.__getitem__)
    ratio = times[rival] / row.matc.ms
    among = "" if len(times) == len(PEERS) else f", of {len(times)} timed"
    return Target(*title, f"{format_ratio(ratio)} ({rival}{among})", ratio >= 1)


def _row_of(results: Results, workload: Workload) -> Row:
    return results.row(workload.name) or Row(workload.name, Cell("missing"))


def targets(results: Results) -> Iterator[Target]:
    """All of them, also those of workloads that were not run."""
    rows = [_row_of(results, workload) for workload in WORKLOADS.values()]
    for row in rows:
        if row.workload.copy_share:
            yield _against_copy(row, results.copy_gb_per_second(), row.workload.copy_share)
    for row in rows:
        if row.workload.bare_factor:
            yield _against_bare(row, row.workload.bare_factor)
    yield from (_against_peers(row) for row in rows if row.workload.formula)
