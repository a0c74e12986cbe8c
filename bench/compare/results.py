"""What a comparison measured, and the ratios that follow from it."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

from catalogue import WORKLOADS, Group, Workload

Status = Literal["ok", "wrong", "failed", "missing", "n/a"]


@dataclass
class Cell:
    """One way of computing one workload. Only a right result has a time."""

    status: Status
    ms: float | None = None
    variant: str = ""
    detail: str = ""


@dataclass
class Cells:
    """One workload's cells, on the host or on a GPU."""

    name: str
    matc: Cell
    inputs: str = ""
    peers: dict[str, list[Cell]] = field(default_factory=dict)

    def best(self, peer: str) -> Cell:
        """The peer's fastest right variant, or else what stopped it."""
        return min(self.peers[peer], key=lambda cell: cell.ms or float("inf"))


@dataclass
class Row(Cells):
    cold_ms: float | None = None
    allocations: int | None = None  # from the heap, in all of matc's timed runs

    @property
    def workload(self) -> Workload:
        return WORKLOADS[self.name]

    def rival(self) -> tuple[str, float] | None:
        """Who sets the bar, with its time: the fastest peer, or serial Numba for the small run."""
        times = [
            (peer, cell.ms)
            for peer, cells in self.peers.items()
            for cell in cells
            if cell.ms is not None
            and (
                self.workload.group is not Group.SMALL
                or (peer, cell.variant) == ("Numba", "serial")
            )
        ]
        return min(times, key=lambda time: time[1], default=None)

    def ratio(self) -> float | None:
        rival = self.rival()
        return rival[1] / self.matc.ms if rival and self.matc.ms else None

    def met(self) -> bool:
        ratio = self.ratio()
        if self.workload.group is Group.SMALL and self.allocations != 0:
            return False
        return ratio is not None and ratio >= self.workload.target


@dataclass
class Results:
    cpu: str
    threads: int
    tiny: bool
    copy_gb_per_second: float
    versions: dict[str, str]
    rows: list[Row]

    def in_group(self, group: Group) -> list[Row]:
        return [row for row in self.rows if row.workload.group is group]

    def geometric_mean(self) -> float | None:
        """Of the main workloads' ratios; None unless every one of them has a ratio."""
        ratios = [ratio for row in self.in_group(Group.MAIN) if (ratio := row.ratio())]
        wanted = sum(workload.group is Group.MAIN for workload in WORKLOADS.values())
        return statistics.geometric_mean(ratios) if len(ratios) == wanted else None

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Results":
        fields = json.loads(path.read_text())
        for row in fields["rows"]:
            row["matc"] = Cell(**row["matc"])
            row["peers"] = {
                peer: [Cell(**cell) for cell in cells] for peer, cells in row["peers"].items()
            }
        return Results(**fields | {"rows": [Row(**row) for row in fields["rows"]]})
