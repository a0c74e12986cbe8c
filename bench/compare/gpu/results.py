"""What a comparison on a GPU measured."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from gpu.catalogue import COPY, WORKLOADS, Workload
from results import Cell, Cells


@dataclass
class Row(Cells):
    bytes_moved: int = 0  # with each input read once and the result written once
    bare: Cell | None = None  # Its variant names the calls.

    @property
    def workload(self) -> Workload:
        return WORKLOADS[self.name]

    def peer_times(self) -> dict[str, float]:
        return {peer: ms for peer in self.peers if (ms := self.best(peer).ms)}

    def gb_per_second(self, cell: Cell | None) -> float | None:
        return self.bytes_moved / cell.ms / 1e6 if cell and cell.ms else None


@dataclass
class Results:
    card: str
    tiny: bool
    versions: dict[str, str]
    rows: list[Row] = field(default_factory=list)

    @property
    def simulated(self) -> bool:
        return "simulated" in self.card

    def row(self, name: str) -> Row | None:
        return next((row for row in self.rows if row.name == name), None)

    def copy_gb_per_second(self) -> float | None:
        row = self.row(COPY)
        return row.gb_per_second(row.bare) if row else None

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Results":
        fields = json.loads(path.read_text())
        for row in fields["rows"]:
            row["matc"] = Cell(**row["matc"])
            row["bare"] = row["bare"] and Cell(**row["bare"])
            row["peers"] = {
                peer: [Cell(**cell) for cell in cells] for peer, cells in row["peers"].items()
            }
        return Results(**fields | {"rows": [Row(**row) for row in fields["rows"]]})
