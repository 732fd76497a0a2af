"""An archive that is made with no site running, and read from a folder with no network."""

from playwright.sync_api import expect

from tests.support import browsers, factories, sites

ENTRIES = [
    {"team": team, "track": "main", "phase": "test", "file": f"{team}.txt"} for team in ("Alpha", "Beta")
]


def test_a_figure_is_drawn_from_a_folder(site, browser, tmp_path):
    files = {"Alpha.txt": factories.prediction(0.1), "Beta.txt": factories.prediction(0.6)}
    site.load(factories.bundle_folder(tmp_path / "bundle", files=files, entries=ENTRIES))
    site.start()
    board = "/api/v1/challenges/c/tracks/main/leaderboard"
    sites.eventually(lambda: len(site.http.get(board).json()["rows"]) == 2)
    site.kill()

    out = tmp_path / "archive"
    assert "pages" in site.run("archive", "c", out)
    assert "is not empty" in site.run("archive", "c", out, status=1)
    assert all(path.stat().st_mode & 0o004 for path in (out, *out.rglob("*")))

    page = browser.person(site, offline=True)
    page.goto((out / "index.html").as_uri())
    page.get_by_text("Cite this challenge").click()
    expect(page.get_by_text("@misc{c-2020")).to_be_visible()
    page.get_by_role("link", name="Board", exact=True).click()
    page.get_by_role("link", name="See the top two compared").click()
    expect(page.get_by_text("is significantly better than")).to_be_visible()
    page.go_back()
    page.get_by_role("link", name="Alpha", exact=True).click()
    expect(page.locator(".figure .main-svg").first).to_be_visible()
    with page.expect_download() as saved:
        page.get_by_role("button", name="Download as SVG").first.click()
    assert "<svg" in saved.value.path().read_text()
    assert browser.errors == []
    browsers.sound(page)
    browser.errors.clear()  # axe-core tries to fetch the stylesheet itself, which a folder does not allow.
