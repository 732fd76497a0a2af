"""What the panel says about a challenge, and where its refusals leave an organizer."""

from datetime import timedelta

import pytest

from leaderboard.models import Challenge, Page, Phase, TestSet, Track
from leaderboard.services.challenges import baselines
from leaderboard.views.panel.forms.base import Form
from scoring.files import File
from tests.support import factories
from tests.support.panel_forms import Desk, _Controls, upload

DAY = timedelta(days=1)


def test_a_draft_with_imported_entries_can_be_deleted():
    entry = {"team": "Old", "track": "main", "phase": "test", "file": "entry.txt"}
    entries = [entry | {"uses_quota": True, "received": factories.PAST}]
    desk = Desk(factories.challenge(entries=entries, files={"entry.txt": factories.prediction()}))
    factories.work()
    Challenge.objects.update(draft=True)
    assert desk.press("delete") == "The draft is deleted."
    assert not Challenge.objects.exists()


def test_a_draft_with_a_new_short_name_opens_under_it(draft):
    values = _Controls(draft.read("settings")).values | {"slug": "renamed"}
    assert draft.web.post(draft.url("settings"), values).url == "/panel/renamed/"


def test_newer_gold_is_a_warning_only_until_it_has_been_tried():
    desk = Desk(factories.challenge())
    factories.player(desk.challenge).submit()
    desk.fill("gold", "main", "test", file=upload(factories.prediction(0.05)))
    factories.work()
    assert "newer version of its gold" in desk.read("home")
    for number in (2, 1):
        desk.press("switch", "main", "test", number)
        factories.work()
        assert factories.board(desk.challenge).current.number == number
    assert "newer version of its gold" not in desk.read("home")
    assert "newer gold" not in desk.read("results")


def test_labels_are_not_called_released_after_a_retraction():
    desk = Desk(factories.challenge())
    desk.press("publish", "test")
    desk.press("release", "main", "test", labels_released="teams", entries_released="nobody")
    assert desk.get("home").context["steps"][-1].done
    desk.press("retract", "test")
    assert not desk.get("home").context["steps"][-1].done


def test_the_report_and_grant_forms_start_at_the_test_phase():
    later = factories.PHASE | {"opens": factories.PAST + DAY}
    phases = [
        factories.PHASE,
        later | {"slug": "dev", "kind": "development", "gold": {"main": "other.txt"}},
        later | {"slug": "after", "kind": "post-challenge"},
        later | {"slug": "next", "opens": factories.FUTURE},
    ]
    desk = Desk(factories.challenge(phases=phases))
    player = factories.player(desk.challenge)
    player.submit()
    assert _Controls(desk.read("results")).values["phase"] == "test"
    assert _Controls(desk.read("team", player.team.public_id)).values["phase"] == str(
        Phase.objects.get(slug="test").pk
    )


def test_a_baseline_is_no_team():
    desk = Desk(factories.challenge())
    team, file = factories.player(desk.challenge).team, File("entry.txt", factories.prediction())
    baselines.enter(factories.board(desk.challenge), file, None, "Majority", False, None)
    assert list(desk.get("teams").context["rows"]) == [team]
    assert "Majority" not in desk.read("teams-csv")


def test_the_log_writes_lists_as_the_form_does():
    desk = Desk(factories.challenge())
    desk.fill("settings", questions="Affiliation\nCountry", entry_fields="Data = no | yes")
    assert "questions from none to “Affiliation”, “Country”" in desk.log()
    assert "entry fields from none to “Data = no | yes”" in desk.log()


def test_the_panel_says_whom_the_organizer_is_viewing_as():
    desk = Desk(factories.challenge())
    desk.press("view-as-team", factories.player(desk.challenge).team.public_id)
    assert "viewing this challenge as <strong>Alpha" in desk.read("results")
    desk.press("stop-viewing")
    assert "viewing this challenge as" not in desk.read("results")


def test_each_refusal_has_a_way_back(settings):
    desk = Desk(factories.challenge())
    player, origin = factories.player(desk.challenge), "http://testserver" + desk.url("teams")
    sent = {"headers": {"Referer": origin}}
    refusals = [desk.web.post("/challenges/c/-/reports/", {"phase": "test"}, **sent)]
    player.submit()
    refusals += [
        desk.web.post(desk.url("delete"), **sent),
        desk.web.post(desk.url("delete-team", player.team.public_id), **sent),
        desk.web.get(desk.url("team", "gone"), **sent),
        desk.web.get(desk.url("publish", "test"), **sent),
    ]
    settings.POSTS_PER_MINUTE = 0
    refusals.append(desk.web.post(desk.url("settings"), **sent))
    assert [each.status_code for each in refusals] == [409, 409, 409, 404, 405, 429]
    assert all(f'href="{origin}">Go back' in each.text for each in refusals)
    assert all('href="/panel/c/">To the panel' in each.text for each in refusals[1:])
    foreign = desk.web.get(desk.url("team", "gone"), headers={"Referer": "https://example.org/"})
    assert "Go back" not in foreign.text


@pytest.mark.parametrize(
    ("route", "model", "field", "theirs"),
    [
        (["settings"], Challenge, "anonymous", True),
        (["phase", "test"], Phase, "max_entries", 3),
        (["track", "main"], Track, "description", "Theirs"),
        (["page", "about"], Page, "text", "Theirs"),
        (["release", "main", "test"], TestSet, "labels_released", "teams"),
    ],
)
def test_a_save_between_the_check_and_the_lock_is_not_undone(monkeypatch, route, model, field, theirs):
    desk = Desk(factories.challenge(pages=[{"slug": "about", "title": "About", "text": "Text"}]))
    releasing = route[0] == "release"
    if releasing:
        desk.press("publish", "test")
    values = _Controls(desk.read("results") if releasing else desk.read(*route)).values
    check = Form.full_clean

    def check_then_lose_the_race(form):
        check(form)
        model.objects.update(**{field: theirs})

    monkeypatch.setattr(Form, "full_clean", check_then_lose_the_race)
    assert "someone has just changed this" in desk.press(*route, **values)
    assert getattr(model.objects.get(), field) == theirs
