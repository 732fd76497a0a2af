"""A real browser, whose console errors fail the test."""

import os
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PASSWORD = "a long enough phrase"
PATIENCE_MS = 60_000
# The first is the same engine without a browser's windows, which take a second each to draw.
PROGRAMS = ("chromium-headless-shell", "chromium", "google-chrome")


class Browser:
    def __init__(self, chromium):
        self.chromium = chromium
        self.errors = []

    def person(self, site, **options):
        """A page with its own cookies."""
        page = self.chromium.new_context(base_url=site.url, **options).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    def finish(self):
        """Close every page, and fail if any had an error."""
        for context in self.chromium.contexts:
            context.close()
        errors = self.errors.copy()
        self.errors.clear()
        assert errors == [], errors


@contextmanager
def chromium():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, PROGRAMS)), None)
    if path is None:
        pytest.skip("Chromium is not on PATH; install it, or name it in CHROMIUM")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = Browser(
            playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        )
        yield browser
        browser.finish()


def sound(page):
    """Once all answers are in: no serious finding of axe-core, and nothing wider than the screen."""
    expect(page.locator("[hx-get]")).to_have_count(0)
    expect(page.locator(".figure:not(:has(.main-svg))")).to_have_count(0)
    found = Axe().run(page).response["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    assert [(each["id"], node["html"]) for each in serious for node in each["nodes"]] == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def sign_up(page, email):
    """From any page, to which it returns."""
    page.get_by_role("navigation", name="Account").get_by_role("link", name="Sign up").click()
    page.locator("[name=email]").fill(email)
    page.locator("[name=password1]").fill(PASSWORD)
    page.locator("main").get_by_role("button", name="Sign up").click()
    expect(page.get_by_role("button", name="Log out")).to_be_visible()
