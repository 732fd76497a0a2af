from datetime import UTC, datetime, timedelta, timezone

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from leaderboard.middleware import RECEIVED
from leaderboard.models import Entry, Grant, Team
from leaderboard.services.access import quotas
from leaderboard.services.entries import submission
from leaderboard.services.errors import Conflict, Forbidden, TooMany
from leaderboard.services.teams import membership
from scoring.files import File
from tests.support import factories

TWO_TRACKS = [factories.TRACK, factories.TRACK | {"slug": "open", "title": "Open"}]
BOTH = {"main": "gold.txt", "open": "gold.txt"}
NOON = datetime(2021, 5, 5, 12, tzinfo=UTC)


def left(player, **board):
    return quotas.get_quota(player.team, factories.board(player.team.challenge, **board)).total_left


def test_only_waiting_and_scored_entries_count_against_the_quota():
    player = factories.player(factories.challenge(phase={"max_entries": 2}))
    assert player.submit(b"not an entry").status == "invalid"
    Entry.objects.filter(pk=player.submit().pk).update(status="failed")
    assert left(player) == 2
    player.submit()
    assert player.post().status_code == 202
    assert left(player) == 0
    refused = player.post()
    assert refused.status_code == 429
    assert "all 2 of its entries" in refused.json()["detail"]


def test_a_grant_adds_entries_for_one_team():
    challenge = factories.challenge(phase={"max_entries": 1, "max_daily": 1})
    player, other = factories.player(challenge), factories.player(challenge, "Beta")
    player.submit()
    Grant.objects.create(team=player.team, phase=challenge.phases.get(), entries=2)
    assert player.post().status_code == 202
    assert (left(player), left(other)) == (1, 1)


def test_invalid_uploads_and_free_checks_have_their_own_rate_limit(settings):
    settings.FREE_UPLOADS_PER_HOUR = 3
    player = factories.player(factories.challenge())
    player.submit(b"nonsense")
    assert [player.post(path="checks").status_code for _ in range(2)] == [202, 202]
    for response in (player.post(path="checks"), player.post(b"nonsense")):
        factories.assert_refused(response, 429, "3 checks and refused files within an hour")


def test_the_default_limits_allow_a_burst_of_fifty_uploads():
    player = factories.player(factories.challenge())
    assert {player.post(b"nonsense").status_code for _ in range(50)} == {202}
    assert Entry.objects.count() == 50


def test_the_daily_count_resets_at_the_time_that_it_shows():
    challenge = factories.challenge(phase={"max_daily": 1})
    player = factories.player(challenge)
    player.submit(received=NOON)
    resets = quotas.get_quota(player.team, factories.board(challenge), NOON).resets
    assert resets == datetime(2021, 5, 6, tzinfo=UTC)
    with pytest.raises(TooMany, match="resets at 2021-05-06 00:00 UTC"):
        player.submit(received=resets - timedelta(seconds=1))
    assert player.submit(received=resets).status == "scored"


def test_a_team_shares_one_quota_and_a_person_has_one_team():
    challenge = factories.challenge(phase={"max_entries": 1})
    player, rival = factories.player(challenge), factories.player(challenge, "Beta")
    second_key = Client(headers={"Authorization": f"Bearer {membership.issue_token(player.team, 'Another')}"})
    player.submit()
    assert factories.Player(player.team, player.user, None, second_key).post().status_code == 429
    with pytest.raises(Conflict, match="already in the team “Alpha”"):
        membership.join(rival.team, player.user)
    with pytest.raises(Forbidden):
        membership.leave(player.team.members.get())


@pytest.mark.parametrize(("shared", "remaining"), [(False, 2), (True, 1)])
def test_a_quota_is_per_track_unless_it_is_shared(shared, remaining):
    phase = {"max_entries": 2, "shared_quota": shared, "gold": BOTH}
    player = factories.player(factories.challenge(tracks=TWO_TRACKS, phase=phase))
    player.submit()
    assert left(player, track="open") == remaining


