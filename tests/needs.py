"""What tests need besides Dragoman, and what happens where it is missing.

A test skips, with a reason, if its corpus, model, extra or program is missing. This module is
also a pytest plugin, which makes every such skip a failure if the variable CI is set.
"""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from dragoman.errors import DragomanError

SHARED = Path(__file__).parents[2] / "shared"
# How the reason starts for a skip that nothing could be installed to prevent. CI allows those.
DOES_NOT_APPLY = "Does not apply"


def shared(name):
    """Return a folder of ../shared, or skip the test."""
    if not (SHARED / name).is_dir():
        pytest.skip(f"there is no ../shared/{name}")
    return SHARED / name


def is_missing(error):
    """Tell an absent extra or model from a fault, such as a model that cannot be converted."""
    return "(No module named" in str(error) or "cannot be downloaded" in str(error)


@contextmanager
def skip_if_missing():
    """Skip the test if the block lacks an extra or a model. Any other error is a failure."""
    try:
        yield
    except DragomanError as error:
        if not is_missing(error):
            raise
        pytest.skip(str(error))


def _fail_a_skip_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith(DOES_NOT_APPLY):
            report.outcome = "failed"
            report.longrepr = f"CI is set, so this may not be skipped: {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))
