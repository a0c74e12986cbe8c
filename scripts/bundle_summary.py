"""What the parts that have run in a bundle's folder found, and its two reports."""

import json
from dataclasses import asdict
from pathlib import Path

from bundle_machine import TREE
from bundle_parts import PARTS, Outcome
from test_results import Result, totals

_RECORD = TREE / "outcomes.json"
_FAILURES_SHOWN = 8  # for each part; the full report has them all
_LINES_SHOWN = 10


def _load() -> dict[str, Outcome]:
    if not _RECORD.exists():
        return {}
    return {
        name: Outcome(**fields | {"results": [Result(**result) for result in fields["results"]]})
        for name, fields in json.loads(_RECORD.read_text()).items()
    }


def _failures(outcome: Outcome) -> list[Result]:
    return [result for result in outcome.results if result.outcome == "failed"]


def _findings(name: str, outcome: Outcome) -> list[str]:
    lines = [outcome.text] if outcome.text else []
    failures = _failures(outcome)
    for result in failures[:_FAILURES_SHOWN]:
        excerpt = result.output.splitlines()[:_LINES_SHOWN]
        lines += [str(result), *(f"    {line[:200]}" for line in excerpt)]
    if len(failures) > _FAILURES_SHOWN:
        lines.append(f"and {len(failures) - _FAILURES_SHOWN} more failures")
    return [f"== {name}", *lines, ""] if lines else []


def _verdict(name: str, outcome: Outcome | None) -> list[str]:
    if outcome is None:
        return [f"{name:12} not run"]
    verdict = f"FAILED: {'; '.join(outcome.faults)}" if outcome.faults else "passed"
    given = f", with {' '.join(outcome.arguments)}" if outcome.arguments else ""
    lines = [f"{name:12} {verdict} ({outcome.seconds:.0f} s{given})"]
    for configuration in sorted({result.entry.split(".")[0] for result in outcome.results}):
        own = [result for result in outcome.results if result.entry.split(".")[0] == configuration]
        lines.append(f"  {configuration:12} {totals(own)}")
    targets = [line for line in outcome.text.splitlines() if line.startswith("Targets:")]
    return lines + [f"  {line}" for line in targets]


class Summary:
    def __init__(self, folder: Path, machine: dict[str, str]):
        self.summary_file = folder / "matc-summary.txt"
        self.report_file = folder / "matc-report.txt"
        self.machine = machine
        self.matc_info = "It has not run."
        self.outcomes = _load()

    @property
    def simulated(self) -> bool:
        return "simulated" in self.machine["card"]

    def text(self) -> str:
        """The verdicts come last, where they stay in view."""
        lines = ["== matc-info", self.matc_info, ""]
        for name in PARTS:
            lines += _findings(name, self.outcomes[name]) if name in self.outcomes else []
        lines += ["== machine", *(f"{name:12} {value}" for name, value in self.machine.items())]
        lines += ["", "== parts"]
        for name in PARTS:
            lines += _verdict(name, self.outcomes.get(name))
        if self.simulated:
            lines += ["", "The device is simulated: this says nothing about a real GPU."]
        return "\n".join(lines) + "\n"

    def record(self, name: str, outcome: Outcome) -> None:
        """Also writes the reports anew."""
        self.outcomes[name] = outcome
        TREE.mkdir(exist_ok=True)
        _RECORD.write_text(json.dumps({key: asdict(part) for key, part in self.outcomes.items()}))
        self.summary_file.write_text(self.text())
        outcomes = self.outcomes.values()
        failures = [f"{result}\n{result.output}" for part in outcomes for result in _failures(part)]
        results = [str(result) for part in outcomes for result in part.results]
        self.report_file.write_text("\n".join([*failures, "", *results, ""]))
