import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaderboard.services.community import papers
from leaderboard.services.errors import UserError
from tests.support import factories
from tests.support.panel_forms import Desk

FORM = "/challenges/c/-/team/paper/"


@pytest.mark.parametrize(
    ("typed", "link"),
    [
        (" https://aclanthology.org/2027.x-1.2/ ", "https://aclanthology.org/2027.x-1.2/"),
        ("github.com/a/b", "https://github.com/a/b"),
        ("DOI: 10.18653/v1/N19-1423", "https://doi.org/10.18653/v1/N19-1423"),
        ("arXiv:1810.04805v2", "https://arxiv.org/abs/1810.04805v2"),
        ("https://bücher.example/a%20b/文{x}", "https://xn--bcher-kva.example/a%20b/%E6%96%87%7Bx%7D"),
    ],
)
def test_links_are_taken_as_people_write_them(typed, link):
    assert papers.clean_link(typed) == link


@pytest.mark.parametrize(
    "typed",
    [
        "javascript:alert(1)//example.org/",
        "data:text/html,x",
        "//example.org/x",
        "https://arxiv.org@example.org/",
        "https://example.org/a https://example.org/b",
        "paper.pdf",
        "https://example.org/" + "文" * 100,
    ],
)
def test_anything_else_is_refused_on_the_form(typed):
    player = factories.player(factories.challenge())
    assert list(player.web.post(FORM, {"paper_url": typed}).context["form"].errors) == ["paper_url"]
    player.team.refresh_from_db()
    assert player.team.paper_url == ""


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(["", "https://", "https://example.org/", "10.1234/"]), st.text(max_size=20))
def test_a_stored_link_holds_nothing_that_html_or_latex_would_run(start, rest):
    try:
        link = papers.clean_link(start + rest)
    except UserError:
        return
    assert re.fullmatch(r'(https?://[^\s"<>\\{}^]+)?', link)
    assert (link.isascii(), papers.clean_link(link)) == (True, link)


def test_organizers_see_who_has_none_and_fix_the_unranked_at_publishing():
    challenge = factories.challenge()
    desk, written, silent = Desk(challenge), factories.player(challenge), factories.player(challenge, "Beta")
    factories.player(challenge, "Idle")
    written.submit(), silent.submit()
    written.web.post(FORM, {"paper_url": "example.org/paper"})
    assert [team.name for team in desk.get("teams", progress="no-paper").context["rows"]] == ["Beta"]
    assert "No system paper: Beta." in desk.read("results")
    assert "https://example.org/paper" in desk.read("teams-csv")

    unranked = challenge.phases.get().unranked_teams
    desk.press("publish", "test", needs_paper="on")
    silent.web.post(FORM, {"paper_url": "example.org/late"})
    written.web.post(FORM, {"paper_url": ""})
    assert list(unranked.all()) == [silent.team]
    assert "for having no system paper: “Beta”" in desk.log()
    desk.press("retract", "test")
    desk.press("publish", "test")
    assert not unranked.exists()