def test_a_deadline_anywhere_on_earth_is_that_instant_and_is_shown_as_such():
    closes = datetime(2021, 5, 5, 23, 59, 59, tzinfo=timezone(timedelta(hours=-12)))
    challenge = factories.challenge(phase={"closes": closes})
    player = factories.player(challenge)
    assert player.submit(received=datetime(2021, 5, 6, 11, 59, 59, tzinfo=UTC)).status == "scored"
    with pytest.raises(Forbidden, match="closed"):
        player.submit(received=datetime(2021, 5, 6, 12, tzinfo=UTC))
    page = Client().get("/challenges/c/").text
    assert (
        '<time datetime="2021-05-06T11:59:59+00:00" data-offset="-720">5 May 2021, 23:59 AoE</time>' in page
    )


@pytest.mark.parametrize("dates", [{"closes": NOON}, {"opens": factories.FUTURE}])
def test_one_gate_closes_the_web_and_the_api(dates):
    player = factories.player(factories.challenge(phase=dates))
    refused = player.post()
    page = player.web.post(
        "/challenges/c/main/upload/", {"file": SimpleUploadedFile("e.txt", factories.GOLD)}
    )
    assert refused.status_code == 403
    assert refused.json()["detail"] in page.text
    assert not Entry.objects.exists()


def test_an_entry_received_in_time_counts_however_late_it_is_scored():
    challenge = factories.challenge(phase={"closes": NOON})
    team = factories.player(challenge).team
    submission.submit(team, factories.board(challenge), File("e.txt", factories.GOLD), received=NOON)
    factories.work()
    assert [row["team"] for row in factories.rows(Client(), challenge)] == ["Alpha"]


def test_an_extension_is_for_one_team():
    challenge = factories.challenge(phase={"closes": NOON})
    late, other = factories.player(challenge), factories.player(challenge, "Beta")
    Grant.objects.create(team=late.team, phase=challenge.phases.get(), closes=factories.FUTURE)
    factories.assert_refused(other.post(), 403, "This phase closed at")
    assert late.post().status_code == 202
    assert Entry.objects.get().team == late.team


@pytest.mark.parametrize(
    ("status", "reason"),
    [
        (Team.Status.PENDING, "is waiting for the organizers"),
        (Team.Status.DECLINED, "was declined"),
        (Team.Status.DISQUALIFIED, "was disqualified"),
    ],
)
def test_only_an_approved_team_may_enter(status, reason):
    factories.assert_refused(factories.player(factories.challenge(), status=status).post(), 403, reason)


def test_a_retired_track_takes_no_entries():
    player = factories.player(factories.challenge(track={"retired": True}))
    factories.assert_refused(player.post(), 403, "This track is retired")


def test_entering_one_track_leaves_the_other_alone():
    challenge = factories.challenge(tracks=TWO_TRACKS, phase={"gold": BOTH})
    player = factories.player(challenge)
    player.submit(factories.GOLD, track="open")
    before = factories.rows(Client(), challenge, "open")
    player.submit()
    assert factories.rows(Client(), challenge, "open") == before
    assert before[0]["metrics"]["utterance_accuracy"] == 1


def test_an_upload_received_in_time_enters_its_phase_though_the_next_has_opened_since():
    later = factories.PHASE | {"slug": "later", "opens": NOON + timedelta(seconds=1)}
    player = factories.player(factories.challenge(phases=[factories.PHASE | {"closes": NOON}, later]))
    player.api.defaults[RECEIVED] = NOON
    assert (player.post().json()["phase"], Entry.objects.get().received) == ("test", NOON)


def test_a_live_tracks_one_run_is_not_spent_by_a_file_under_a_shared_daily_quota():
    challenge = factories.challenge(
        tracks=[factories.TRACK, factories.TRACK | {"slug": "live", "live": True}],
        phase={"shared_quota": True, "max_daily": 5, "gold": {"main": "gold.txt", "live": "other.txt"}},
    )
    player = factories.player(challenge)
    player.submit()
    quota = quotas.get_quota(player.team, factories.board(challenge, "live"))
    assert (quota.total_left, quota.daily_left) == (1, 4)
