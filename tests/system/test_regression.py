"""A task with real-valued scores, from its gold file to a published board, in a browser."""

import json

from playwright.sync_api import expect

from tests.support import reference
from tests.support.browsers import sound
from tests.system.test_organizing import click, menu, new_draft, told

pytestmark = reference.needs_reference_data
FOLDER = reference.DATA / "tasks" / "relatedness"


def test_relatedness_gets_a_published_board_ranked_by_rmse(site, browser):
    page = new_draft(site.start(), browser, "chair@example.org", "Relatedness")
    click(page, "Next step", "link")
    page.get_by_label("Title", exact=True).fill("English")
    click(page, "Save")
    click(page, "Next step", "link")
    click(page, "Save")
    click(page, "Next step", "link")
    page.get_by_label("Labelled test set").set_input_files(FOLDER / "gold.csv.gz")
    page.get_by_label("Where do teams get the test inputs?").select_option("published")
    click(page, "Upload and check")
    click(page, "Use “Regression”")
    told(page, "2,600 items")
    page.get_by_label("Rank by").select_option("rmse")
    click(page, "Save")
    expect(page.get_by_label("Rank by")).to_have_value("rmse")
    click(page, "Back to the checklist", "link")
    click(page, "Next step", "link")
    click(page, "Make it public")

    for name in ("word-overlap", "letter-overlap"):
        token = site.team("relatedness", name)
        entry = site.upload(
            "relatedness", "english", token, (FOLDER / "entries" / f"{name}.csv").read_bytes()
        )
        assert site.outcome(entry.json()["id"], token)["status"] == "scored"
    menu(page, "Results")
    click(page, "Publish the results")
    told(page, "The results are published")

    [expected] = json.loads((FOLDER / "expected.json").read_text())
    lower, higher = sorted(f"{entry['metrics']['rmse']:.4f}" for entry in expected["entries"].values())
    reader = browser.person(site)
    reader.goto("/challenges/relatedness/english/")
    expect(reader.locator(".board tbody tr")).to_contain_text([lower, higher])
    told(reader, f"ranks first with {lower}, and is significantly better")
    sound(reader)
