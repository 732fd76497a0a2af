import os

import pytest

from tests.support import browsers


def pytest_addoption(parser):
    parser.addoption("--routes", default="", help="Walk for leaks only in the routes that have this text.")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a process, and so their fixtures, unless they name a group of their own.

    The slowest go first, so that all processes finish together.
    """
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem + "-" + item.path.parent.name))
    yield
    items.sort(key=lambda item: (item.path.parent.name != "system", item.path.stem != "test_leaks"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI everything is installed, so a skip means that something was not tested."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="module")
def chromium():
    """Not for the whole session: Django refuses queries beside Playwright's event loop."""
    with browsers.chromium() as made:
        yield made


@pytest.fixture
def browser(chromium):
    yield chromium
    chromium.finish()
