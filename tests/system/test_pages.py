"""The demo's main pages, as a visitor, a team's member and an organizer get them."""

import re

import pytest

from leaderboard.services.demo import MEMBER, ORGANIZER
from tests.support import browsers

pytestmark = pytest.mark.xdist_group("demo")

FINISHED, OPEN, PANEL = "/challenges/city-tour/", "/challenges/assistant/", "/panel/assistant/"
PAGES = {
    None: ["/", "/accounts/signup/", "/api/v1/docs", FINISHED]
    + [f"{FINISHED}main/{page}" for page in ("", "?metrics=all", "compare/", "analyses/dialogues/")]
    + [f"/challenges/languages/{page}" for page in ("intent/", "-/overall/all/")],
    MEMBER: [OPEN + page for page in ("-/team/", "slots/", "slots/start/", "slots/upload/")],
    ORGANIZER: [
        PANEL + page
        for page in ("", "setup/", "setup/gold/slots/test/1/", "teams/", "entries/", "results/", "settings/")
    ],
}
LOOKS = {"light": {"width": 1250, "height": 800}, "dark": {"width": 390, "height": 800}}


@pytest.mark.parametrize("email", PAGES)
def test_pages_are_sound_in_light_on_a_desk_and_in_dark_on_a_phone(demo, browser, email):
    page = browser.person(demo)
    if email:
        page.goto("/accounts/login/")
        page.get_by_label("Email").fill(email)
        page.get_by_label("Password").fill(re.search(rf"{email} +password (\w+)", demo.log.read_text())[1])
        with page.expect_navigation():
            page.keyboard.press("Enter")
    for scheme, size in LOOKS.items():
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        for path in PAGES[email]:
            assert page.goto(path).url == demo.url + path
            page.get_by_role("heading", level=1).wait_for()
            browsers.sound(page)


@pytest.mark.parametrize("operation", ["A track's board", "Start a run, or a test"])
def test_an_open_operation_of_the_api_is_sound(demo, browser, operation):
    page = browser.person(demo)
    page.goto("/api/v1/docs")
    page.get_by_text(operation, exact=True).click()
    page.locator(".opblock-body pre").first.wait_for()
    browsers.sound(page)
