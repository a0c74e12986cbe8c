"""Runs a share of this folder's tests for CTest.

It reports in GoogleTest's form, so that scripts/test_results.py counts each test, and can name the
one that crashed.
"""

import argparse
import os
import sys
from importlib.util import find_spec
from pathlib import Path

SKIPPED = 77


class Reporter:
    def __init__(self, arguments):
        self.arguments = arguments

    def pytest_collection_modifyitems(self, items):
        # A function's variants stay together, since they share kernels.
        functions = list(dict.fromkeys(item.function for item in items))
        share = set(functions[self.arguments.shard :: self.arguments.shards])
        items[:] = [item for item in items if item.function in share]
        print(f"[==========] Running {len(items)} tests.")

    def pytest_collectreport(self, report):
        if not report.passed:
            self.pytest_runtest_logstart(report.nodeid)
            self.pytest_runtest_logreport(report)
            self.pytest_runtest_logfinish()

    def pytest_runtest_logstart(self, nodeid):
        self.name, self.verdict = nodeid.replace(" ", "_"), "OK"
        print(f"[ RUN      ] {self.name}", flush=True)

    def pytest_runtest_makereport(self, call):
        import pytest
        from binding import MatcError, mc

        error = call.excinfo and call.excinfo.value
        lacking = isinstance(error, MatcError) and error.status == mc.ERROR_UNAVAILABLE
        if lacking and self.arguments.skip_without_libraries:
            call.excinfo = pytest.CallInfo.from_call(
                lambda: pytest.skip(str(error)), "call"
            ).excinfo

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.verdict = "FAILED"
            print(report.longreprtext)
        elif report.skipped:
            self.verdict = "SKIPPED"
            print(getattr(report, "wasxfail", None) or report.longrepr[-1])

    def pytest_runtest_logfinish(self):
        print(f"[ {self.verdict:>8} ] {self.name} ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shard", type=int)
    parser.add_argument("shards", type=int)
    parser.add_argument("--skip-without-device", action="store_true")
    parser.add_argument("--skip-without-libraries", action="store_true", help="such as FFTW")
    arguments = parser.parse_args()

    if missing := [name for name in ("numpy", "scipy", "pytest") if not find_spec(name)]:
        print(f"skipped: {sys.executable} lacks {missing[0]}; see tests/oracle/requirements.txt")
        return SKIPPED
    from binding import MatcError, mc

    try:
        mc.sync()
    except MatcError as error:
        skip = arguments.skip_without_device and error.status == mc.ERROR_UNAVAILABLE
        print(f"{'skipped' if skip else 'the executor is unusable'}: {error.message}")
        return SKIPPED if skip else 1
    import pytest

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    folder = Path(__file__).parent
    options = ["-p", "no:terminal", "-p", "no:cacheprovider", "--capture=no"]
    status = pytest.main([*options, f"--rootdir={folder}", str(folder)], [Reporter(arguments)])
    if status == pytest.ExitCode.NO_TESTS_COLLECTED and arguments.shard:
        print("skipped: there are more shards than tests")
        return SKIPPED
    return status


if __name__ == "__main__":
    sys.exit(main())
