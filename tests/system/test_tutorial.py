"""The tutorial, followed in a browser. With SCREENSHOTS=docs/images, it also writes the page's pictures."""

import os
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browsers import sign_up
from tests.system import test_organizing
from tests.system.test_organizing import menu, new_draft, told

PROJECT = Path(__file__).resolve().parents[2]
FILES = PROJECT / "examples" / "tutorial"
TUTORIAL = " ".join((PROJECT / "docs" / "tutorial.md").read_text().split())
SCREEN = {"viewport": {"width": 1000, "height": 600}}


def named(text):
    """The same text, which the tutorial must have, so that the test and the page stay in step."""
    assert text in TUTORIAL
    return text


def click(page, name, role="button"):
    test_organizing.click(page, named(name), role)


def take_picture(page, name, height):
    if folder := os.environ.get("SCREENSHOTS"):
        top = page.locator("main").evaluate("main => main.getBoundingClientRect().top + scrollY")
        clip = {"x": 0, "y": top, "width": SCREEN["viewport"]["width"], "height": height}
        page.screenshot(path=Path(folder) / f"{name}.png", clip=clip, full_page=True)


def set_up(page):
    take_picture(page, "checklist", 410)
    click(page, "Next step", "link")
    page.get_by_label("Title", exact=True).fill(named("Sentiment"))
    page.get_by_label("Task", exact=True).select_option(named("classification"))
    page.get_by_label(named("Training data")).set_input_files(FILES / named("train.csv"))
    click(page, "Save")
    click(page, "Next step", "link")
    click(page, "Save")
    click(page, "Next step", "link")
    page.get_by_label(named("Labelled test set")).set_input_files(FILES / named("gold.csv"))
    click(page, "Upload and check")
    told(page, named("200 items"))
    take_picture(page, "gold", 662)
    click(page, "Back to the checklist", "link")
    click(page, "Next step", "link")
    click(page, "Make it public")
    told(page, "The challenge is public")


def test_the_tutorial_leads_to_a_published_board(site, browser):
    chair = new_draft(site.start(), browser, named("you@example.org"), named("Hotel reviews"), **SCREEN)
    set_up(chair)

    member = browser.person(site, **SCREEN)
    member.goto(named("/challenges/hotel-reviews/"))
    sign_up(member, named("owl@example.org"))
    member.get_by_role("link", name=named("Take part")).click()
    member.get_by_label("Team name").fill(named("Night Owls"))
    click(member, "Create team")
    told(member, "Waiting for approval")
    menu(chair, named("Teams"))
    chair.get_by_role("checkbox", name="Night Owls").check()
    chair.get_by_role("button", name=named("Approve"), exact=True).click()
    told(chair, "approved")

    member.reload()
    click(member, "Upload an entry", "link")
    member.get_by_label("Drop your file").set_input_files(FILES / named("owls.csv"))
    click(member, "Submit entry")
    told(member, "Its scores are hidden")

    menu(chair, named("Entries"))
    click(chair, "Enter a baseline or a file", "link")
    click(chair, "Run the baseline")
    expect(chair.get_by_role("link", name="scored")).to_be_visible()
    menu(chair, named("Results"))
    click(chair, "Publish the results")
    told(chair, "The results are published")

    member.goto(named("/challenges/hotel-reviews/sentiment/"))
    told(member, "ranks first")
    take_picture(member, "published", 480)
    [quoted] = re.findall(r'"([^"]+ ranks first [^"]+)"', TUTORIAL)
    told(member, quoted)
    expect(member.locator(".board tbody tr")).to_contain_text(["Night Owls", "aseline"])
