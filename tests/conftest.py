import os

import pytest

from tests.support import browsers, sites


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skip means that something was not tested."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture
def site(tmp_path):
    """A site in its own data folder, not yet started."""
    with sites.Site(tmp_path / "data") as made:
        yield made


@pytest.fixture
def browser():
    with browsers.chromium() as made:
        yield made
