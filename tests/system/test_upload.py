"""The main job, with real data, a real browser and separate worker processes."""

import json

import pytest
from playwright.sync_api import expect

from tests.support import browsers, sites
from tests.support.reference import DATA, expected, needs_reference_data

pytestmark = needs_reference_data


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with sites.Site(tmp_path_factory.mktemp("upload") / "data") as made:
        [made.token] = made.load(DATA / "nlpcc2018", teams=[("nlpcc2018", "Terminal")])
        made.start()
        made.run("import", DATA / "dstc5")
        yield made


@pytest.mark.parametrize(
    ("challenge", "track", "file", "score", "figure", "label"),
    [
        ("nlpcc2018", "slots", "slots-corrected.txt", "0.8428", "intent", "music.play (n = 1,641)"),
        ("dstc5", "main", "team0-entry0.json.gz", "0.4261", "topic", "ACCOMMODATION"),
    ],
)
def test_a_newcomer_signs_up_drops_a_file_and_sees_it_scored(
    site, browser, challenge, track, file, score, figure, label
):
    page = browser.person(site)
    page.goto(f"/challenges/{challenge}/{track}/")
    browsers.sign_up(page, f"{challenge}@example.org")
    page.get_by_role("link", name="Upload an entry").first.click()
    page.get_by_label("Team name").fill("Newcomers")
    page.get_by_role("button", name="Create team").click()

    drop = """([name, hex]) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(hex.match(/../g), (byte) => parseInt(byte, 16))], name));
        return transfer;
    }"""
    expect(page.locator(".drop")).to_be_visible()
    page.wait_for_load_state()
    transfer = page.evaluate_handle(drop, [file, (DATA / challenge / "entries" / file).read_bytes().hex()])
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": transfer})
    with site.paused("--queues scoring"):
        page.get_by_role("button", name="Submit entry").click()
        expect(page.locator(".badge.queued")).to_be_visible()
        page.evaluate("window.sameDocument = true")

    expect(page.locator(".headline")).to_have_text(score)
    expect(page.locator(f"#{figure} .main-svg").get_by_text(label).first).to_be_visible()
    expect(page.locator(f"#{figure} .bars .point").first).to_be_attached()
    assert page.evaluate("window.sameDocument")
    page.get_by_role("link", name="See the board").click()
    expect(page.get_by_role("row").filter(has_text="Newcomers")).to_contain_text(score)


@pytest.mark.parametrize(("challenge", "tracks"), [("nlpcc2018", ["intent", "slots"]), ("dstc5", ["main"])])
def test_an_imported_challenge_gets_the_official_scores(site, challenge, tracks):
    official = [entry["metrics"] for entry in expected(challenge)["entries"].values()]
    metric = next(iter(official[0]))
    # NLPCC's script has its own meaning for this name.
    ours = {"f1_macro": "f1_nlpcc"}.get(metric, metric)

    def scores():
        boards = [
            site.get(f"challenges/{challenge}/tracks/{track}/leaderboard?entries=all") for track in tracks
        ]
        return [row["metrics"][ours] for board in boards for row in board["rows"]]

    sites.eventually(lambda: all(any(abs(s - each[metric]) < 1e-6 for s in scores()) for each in official))
    assert len(scores()) >= len(official)


def test_submit_checks_uploads_waits_and_spends_one_entry_however_often_it_runs(site, tmp_path):
    token = site.token
    words = ["submit", "--url", site.url, "nlpcc2018", "slots"]
    entry = DATA / "nlpcc2018" / "entries" / "slots-corrected.txt"
    (tmp_path / "cut.txt").write_text("".join(entry.read_text().splitlines(True)[:-9]))
    assert "Nothing was submitted" in site.run(*words, tmp_path / "cut.txt", status=1, GOLDBOARD_TOKEN=token)
    assert "valid token" in site.run(*words, entry, status=1, GOLDBOARD_TOKEN="wrong")
    assert "0.8428" in site.run(*words, entry, GOLDBOARD_TOKEN=token)
    again = json.loads(site.run(*words, entry, "--json", GOLDBOARD_TOKEN=token))
    own = site.get("challenges/nlpcc2018/tracks/slots/entries", token)["entries"]
    assert [each["id"] for each in own] == [again["id"]]
