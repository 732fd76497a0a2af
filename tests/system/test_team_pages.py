"""What only a browser does on a team's pages."""

import re

from playwright.sync_api import expect

from tests.support import browsers, factories

LABELS = ["music", "weather", "alarm"] * 4
GOLD = "text,label\n" + "".join(f"sentence {n},{label}\n" for n, label in enumerate(LABELS))
RUNS = "text,run1,run2\n" + "".join(f"sentence {n},music,{label}\n" for n, label in enumerate(LABELS))


def attach(page, text):
    page.locator("#id_file").set_input_files(
        {"name": "runs.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )


def test_a_team_uploads_chooses_a_column_and_is_led_to_the_login_page(site, browser, tmp_path):
    tracks = [
        {"slug": "main", "title": "Main", "task": "intent"},
        factories.TRACK | {"slug": "live", "title": "Live", "live": True},
    ]
    phase = {"gold": {"main": "gold.txt", "live": "other.txt"}}
    files = {"gold.txt": GOLD.encode()}
    site.load(factories.bundle_folder(tmp_path / "bundle", tracks=tracks, phase=phase, files=files))
    site.env["GOLDBOARD_MAX_ENTRY_MB"] = "1"
    site.start()
    page = browser.person(site, timezone_id="Asia/Tokyo")
    page.goto("/challenges/c/main/")
    browsers.sign_up(page, "member@example.org")
    page.get_by_role("link", name="Upload an entry").first.click()
    page.get_by_label("Team name").fill("Newcomers")
    page.get_by_role("button", name="Create team").click()

    page.get_by_label("Entry name").fill("Typed with care")
    attach(page, "x" * 2**21)
    page.get_by_role("button", name="Submit entry").click()
    assert "over the limit of 1 MB" in page.locator("#id_file").evaluate("input => input.validationMessage")
    attach(page, RUNS)
    page.get_by_role("button", name="Submit entry").click()
    page.get_by_label("run2").check()
    browsers.sound(page)
    page.get_by_role("button", name="Submit this column").click()
    expect(page.locator(".headline")).to_have_text("1.0000")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Typed with care")

    page.goto("/challenges/c/main/upload/")
    attach(page, RUNS)
    page.get_by_role("button", name="Only check the format").click()
    page.get_by_label("run1").check()
    page.get_by_role("button", name="Check this column").click()
    expect(page.get_by_text("The file is valid")).to_be_visible()

    page.goto("/challenges/c/main/upload/")
    attach(page, RUNS)
    page.get_by_role("button", name="Submit entry").click()
    expect(page.get_by_role("heading", name="Submit the same file again?")).to_be_visible()

    page.goto("/challenges/c/live/runs/")
    expect(page.get_by_label("Time zone")).to_have_value("Asia/Tokyo")

    page.goto("/challenges/c/-/team/")
    page.get_by_role("button", name="Make a token").click()
    token = page.get_by_label("Your new API token").input_value()
    page.reload()
    expect(page.get_by_label("Your new API token")).to_have_value(token)
    expect(page.get_by_role("button", name="Revoke")).to_have_count(1)

    with site.paused("--queues scoring"):
        site.upload("c", "main", token, b"nonsense", "first-try.txt")
        page.goto("/challenges/c/-/team/")
        page.context.clear_cookies()
        expect(page).to_have_url(re.compile("/accounts/login/"))

    page.emulate_media(color_scheme="dark")
    page.goto("/api/v1/docs")
    page.get_by_text("Submit an entry", exact=True).click()
    page.locator(".opblock-body pre").first.wait_for()
    assert page.evaluate("getComputedStyle(document.documentElement).backgroundColor") == "rgb(28, 32, 34)"
    browsers.sound(page)
