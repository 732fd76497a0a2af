"""From a folder of gold to a board, and from an unclear file to its roles, in a browser."""

from playwright.sync_api import expect

from tests.support import reference
from tests.support.browsers import sound
from tests.system.test_organizing import click, new_draft, told

pytestmark = reference.needs_reference_data
ROWS = [f"{n // 3}/{n % 3},wake me at {n} o'clock,{'ab'[n % 2]},{'xyz'[n // 3 % 3]}\n" for n in range(90)]
UNCLEAR = "".join(["id,text,first,second\n", *ROWS]).encode()


def add_track(page, title):
    page.goto("/panel/simulated/setup/new-track/")
    page.get_by_label("Title", exact=True).fill(title)
    click(page, "Save")
    page.goto(f"/panel/simulated/setup/gold/{title.lower()}/test/")


def test_gold_is_set_up_on_its_own_page(site, browser):
    page = new_draft(site.start(), browser, "chair@example.org", "Simulated")
    page.goto("/panel/simulated/setup/new-phase/")
    click(page, "Save")

    add_track(page, "Emotions")
    page.get_by_label("Or a folder").set_input_files(reference.DATA / "tasks" / "emotions" / "gold")
    click(page, "Upload and check")
    told(page, "This does not look like gold for the task")
    sound(page)
    click(page, "Use “")
    told(page, "Has a file for each of")
    expect(page.get_by_label("Task", exact=True)).to_have_value("multilabel")
    expect(page.get_by_label("Rank by")).to_have_value("f1_macro:mean")
    sound(page)

    add_track(page, "Unclear")
    page.get_by_label("Labelled test set").set_input_files(
        {"name": "gold.csv", "mimeType": "text/csv", "buffer": UNCLEAR}
    )
    click(page, "Upload and check")
    told(page, "How should gold.csv be read?")
    page.get_by_label("second", exact=True).select_option("intent")
    click(page, "Read it again")
    told(page, "Some items seem to belong together")
    page.get_by_label("Yes, by the first part of the id").check()
    click(page, "Save")
    told(page, "90 items in 30 blocks")
    page.set_viewport_size({"width": 380, "height": 800})
    sound(page)
