"""Times several contestants in rotation."""

import statistics
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from contestant import Contestant, CrashError
from results import Cell, Cells

TURNS = 9
_TURNS_FOR_ALL = 3
_FAR_BEHIND = 3


@dataclass
class Entry:
    """A cell that is being timed."""

    cell: Cell
    time_turn: Callable[[], float]
    turns: list[float] = field(default_factory=list)


def enter_peers(
    peers: Mapping[str, Contestant], row: Cells, turn_seconds: float
) -> Iterator[Entry]:
    """Has each peer load the row's workload, and gives its right variants."""
    for title, peer in peers.items():
        try:
            row.peers[title] = [Cell(**cell) for cell in peer.ask(f"load {row.name}")]
        except CrashError as crash:
            row.peers[title] = [Cell("failed", detail=str(crash))]
        for index, cell in enumerate(row.peers[title]):
            if cell.status == "ok":
                yield Entry(cell, partial(peer.ask, f"time {index} {turn_seconds}"))


def contenders(peers: list[Entry]) -> list[Entry]:
    """Peers far behind the fastest of them decide no ratio, and would take most of the time."""
    fastest = min((min(entry.turns) for entry in peers), default=0)
    return [entry for entry in peers if min(entry.turns) < _FAR_BEHIND * fastest]


def take_turns(entries: list[Entry]) -> None:
    """A shared machine's speed drifts within seconds, so all are timed again and again in turn."""
    for turn in range(1, TURNS + 1):
        for entry in entries:
            try:
                entry.turns.append(entry.time_turn())
                entry.cell.ms = statistics.median(entry.turns)
            except CrashError as crash:
                entry.cell.status, entry.cell.ms, entry.cell.detail = "failed", None, str(crash)
        entries = [entry for entry in entries if entry.cell.ms]
        if turn == _TURNS_FOR_ALL:
            entries = entries[:1] + contenders(entries[1:])
