"""What a team meets on its own pages: leaving, tokens, quotas, uploads, runs and extensions."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from leaderboard.models import Challenge, Entry, Grant, Phase, Run, Team, User
from leaderboard.services.live import url_guard
from leaderboard.services.teams import membership
from tests.support import factories

TEAM, UPLOAD = "/challenges/c/-/team/", "/challenges/c/main/upload/"


def upload(player, data=None, name="run.txt", **fields):
    file = SimpleUploadedFile(name, factories.prediction() if data is None else data)
    answer = player.web.post(UPLOAD, {"file": file, **fields}, follow=True)
    factories.work()
    return answer


def test_only_a_real_entry_keeps_members_in_and_the_invitation_says_so():
    challenge = factories.challenge()
    refused, entered = factories.player(challenge), factories.player(challenge, "Beta")
    refused.submit(b"nonsense")
    entered.submit()
    guest = factories.logged_in(User.objects.create_user("guest@example.org"))
    for player, words in [(refused, "You can leave the team until"), (entered, "you cannot leave")]:
        assert words in guest.get(f"/challenges/c/-/join/{player.team.invitation}/").text
        player.web.post(f"{TEAM}leave/")
    assert list(Team.objects.values_list("name", "members__user")) == [("Beta", entered.user.pk)]


def test_reloading_shows_the_same_token_and_never_revives_a_revoked_one():
    player = factories.player(factories.challenge())
    key = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', player.web.get(TEAM).text)[1]

    def make():
        page = player.web.post(f"{TEAM}tokens/", {"name": "Laptop", "csrfmiddlewaretoken": key}).text
        return re.search(r"gb_\w{48}", page)[0]

    secret = make()
    assert (make(), player.team.tokens.filter(name="Laptop").count()) == (secret, 1)
    assert "Last used" not in player.web.get(TEAM).text
    Client(headers={"Authorization": f"Bearer {secret}"}).get("/api/v1/challenges/c/team")
    page = player.web.get(TEAM).text
    assert all(words in page for words in (f"{secret[:9]}…", f"by {player.user.email}", "Last used"))
    assert secret not in page
    player.team.tokens.all().delete()
    assert make() != secret


@pytest.mark.parametrize(
    ("total", "daily", "helps"), [(1, 1, False), (1, 5, False), (2, 2, False), (2, 1, True)]
)
def test_the_reset_is_named_only_if_it_gives_another_entry(total, daily, helps):
    player = factories.player(factories.challenge(phase={"max_entries": total, "max_daily": daily}))
    player.submit()
    for url in (TEAM, UPLOAD):
        assert ("count resets" in player.web.get(url).text) == helps


def test_a_reset_after_the_deadline_is_not_promised():
    player = factories.player(factories.challenge(phase={"max_daily": 1}))
    player.submit()
    Phase.objects.update(closes=timezone.now().replace(hour=23, minute=59, second=59))
    factories.assert_refused(player.post(), 429, "closes before the count resets")
    assert "resets on" not in player.web.get(TEAM).text


def test_the_same_file_makes_a_second_entry_only_after_a_question():
    player = factories.player(factories.challenge())
    upload(player, request_key="first")
    assert "no new entry was made" in upload(player, request_key="first").text
    page = upload(player, name="renamed.txt", request_key="second", description="Again").text
    assert ("Submit the same file again?" in page, Entry.objects.count()) == (True, 1)
    assert player.post(again="false").json()["repeated"]
    form = dict(re.findall(r'name="(again|request_key|description)" value="(\w+)"', page))
    for _click in range(2):
        player.web.post(UPLOAD, form)
    assert [entry.description for entry in Entry.objects.all()] == ["", "Again"]


def test_a_file_that_is_too_large_keeps_the_form(settings):
    player = factories.player(factories.challenge())
    settings.MAX_ENTRY_BYTES = 100
    page = upload(player, description="Typed with care").text
    assert all(words in page for words in ("over the limit", "Typed with care", 'data-max-bytes="100"'))


def test_changed_rules_stop_every_way_of_entering_until_they_are_accepted():
    player = factories.player(factories.challenge(rules="Old"))
    Challenge.objects.update(rules="New")
    assert "The rules have changed" in upload(player).text
    for path in ("entries", "checks"):
        factories.assert_refused(player.post(path=path), 403, "The rules have changed")
    assert not Entry.objects.exists()
    player.web.post(f"{TEAM}accept/")
    upload(player)
    assert Entry.objects.get().status == "scored"


def test_changed_rules_do_not_lock_out_a_team_that_has_no_member_to_accept_them():
    team = membership.add(factories.challenge(rules="Old"), "Scripted")
    api = Client(headers={"Authorization": f"Bearer {membership.issue_token(team, 'Server')}"})
    Challenge.objects.update(rules="New")
    track = "/api/v1/challenges/c/tracks/main"
    api.post(f"{track}/entries", {"file": SimpleUploadedFile("run.txt", factories.prediction())})
    factories.work()
    assert team.entries.get().status == "scored"
    assert "inputs" in api.get(f"{track}/files").text


def test_refused_files_are_listed_by_name_and_uploader_and_others_see_neither():
    player = factories.player(factories.challenge())
    upload(player, b"nonsense", "first-try.txt")
    upload(player, name="good.txt")
    page = player.web.get(TEAM).text
    assert ">first-try.txt</a>" in page
    assert f"good.txt · {player.user.email}" in page
    public = Client().get(f"/api/v1/entries/{Entry.objects.last().public_id}").json()
    assert (public["file_name"], public["uploader"]) == (None, None)


def test_a_page_that_refreshes_itself_is_reloaded_once_the_login_has_ended():
    player = factories.player(factories.challenge(phase={"scores": "hidden"}))
    urls = [TEAM, player.submit().get_absolute_url()]
    poll = {"HX-Request": "true", "HX-Target": "live"}
    assert not any("HX-Refresh" in player.web.get(url, headers=poll) for url in urls)
    player.web.logout()
    assert [player.web.get(url, headers=poll)["HX-Refresh"] for url in urls] == ["true", "true"]
    assert player.web.get(TEAM).url.startswith("/accounts/login/")


def test_a_run_is_booked_in_the_zone_that_was_chosen(monkeypatch):
    monkeypatch.setattr(url_guard, "resolve", lambda host: None)
    player = factories.player(factories.challenge(track={"live": True}))
    day = (timezone.now() + timedelta(days=2)).date()
    form = {"url": "https://tracker.example.org/", "starts": f"{day}T09:00"}
    assert "Choose the time zone" in player.web.post("/challenges/c/main/runs/", form).text
    page = player.web.post("/challenges/c/main/runs/", form | {"time_zone": "Asia/Tokyo"}, follow=True).text
    assert Run.objects.get().starts == datetime(day.year, day.month, day.day, tzinfo=UTC)
    for text in (page, player.web.get(TEAM).text):
        assert (">Booked<" in text, ">Running<" in text) == (True, False)


def test_a_team_with_an_extension_sees_its_own_deadline():
    closes = timezone.now() - timedelta(days=1)
    challenge = factories.challenge(phase={"closes": closes})
    late, other = factories.player(challenge), factories.player(challenge, "Beta")
    Grant.objects.create(team=late.team, phase=Phase.objects.get(), closes=factories.FUTURE)
    for player in (late, other):
        for url in ("/challenges/c/", "/challenges/c/main/", "/challenges/c/main/start/", TEAM):
            page = player.web.get(url).text
            assert ("Upload an entry" in page) == (player is late), url
            assert player is other or "badge closed" not in page, url
        assert ("badge open" in player.web.get("/").text) == (player is late)
        assert ("1 Jan 2100" in player.web.get("/challenges/c/").text) == (player is late)


def test_an_upload_without_a_phase_goes_to_the_extended_one():
    practice = factories.PHASE | {"slug": "dev", "kind": "development", "gold": {"main": "other.txt"}}
    test = factories.PHASE | {"closes": timezone.now() - timedelta(days=1)}
    challenge = factories.challenge(phases=[practice, test])
    late, other = factories.player(challenge), factories.player(challenge, "Beta")
    Grant.objects.create(team=late.team, phase=Phase.objects.get(slug="test"), closes=factories.FUTURE)
    assert [player.post().json()["phase"] for player in (late, other)] == ["test", "dev"]
