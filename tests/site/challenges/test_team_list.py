import csv
import io
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from leaderboard.models import Team, User
from leaderboard.services.access import quotas
from tests.support import factories
from tests.support.panel_forms import Desk

NASTY = "=1+1 <b>&_%"


@pytest.fixture
def desk():
    return Desk(factories.challenge(registration="approval", questions=["Affiliation"]))


@pytest.fixture
def mails(settings, mailoutbox):
    settings.SENDS_MAIL = True
    return mailoutbox


def names(desk, **query):
    return [team.name for team in desk.get("teams", **query).context["rows"]]


def test_teams_are_approved_in_bulk_and_mailed_by_a_worker(desk, mails):
    players = [factories.player(desk.challenge, name, status="pending") for name in "ABC"]
    shown = " ".join(desk.get("teams").context["waiting"])
    late = factories.player(desk.challenge, "Late", status="pending")
    assert desk.press("decide", team=shown, status="approved") == "3 teams are now approved."
    assert names(desk, status="pending") == ["Late"]
    assert (players[0].post().status_code, late.post().status_code) == (202, 403)
    assert not mails
    factories.work("mail")
    assert sorted(mail.to[0] for mail in mails) == sorted(player.user.email for player in players)
    assert "Approved “A”, “B”, “C”" in desk.log()


def test_another_challenges_team_is_out_of_reach(desk):
    other = factories.player(factories.challenge(slug="other"), status="pending").team
    desk.press("decide", team=other.public_id, status="approved")
    assert Team.objects.get().status == "pending"
    assert desk.web.get(desk.url("team", other.public_id)).status_code == 404


def test_the_roster_filters_by_progress_name_and_address(desk):
    busy, idle = (factories.player(desk.challenge, name) for name in ("Busy", "100%"))
    busy.submit()
    idle.submit(b"not an entry")
    assert names(desk, progress="none") == names(desk, search="%") == ["100%"]
    assert names(desk, progress="some") == names(desk, search=busy.user.email.upper()) == ["Busy"]
    assert [(row.total, row.refused) for row in desk.get("teams").context["progress"]] == [(0, 1), (1, 0)]


def test_mail_goes_to_the_filtered_group_alone(desk, mails):
    busy, idle = (factories.player(desk.challenge, name) for name in ("Busy", "Idle"))
    busy.submit()
    mails.clear()
    desk.web.post(desk.url("mail") + "?progress=none", {"subject": "Reminder", "text": "Two days left."})
    factories.work()
    assert [(mail.to, mail.subject) for mail in mails] == [([idle.user.email], "[A task] Reminder")]
    assert (
        desk.web.post(desk.url("mail") + "?progress=typo", {"subject": "x", "text": "y"}).status_code == 404
    )


def test_without_mail_the_addresses_are_shown_to_copy(desk):
    assert factories.player(desk.challenge).user.email in desk.read("mail")
    assert desk.press("mail", subject="x", text="y") == "This site sends no mail."


def test_an_announcement_is_shown_and_mailed_once(desk, mails, client):
    reader = factories.player(desk.challenge)
    factories.player(desk.challenge, "Out", status="declined")
    desk.fill("announce", title="News", text="A **later** deadline.")
    desk.fill("announcement", desk.challenge.announcements.get().pk, title="Good news")
    factories.work()
    assert [mail.to for mail in mails] == [[reader.user.email]]
    assert "<strong>later</strong>" in client.get("/challenges/c/").text


def test_a_page_is_added_and_deleted(desk, client):
    desk.fill("new-page", title="Data sources", text="From *here*.")
    assert "<em>here</em>" in client.get("/challenges/c/-/pages/data-sources/").text
    desk.press("delete-page", "data-sources")
    assert client.get("/challenges/c/-/pages/data-sources/").status_code == 404


def test_a_teams_name_stays_text_in_pages_csv_and_the_log(desk):
    player = factories.player(desk.challenge, NASTY, answers={"Affiliation": "@SUM(1)<b>"})
    entry = player.submit(name=NASTY)
    factories.player(desk.challenge, "Twin").submit()
    desk.fill("team", player.team.public_id, entries="1")
    pages = [["teams"], ["team", player.team.public_id], ["entries"], ["entry", entry.public_id]]
    for route in [*pages, ["new-entry"], ["queue"], ["log"]]:
        html = desk.read(*route)
        assert "=1+1 &lt;b&gt;&amp;_%" in html, route
        assert "<b>" not in html, route
    row = next(csv.DictReader(io.StringIO(desk.get("teams-csv").content.decode("utf-8-sig"))))
    assert (row["team"], row["Affiliation"], row["scored:main/test"]) == (f"'{NASTY}", "'@SUM(1)<b>", "1")
    assert row["members"] == player.user.email


