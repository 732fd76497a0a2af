"""A visitor to the demo's finished challenge, who never logs in."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.browsers import sound

pytestmark = pytest.mark.xdist_group("demo")


def click_in(page, shape):
    """Plotly lays its own sheet over the shapes, and finds the one under the pointer."""
    shape.scroll_into_view_if_needed()
    box = shape.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 0.95, box["y"] + box["height"] * 0.05)
    expect(page.locator(".figure.linked")).to_have_count(1)
    with page.expect_navigation():
        page.mouse.down()
        page.mouse.up()


def saved(page, control):
    with page.expect_download() as download:
        control.click()
    return Path(download.value.path()).read_text()


def test_a_visitor_compares_combines_and_reads_dialogues(demo, browser):
    page = browser.person(demo, color_scheme="dark", viewport={"width": 380, "height": 800})
    tabs = page.get_by_role("navigation", name="Track")
    page.goto("/challenges/city-tour/main/")
    page.get_by_role("link", name="Wren", exact=True).click()
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("#comparison")).to_contain_text("Kestrel.entry2 is significantly better than Wren")
    sound(page)

    expect(page.locator("#gains .ytick text").first).to_have_css("fill", "rgb(255, 255, 255)")
    drawing = saved(page, page.locator("#gains").get_by_role("button", name="SVG"))
    assert "TRANSPORTATION" in drawing
    assert "fill: rgb(255, 255, 255)" in drawing
    assert max(map(int, re.findall(r"<text[^>]*fill: rgb\((\d+)", drawing))) < 100

    click_in(page, page.locator("#all_pairs .hm image"))
    expect(page.locator("#comparison h2")).to_have_text("Kestrel.entry2 against Tern.entry1")
    sound(page)
    click_in(page, page.locator("#gains .point path").first)
    expect(page.get_by_label("Topic")).not_to_have_value("")
    expect(page.locator(".turns .matches").first).to_contain_text("Tern.entry1")
    sound(page)
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("navigation", name="Pages")).to_contain_text("Page 2")

    tabs.get_by_role("link", name="Ensembles").click()
    page.get_by_label("Wren.entry2").check()
    page.get_by_label("Rule").select_option("union")
    page.get_by_role("button", name="Combine").click()
    expect(page.locator("#ensemble")).to_contain_text("The union of Kestrel.entry2, Heron.entry2")
    assert '"facts"' in saved(page, page.get_by_role("link", name="The ensemble as an entry"))
    expect(page.locator("#oracle")).to_contain_text("Held out")
    sound(page)

    tabs.get_by_role("link", name="Analyses").click()
    sound(page)
    page.get_by_role("link", name="Slot errors by type").click()
    page.get_by_text("Show as a table").press("Enter")
    page.get_by_role("link", name="Dialogues: Heron.entry2").press("Enter")
    expect(page.locator(".turns del").first).to_be_visible()
