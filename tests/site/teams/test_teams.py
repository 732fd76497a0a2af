import re

import pytest
from django.test import Client

from leaderboard.models import Member, Team, Token, User
from leaderboard.services.errors import Conflict
from leaderboard.services.teams import membership
from tests.support import factories

TEAM = "/challenges/c/-/team/"
QUOTA = "/api/v1/challenges/c/tracks/main/quota"


def newcomer(email="new@example.org"):
    return factories.logged_in(User.objects.create_user(email))


@pytest.mark.parametrize(("registration", "status"), [("open", "approved"), ("approval", "pending")])
def test_registering_records_the_answers_and_the_acceptance_of_the_rules(registration, status):
    factories.challenge(registration=registration, rules="Be fair.", questions=["Affiliation"])
    client, form = newcomer(), {"name": " Night  Owls ", "answer0": "A lab"}
    assert "This field is required" in client.post(TEAM, form).text
    client.post(TEAM, form | {"accept": "on"})
    team = Team.objects.get()
    assert (team.name, team.status, team.answers) == ("Night Owls", status, {"Affiliation": "A lab"})
    assert (team.accepted_rules, team.members.get().user.email) == ("Be fair.", "new@example.org")


def test_closed_registration_takes_no_team():
    factories.challenge(registration="closed")
    assert "closed" in newcomer().post(TEAM, {"name": "Late"}).text
    assert not Team.objects.exists()


@pytest.mark.parametrize("name", ["ALPHA", " alpha", "Ａlpha", "Al\u200bpha"])
def test_a_name_that_looks_like_another_teams_is_taken(name):
    challenge = factories.challenge(teams=[{"name": "Alpha"}])
    with pytest.raises(Conflict, match="already has a team"):
        membership.add(challenge, name)


def test_an_invitation_link_admits_up_to_the_size_cap_and_can_be_renewed():
    player = factories.player(factories.challenge(max_team_size=2))
    link = re.search(r"/challenges/c/-/join/\w+/", player.web.get(TEAM).text)[0]
    newcomer().post(link)
    third = newcomer("third@example.org")
    assert "This team is full" in third.post(link).text
    assert Member.objects.count() == 2
    player.web.post(f"{TEAM}invitation/")
    assert third.get(link).status_code == 404


def test_a_token_is_shown_once_stored_as_a_hash_and_revocable():
    player = factories.player(factories.challenge(phase={"max_entries": 3}))
    secret = re.search(r"gb_\w+", player.web.post(f"{TEAM}tokens/", {"name": "Laptop"}).text)[0]
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    assert client.get(QUOTA).json()["total_left"] == 3
    assert secret not in player.web.get(TEAM).text + str(list(Token.objects.values()))
    player.web.post(f"{TEAM}tokens/{Token.objects.get(name='Laptop').public_id}/revoke/")
    assert (client.get(QUOTA).status_code, client.get("/api/v1/challenges").status_code) == (401, 401)


def test_someone_who_leaves_loses_their_tokens():
    player = factories.player(factories.challenge())
    membership.join(player.team, User.objects.create_user("stays@example.org"))
    player.web.post(f"{TEAM}leave/")
    assert (player.api.get(QUOTA).status_code, Member.objects.get().user.email) == (401, "stays@example.org")


def test_a_token_is_for_one_challenge_and_a_browser_session_is_no_token():
    factories.challenge()
    outsider = factories.player(factories.challenge(slug="other"))
    factories.assert_refused(outsider.api.get(QUOTA), 403, "a team of another challenge")
    factories.assert_refused(outsider.web.get(QUOTA), 401, "needs a valid token")


def test_a_team_reveals_its_name_by_api():
    challenge = factories.challenge(anonymous=True)
    player, url = factories.player(challenge), "/api/v1/challenges/c/team"
    player.submit()
    number = player.team.number
    assert player.api.get(url).json() == {
        "name": "Alpha",
        "number": number,
        "status": "approved",
        "revealed": False,
    }
    assert Client().patch(url, {"revealed": True}, "application/json").status_code == 401
    for revealed, shown in ((True, "Alpha"), (False, f"Team {number}")):
        changed = player.api.patch(url, {"revealed": revealed}, "application/json")
        assert changed.json()["revealed"] is revealed
        assert factories.rows(Client(), challenge)[0]["team"] == shown