@pytest.mark.parametrize("route", ["teams", "teams-csv", "entries", "queue", "log", "home"])
def test_lists_take_a_fixed_number_of_queries(desk, route):
    def queries():
        with CaptureQueriesContext(connection) as seen:
            desk.get(route)
        return len(seen)

    factories.player(desk.challenge).submit()
    few = queries()
    for number in range(4):
        factories.player(desk.challenge, f"Team {number}").submit()
    assert queries() == few


def test_the_roster_is_paged(desk):
    Team.objects.bulk_create(
        Team(challenge=desk.challenge, name=f"T{n:04}", number=n + 1) for n in range(1000)
    )
    assert names(desk, page=20) == [f"T{n:04}" for n in range(950, 1000)]
    assert "1,000 teams are" in desk.press(
        "decide", team=" ".join(desk.get("teams").context["waiting"]), status="approved"
    )


def test_an_extension_lets_one_team_enter_late_until_it_is_taken_back():
    now = timezone.now()
    desk = Desk(factories.challenge(phase={"closes": now - timedelta(days=2)}))
    late, other = (factories.player(desk.challenge, name) for name in "AB")
    assert "no extension" in desk.fill("team", late.team.public_id, closes="2020-06-01T12:00")
    assert "time of day" in desk.fill("team", late.team.public_id, closes="2099-06-01")
    desk.fill("team", late.team.public_id, closes="2099-06-01T12:00")
    assert (late.post().status_code, other.post().status_code) == (202, 403)
    desk.press("revoke-grant", late.team.public_id, late.team.grants.get().pk)
    assert quotas.get_quota(late.team, factories.board(desk.challenge)).closed


def test_a_removed_member_loses_their_token_and_the_invitation(desk):
    player = factories.player(desk.challenge)
    desk.press("remove-member", player.team.public_id, player.user.pk)
    factories.assert_refused(player.post(), 401, "needs a valid token")
    assert player.web.post(f"/challenges/c/-/join/{player.team.invitation}/").status_code == 404
    assert player.web.get(f"/challenges/c/-/join/{player.team.invitation}/").status_code == 404
    assert not player.team.members.exists()


def test_a_team_is_added_and_deleted_unless_it_has_entered(desk):
    desk.fill("new-team", name="Invited")
    assert "is deleted" in desk.press("delete-team", Team.objects.get().public_id)
    player = factories.player(desk.challenge)
    player.submit()
    assert "disqualify it instead" in desk.press("delete-team", player.team.public_id)


def test_a_co_organizer_comes_by_a_link_that_works_once(desk):
    desk.fill("organizers", name="Chair")
    link = desk.challenge.invitations.get().get_absolute_url()
    invited, other = (factories.logged_in(User.objects.create_user(f"{name}@example.org")) for name in "ab")
    assert "Become an organizer" in invited.get(link).text
    assert invited.get(desk.url("home")).status_code == 404
    invited.post(link)
    assert other.post(link).status_code == 403
    assert [web.get(desk.url("home")).status_code for web in (invited, other)] == [200, 404]


def test_an_old_invitation_has_expired(desk):
    invitation = desk.challenge.invitations.create(name="Chair", created=timezone.now() - timedelta(days=8))
    web = factories.logged_in(User.objects.create_user("a@example.org"))
    factories.assert_refused(web.post(invitation.get_absolute_url()), 403, "expired")
    assert not desk.challenge.organizers.filter(email="a@example.org").exists()


def test_the_last_organizer_stays_and_a_removed_one_cannot_return_by_a_link(desk):
    assert "last organizer" in desk.press("remove-organizer", desk.user.pk)
    second = Desk(desk.challenge, "second@example.org")
    second.fill("organizers", name="My way back")
    link = desk.challenge.invitations.get().get_absolute_url()
    desk.press("remove-organizer", second.user.pk)
    assert second.web.post(link).status_code == 403
    assert second.web.get(desk.url("home")).status_code == 404
