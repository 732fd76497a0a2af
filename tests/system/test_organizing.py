"""Challenges that are run from a browser alone. The one command is the one that makes an administrator."""

import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import reference, sites
from tests.support.browsers import PASSWORD, sign_up, sound

pytestmark = reference.needs_reference_data
NLPCC = reference.DATA / "nlpcc2018"
GOLD = NLPCC / "corpus.test.txt"
NASTY = "=1+1 <b>&_%"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with sites.Site(tmp_path_factory.mktemp("organizing") / "data") as site:
        yield site.start()


def click(page, name, role="button"):
    page.locator("main").get_by_role(role, name=name).first.click()


def told(page, text):
    expect(page.locator("main")).to_contain_text(text)


def menu(page, name):
    page.get_by_role("navigation", name="Challenge").get_by_role("link", name="Panel").click()
    page.get_by_role("navigation", name="Panel").get_by_role("link", name=name, exact=True).click()


def downloaded(page, name):
    with page.expect_download() as download:
        click(page, name, "link")
    return Path(download.value.path())


def new_draft(site, browser, email, title, **options):
    page = browser.person(site, **options)
    page.goto(site.run("admin", email).split()[-1])
    for field in ("password1", "password2"):
        page.locator(f"[name={field}]").fill(PASSWORD)
    click(page, "Set password")
    click(page, "New challenge", "link")
    page.get_by_label("Title", exact=True).fill(title)
    click(page, "Create the draft")
    return page


def upload_gold(page, file):
    page.get_by_label("Labelled test set").set_input_files(file)
    sound(page)
    click(page, "Upload and check")
    told(page, "How it was read")


def register(site, browser, email, name):
    page = browser.person(site)
    page.goto("/challenges/nlpcc-2018/")
    sign_up(page, email)
    page.get_by_role("link", name="Take part").click()
    page.get_by_label("Team name").fill(name)
    page.get_by_label("Affiliation").fill("A lab")
    page.get_by_label("I accept the rules").check()
    click(page, "Create team")
    told(page, "Waiting for approval")
    return page


def enter(page, name):
    page.get_by_role("link", name="My team").click()
    click(page, "Upload an entry", "link")
    page.get_by_label("Drop your file").set_input_files(NLPCC / "entries" / f"slots-{name}.txt")
    page.get_by_label("Entry name").fill(name)
    click(page, "Submit entry")
    told(page, "Its scores are hidden")
    assert not re.search(r"0\.\d{4}", page.locator("main").inner_text())


def flawed_gold():
    """The real gold, with 600 rows wrongly marked as outside the domains."""
    rows = [line.split("\t") for line in GOLD.read_text().splitlines() if line.strip()]
    for row in rows[:600]:
        row[2:] = "OTHERS", row[1]
    return {
        "name": "flawed.txt",
        "mimeType": "text/plain",
        "buffer": "\n".join(map("\t".join, rows)).encode(),
    }


def set_up_nlpcc(page):
    click(page, "Next step", "link")
    page.get_by_label("Title", exact=True).fill("Slots")
    page.get_by_label("Task", exact=True).select_option("intent-slots")
    page.get_by_label("Training data").set_input_files(NLPCC / "corpus.train.txt")
    page.get_by_label("Ontology").set_input_files(NLPCC / "ontology.json")
    page.get_by_label("Slot dictionaries").set_input_files(sorted((NLPCC / "slot-dictionaries").iterdir()))
    click(page, "Save")
    click(page, "Next step", "link")
    expect(page.get_by_label("Scores", exact=True)).to_have_value("hidden")
    page.get_by_label("Closes").fill("2099-03-14T23:59")
    page.get_by_label("Entries in all").fill("3")
    page.get_by_label("Final entries").fill("1")
    click(page, "Save")
    click(page, "Next step", "link")
    upload_gold(page, flawed_gold())
    told(page, "5,350 items")
    menu(page, "Settings")
    page.get_by_label("Rules and data licence").fill("For **research** only.")
    page.get_by_label("Questions at registration").fill("Affiliation")
    sound(page)
    click(page, "Save")


