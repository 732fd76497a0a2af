"""From SemEval's folder of gold to a team that entered two languages and leads in one, in a browser."""

import re

from playwright.sync_api import expect

from scoring.files import File
from scoring.formats.archives import unpack
from tests.support import reference
from tests.support.browsers import sign_up, sound
from tests.system.test_organizing import click, menu, new_draft, told

pytestmark = reference.needs_reference_data
EMOTIONS = reference.DATA / "tasks" / "emotions"


def enter(site, browser, name, files):
    page = browser.person(site)
    page.goto("/challenges/emotions/")
    sign_up(page, f"{name}@example.org")
    page.get_by_role("link", name="Take part").click()
    page.get_by_label("Team name").fill(name)
    click(page, "Create team")
    click(page, "Upload an entry", "link")
    packed = {"name": "run.zip", "mimeType": "application/zip", "buffer": File.zipped("", files).data}
    page.get_by_label("Drop your file").set_input_files(packed)
    page.get_by_label("Entry name").fill(f"{name} run")
    click(page, "Submit entry")
    told(page, "By group")
    return page


def files_of(name):
    return {file.name: file.data for file in unpack(File.read(EMOTIONS / "entries" / f"{name}.zip"))}


def test_a_team_enters_two_languages_and_leads_in_one(site, browser):
    page = new_draft(site.start(), browser, "organizer@example.org", "Emotions")
    click(page, "Next step", "link")
    page.get_by_label("Title", exact=True).fill("Track A")
    page.get_by_label("Task", exact=True).select_option("multilabel")
    click(page, "Save")
    click(page, "Next step", "link")
    page.get_by_label("Scores", exact=True).select_option("public")
    page.locator("[name=private_share]").fill("0")
    click(page, "Save")
    click(page, "Next step", "link")
    page.get_by_label("Or a folder").set_input_files(EMOTIONS / "gold")
    page.get_by_label("Where do teams get").select_option("published")
    click(page, "Upload and check")
    told(page, "amh, chn, deu, eng, hin, rus")
    menu(page, "Settings")
    page.get_by_label("Registration", exact=True).select_option("open")
    click(page, "Save")
    click(page, "Next step", "link")
    click(page, re.compile("public"))

    low, high = files_of("low-noise"), files_of("high-noise")
    enter(site, browser, "All", low | {name: data for name, data in high.items() if "eng" in name})
    page = enter(site, browser, "Two", files_of("two-languages"))
    told(page, "has 2 of the 6 groups")
    page.get_by_role("link", name="My team").click()
    counting = page.get_by_role("region", name="What counts in each group")
    expect(counting.get_by_role("row", name="eng")).to_contain_text(re.compile(r"Two run\s*0\.8251\s*1"))
    expect(counting.get_by_role("row", name="deu")).to_contain_text(re.compile(r"Two run\s*0\.7541\s*2"))
    counting.get_by_role("link", name="eng").click()
    told(page, "In eng, Two leads with 0.8251")
    sound(page)
    click(page, "All groups", "link")
    expect(page.get_by_role("row", name="Two run")).to_contain_text("2 of 6 groups")
    sound(page)
