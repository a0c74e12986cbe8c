"""To run one file by hand, with a Python that has tests/oracle/requirements.txt:

    MATC_EXECUTOR=host python -m pytest tests/numpy/test_basics.py
    MATC_EXECUTOR=cuda scripts/simulate python -m pytest tests/numpy/test_basics.py

It loads the libmatc.so that MATC_TEST_LIBRARY names, or else the newest in a tree under build/.
harness.py says how to write a test, and variants.py how to make its inputs.
"""

import os
from pathlib import Path

import pytest
from binding import end_scope, library_path, mc
from variants import restart_samples

assert not Path(__file__).with_name("__init__.py").exists(), "a package here would shadow NumPy"


def pytest_report_header():
    return f"matc: {library_path()}"


@pytest.fixture(autouse=True)
def scope():
    restart_samples()
    before = mc.stats()
    begun = mc.scope_begin()
    yield
    try:
        mc.sync()
    finally:
        end_scope(begun)
    assert mc.stats().live_tensors == before.live_tensors, "tensors outlived the test"
    if "no-such-compiler" not in os.environ.get("MATC_CC", ""):
        assert mc.stats().interpreted == before.interpreted, "a kernel was interpreted"