def test_a_whole_challenge_is_played_in_the_browser(served, browser):
    chair = new_draft(served, browser, "chair@example.org", "NLPCC 2018")
    set_up_nlpcc(chair)
    board, labels = "/challenges/nlpcc-2018/slots/", "/challenges/nlpcc-2018/slots/files/gold/"
    assert served.http.get(board).status_code == 404
    click(chair, "Next step", "link")
    told(chair, "14 Mar 2099, 23:59 AoE")
    click(chair, "Make it public")
    told(chair, "The challenge is public")

    # Registration by approval.
    first = register(served, browser, "first@example.org", NASTY)
    second = register(served, browser, "second@example.org", "Second")
    assert first.request.get(f"{board}files/inputs/").status == 404
    chair.reload()
    click(chair, "2 teams are waiting", "link")
    for name in (NASTY, "Second"):
        chair.get_by_role("checkbox", name=name).check()
    sound(chair)
    chair.get_by_role("button", name="Approve", exact=True).click()
    told(chair, "2 teams are now approved")
    first.goto(f"{board}start/")
    assert "music.play" not in downloaded(first, "Test inputs").read_text()

    # The blind test. The first team chooses its earlier entry; the second gets its latest.
    for page, names in ((first, ["corrected", "cnn"]), (second, ["rules", "joint"])):
        for name in names:
            enter(page, name)
    first.get_by_role("link", name="My team").click()
    first.get_by_role("row", name="corrected").get_by_role("button", name="Choose as final").click()
    told(first, "This is now a final entry")
    menu(chair, "To do")
    click(chair, "View as the public")
    chair.goto(board)
    told(chair, "The board is hidden")
    chair.get_by_role("button", name="Back to the panel").click()

    # Corrected gold.
    official = {name: entry["metrics"] for name, entry in reference.expected("nlpcc2018")["entries"].items()}
    winner, runner_up = (
        f"{official[f'slots-{n}.txt']['utterance_accuracy']:.4f}" for n in ("corrected", "joint")
    )
    menu(chair, "Entries")
    expect(chair.get_by_role("row", name="corrected")).to_contain_text(re.compile(r"0\.\d{4}"))
    expect(chair.locator("main")).not_to_contain_text(winner)
    menu(chair, "Tracks and phases")
    click(chair, "Correct the gold", "link")
    upload_gold(chair, GOLD)
    told(chair, "0 of 2 entries would change rank")
    expect(chair.get_by_role("row", name="corrected")).to_contain_text(winner)
    sound(chair)
    click(chair, "Switch to this version")
    told(chair, "The board uses version 2")

    # Published results, and released labels.
    reader = browser.person(served, viewport={"width": 380, "height": 800})
    reader.goto(board)
    told(reader, "The board is hidden")
    menu(chair, "Results")
    click(chair, "Publish the results")
    told(chair, "The results are published")
    reader.goto(f"{board}?entries=all")
    expect(reader.locator(".board tbody tr")).to_contain_text([winner, runner_up])
    expect(reader.locator(".board tbody tr")).to_have_count(2)
    told(reader, f"{NASTY} (corrected) ranks first with {winner}, and is significantly better")
    assert second.request.get(labels).status == 404
    chair.get_by_label("Test labels go to").select_option("teams")
    click(chair, "Save the release")
    told(chair, "The release is saved")
    second.goto(f"{board}start/")
    assert downloaded(second, "Test labels").read_bytes() == GOLD.read_bytes()
    assert served.http.get(labels).status_code == 404

    click(chair, "Make an export")
    with zipfile.ZipFile(downloaded(chair, "Download the export")) as export:
        assert sum(name.startswith("entries/") for name in export.namelist()) == 4
    sound(chair)
    menu(chair, "Log")
    for action in (
        "Approved",
        "as the public",
        "now uses gold version 2",
        "Released the labels",
        "the export",
    ):
        told(chair, action)


def test_a_newcomer_sets_up_a_challenge_from_a_csv_file_by_following_the_checklist(served, browser):
    phone = {"viewport": {"width": 380, "height": 800}, "color_scheme": "dark"}
    page = new_draft(served, browser, "newcomer@example.org", "Banking", **phone)
    sound(page)
    click(page, "Next step", "link")
    page.get_by_label("Title", exact=True).fill("Intents")
    sound(page)
    click(page, "Save")
    click(page, "Next step", "link")
    sound(page)
    click(page, "Save")
    click(page, "Next step", "link")
    upload_gold(page, reference.DATA / "layouts" / "banking77.csv")
    for text in ("intent from column 'category'", "No faults were found", "3,080 items", "77 rows"):
        told(page, text)
    sound(page)
    click(page, "Back to the checklist", "link")
    click(page, "Next step", "link")
    click(page, "Make it public")
    told(page, "Nothing needs you now")

    token = served.team("banking", "Readers")
    entry = served.upload(
        "banking", "intents", token, (reference.DATA / "layouts/banking77.csv").read_bytes()
    )
    assert served.outcome(entry.json()["id"], token)["status"] == "scored"
    page.reload()
    click(page, "1 entry is identical to the gold", "link")
    told(page, "Readers")
    sound(page)
