"""Pages that were opened before someone else's change, and buttons that are clicked twice."""

import pytest
from django.urls import reverse

from leaderboard.models import Challenge, SentForm, Team
from leaderboard.views.panel import double_clicks
from tests.support import factories
from tests.support.panel_forms import Desk, _Controls


def opened(desk, *route):
    return _Controls(desk.read(*route)).values


@pytest.mark.parametrize(
    ("route", "theirs", "row", "stored"),
    [
        (["settings"], {"anonymous": "on", "rules": "Be\r\nfair"}, "challenge", {"anonymous": True}),
        (["phase", "test"], {"max_entries": "3"}, "phase", {"max_entries": 3}),
        (["track", "main"], {"description": "Slots"}, "track", {"description": "Slots"}),
    ],
)
def test_an_older_page_undoes_nothing_and_comes_back_with_both_changes(route, theirs, row, stored):
    challenge = factories.challenge()
    mine, other = Desk(challenge), Desk(challenge, "other@example.org")
    older = opened(mine, *route)
    assert other.fill(*route, **theirs).startswith("Saved")
    answer = mine.web.post(mine.url(*route), older | {"title": "Mine"})
    assert "changed after you opened this page" in answer.text
    assert getattr(factories.board(challenge), row).title != "Mine"
    assert mine.press(*route, **_Controls(answer.text).values).startswith("Saved")
    saved = vars(getattr(factories.board(challenge), row))
    assert (stored | {"title": "Mine"}).items() <= saved.items()


def test_where_both_changed_a_field_the_form_shows_both_values():
    challenge = factories.challenge()
    mine, other = Desk(challenge), Desk(challenge, "other@example.org")
    older = opened(mine, "settings")
    other.fill("settings", summary="Theirs")
    answer = mine.web.post(mine.url("settings"), older | {"summary": "Mine"})
    assert "replaces its new value: Theirs" in answer.text
    assert _Controls(answer.text).values["summary"] == "Mine"
    assert Challenge.objects.get().summary == "Theirs"


def test_a_double_click_acts_once_and_a_new_page_acts_again():
    challenge = factories.challenge()
    desk, team = Desk(challenge), factories.player(challenge).team
    desk.user.is_superuser = True
    desk.user.save()
    for address, typed, rows in [
        (desk.url("announce"), {"title": "News", "text": "Text"}, challenge.announcements),
        (desk.url("team", team.public_id), {"entries": "2"}, team.grants),
        (reverse("panel-new"), {"title": "Draft"}, Challenge.objects.filter(title="Draft")),
    ]:
        for made in (1, 2):
            sent = _Controls(desk.web.get(address).text).values | typed
            first, second = desk.web.post(address, sent), desk.web.post(address, sent)
            assert (rows.count(), second.url) == (made, first.url)
            assert "it was done once" in desk.web.get(second.url).text


def test_a_second_click_waits_for_the_first_and_a_refused_one_can_be_repeated(monkeypatch):
    challenge = factories.challenge()
    desk = Desk(challenge)
    assert "Only a phase" in desk.press("reopen", "test", csrfmiddlewaretoken="page")
    assert not SentForm.objects.exists()

    sent = {"title": "News", "text": "Text", "csrfmiddlewaretoken": "page"}
    desk.press("announce", **sent)
    SentForm.objects.update(location="")
    monkeypatch.setattr(double_clicks.time, "sleep", lambda _: SentForm.objects.update(location="/"))
    assert "done once" in desk.press("announce", **sent)
    assert challenge.announcements.count() == 1


def test_a_decision_holds_only_for_the_status_that_the_page_showed():
    challenge = factories.challenge()
    desk, team = Desk(challenge), factories.player(challenge, status="pending").team
    ticked = opened(desk, "teams")["team"]
    desk.press("decide", team=ticked, status="declined")
    assert "changed after you opened" in desk.press("decide", team=ticked, status="approved")
    assert Team.objects.get(pk=team.pk).status == "declined"


def test_a_team_with_entries_cannot_be_declined():
    challenge = factories.challenge()
    desk, player = Desk(challenge), factories.player(challenge)
    player.submit()
    assert "disqualify it" in desk.press("decide", team=player.team.public_id, status="declined")
    assert [row["team"] for row in factories.rows(player.api, challenge)] == ["Alpha"]
