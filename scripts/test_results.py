"""Reads each test's result from CTest's JUnit file.

One CTest entry may hold many tests, whose skips CTest does not show: GoogleTest's, or those of
tests/numpy, which reports in the same form. As a program, this prints the tests that did not pass,
and the totals. Usage: test_results.py JUNIT_FILE
"""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

# A test that crashed has a start and no end.
GOOGLETEST_CASE = re.compile(
    r"\[ RUN      \] (?P<name>\S+)\n(?P<output>.*?)"
    r"(?:\[ *(?P<verdict>OK|FAILED|SKIPPED) *\] (?P=name)[ ,]|\Z)",
    re.DOTALL,
)
GOOGLETEST_OUTCOMES = {"OK": "passed", "SKIPPED": "skipped"}


@dataclass(frozen=True)
class Result:
    entry: str  # CTest's name, which starts with the configuration
    case: str  # GoogleTest's name, or empty for the entry as a whole
    outcome: str  # passed, failed or skipped
    output: str

    def __str__(self) -> str:
        line = f"{self.outcome:7} {self.entry} {self.case}".rstrip()
        if self.outcome != "skipped" or not self.output.strip():
            return line
        reason = self.output.strip().splitlines()[-1]
        return f"{line}: {reason.removeprefix('skipped: ')}"


def entry_outcome(entry: ElementTree.Element) -> str:
    if entry.get("status") == "run":
        return "passed"
    # CTest also calls an entry skipped when it could not be started.
    skip = entry.find("skipped")
    meant = skip is not None and skip.get("message", "").startswith("SKIP_")
    return "skipped" if meant or entry.get("status") == "disabled" else "failed"


def entry_results(entry: ElementTree.Element) -> list[Result]:
    output = entry.findtext("system-out", "")
    return split_cases(Result(entry.attrib["name"], "", entry_outcome(entry), output))


def split_cases(whole: Result) -> list[Result]:
    """The results of GoogleTest's tests in a process's output, or else that of the process."""
    if "[==========]" not in whole.output:
        return [whole]
    results = [
        Result(
            whole.entry,
            case["name"],
            GOOGLETEST_OUTCOMES.get(case["verdict"], "failed"),
            case["output"] + ("" if case["verdict"] else "It crashed, or was stopped.\n"),
        )
        for case in GOOGLETEST_CASE.finditer(whole.output)
    ]
    # A process can go wrong outside its tests, as when it leaks.
    if whole.outcome != "passed" and all(result.outcome != "failed" for result in results):
        results.append(whole)
    return results


def read_results(junit_file: Path) -> list[Result]:
    entries = ElementTree.parse(junit_file).iter("testcase")
    return [result for entry in entries for result in entry_results(entry)]


def totals(results: list[Result]) -> str:
    counts = Counter(result.outcome for result in results)
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in ("passed", "failed", "skipped"))


def main() -> None:
    results = read_results(Path(sys.argv[1]))
    for result in results:
        if result.outcome != "passed":
            print(result)
    print(totals(results))


if __name__ == "__main__":
    main()
