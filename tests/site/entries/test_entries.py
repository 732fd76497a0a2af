import gzip

import pytest
from django.core import mail
from django.test import Client

from leaderboard.models import Challenge, Entry, Phase, Result, StoredFile
from leaderboard.services.access import quotas
from leaderboard.services.entries import changes
from leaderboard.services.errors import Forbidden, UserError
from leaderboard.services.results import evaluation
from scoring.files import File
from scoring.tasks.base import Options
from scoring.testset import TestSet
from tests.support import factories


def test_the_site_gives_the_scores_that_the_library_gives():
    player = factories.player(factories.challenge())
    accepted = player.post().json()
    assert (accepted["status"], accepted["metrics"], accepted["place_in_queue"]) == ("queued", None, 1)
    factories.work()
    options = Options(ontology=File("o.json", factories.assistant.ontology()))
    test_set = TestSet.load("intent-slots", File("gold.txt", factories.GOLD), options)
    counts = test_set.count(test_set.read(File("e.txt", factories.prediction())).labels)
    entry = player.api.get(f"/api/v1/entries/{accepted['id']}").json()
    assert (entry["status"], entry["metrics"]) == ("scored", test_set.metrics(counts))
    breakdowns = player.api.get(f"/api/v1/entries/{accepted['id']}/breakdowns").json()
    assert breakdowns["intent"] == test_set.breakdowns(counts)["intent"]


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda data: File.zipped("", {"my run/a.txt": data, "__MACOSX/my run/._a.txt": b"x"}).data,
    ],
)
def test_gzip_and_a_zip_made_in_finder_score_as_the_plain_file(pack):
    player = factories.player(factories.challenge())
    plain, packed = player.submit(), player.submit(pack(factories.prediction()))
    assert packed.result.metrics == plain.result.metrics
    assert packed.result.predictions == plain.result.predictions


def test_missing_predictions_are_an_error_that_names_them():
    lines = [line for line in factories.prediction().splitlines(True) if not line.startswith(b"159\t")]
    entry = factories.player(factories.challenge()).submit(b"".join(lines))
    assert entry.status == "invalid"
    assert "159" in entry.result.errors[0]


def test_checks_and_format_errors_work_in_blind_phases():
    player = factories.player(factories.challenge(phase={"scores": "hidden", "max_entries": 1}))
    good, bad = (
        player.post(data, path="checks").json()["id"] for data in (factories.GOLD, b"100\tonly this")
    )
    refused = player.submit(b"100\tonly this")
    assert player.api.get(f"/api/v1/checks/{good}").json()["errors"] == []
    errors = player.api.get(f"/api/v1/checks/{bad}").json()["errors"]
    assert errors == player.api.get(f"/api/v1/entries/{refused.public_id}").json()["errors"] != []
    assert player.post().status_code == 202


def test_repeating_a_request_spends_no_second_entry():
    player = factories.player(factories.challenge(phase={"max_entries": 2}))
    key = {"Idempotency-Key": "once"}
    first, other = player.post(headers=key).json(), player.post(factories.GOLD, headers=key).json()
    assert first["id"] != other["id"]
    assert player.post(headers=key).json()["id"] == first["id"]
    assert Entry.objects.count() == 2


def test_a_job_that_runs_twice_leaves_one_result():
    entry = factories.player(factories.challenge()).submit()
    evaluation.enqueue(entry)
    factories.work()
    assert (Result.objects.get(), Entry.objects.get().status) == (entry.result, "scored")


def test_a_file_over_the_limit_is_refused(settings):
    settings.MAX_ENTRY_BYTES = 2**20
    player = factories.player(factories.challenge())
    responses = [player.post(b"x" * size) for size in (2**20, 2**20 + 1, 2**21)]
    assert [response.status_code for response in responses] == [202, 413, 413]
    assert all("over the limit of 1 MB" in response.text for response in responses[1:])
    assert player.team.entries.count() == 1


def test_required_fields_must_be_stated_and_filter_the_board():
    challenge = factories.challenge(entry_fields={"Used external data": ["no", "yes"]})
    closed, other = factories.player(challenge), factories.player(challenge, "Beta")
    assert "Used external data" in closed.post().json()["detail"]
    closed.post(fields='{"used external data": "No"}')
    other.post(factories.GOLD, fields='{"Used external data": "yes"}')
    factories.work()
    assert [row["team"] for row in factories.rows(Client(), challenge)] == ["Beta", "Alpha"]
    assert [row["team"] for row in factories.rows(Client(), challenge, field="used external data=No")] == [
        "Alpha"
    ]
    assert "Beta" not in Client().get("/challenges/c/main/?field0=no").text


@pytest.mark.parametrize(
    ("scores", "closes", "refunded"),
    [
        ("hidden", None, True),
        ("team", None, False),
        ("public", None, False),
        ("hidden", factories.PAST, False),
    ],
)
def test_withdrawing_keeps_the_file_and_refunds_only_an_unseen_score_in_an_open_phase(
    scores, closes, refunded
):
    challenge = factories.challenge(phase={"scores": scores, "max_entries": 1})
    player = factories.player(challenge)
    entry = player.submit()
    Phase.objects.update(closes=closes)
    assert changes.withdraw(entry) is refunded
    assert quotas.get_quota(player.team, factories.board(challenge)).total_left == refunded
    assert factories.rows(player.api, challenge) == []
    assert StoredFile.objects.get(pk=entry.file_id).read().data == factories.prediction()


def test_an_entry_withdrawn_before_its_score_never_shows_it():
    player = factories.player(factories.challenge())
    url = f"/api/v1/entries/{player.post().json()['id']}"
    player.api.post(f"{url}/withdraw")
    factories.work()
    assert Entry.objects.get().uses_quota is False
    assert (player.api.get(url).json()["metrics"], player.api.get(f"{url}/breakdowns").json()) == (None, {})


def test_an_entry_moves_between_variants_of_one_task():
    tracks = [
        factories.TRACK,
        factories.TRACK | {"slug": "open"},
        factories.TRACK | {"slug": "intent", "task": "intent"},
    ]
    challenge = factories.challenge(
        tracks=tracks, phase={"gold": {track["slug"]: "gold.txt" for track in tracks}}
    )
    entry, by = factories.player(challenge).submit(), factories.organizer(challenge)
    with pytest.raises(UserError, match="same task"):
        changes.move(entry, factories.board(challenge, "intent"), by)
    changes.move(entry, factories.board(challenge, "open"), by)
    factories.work()
    assert factories.rows(Client(), challenge) == []
    assert [row["id"] for row in factories.rows(Client(), challenge, "open")] == [entry.public_id]


def test_only_the_description_changes_once_results_are_final():
    player = factories.player(factories.challenge())
    entry = player.submit()
    Phase.objects.update(published=factories.PAST)
    url = f"/api/v1/entries/{entry.public_id}"
    assert (
        player.api.patch(url, {"description": "A CRF."}, "application/json").json()["description"] == "A CRF."
    )
    with pytest.raises(Forbidden):
        changes.withdraw(entry)


@pytest.mark.parametrize(("scores", "shown"), [("team", True), ("hidden", False)])
def test_mail_gives_a_score_only_where_the_team_may_see_it(settings, scores, shown):
    settings.SENDS_MAIL = True
    player = factories.player(factories.challenge(phase={"scores": scores}))
    score = player.submit().result.metrics["public"]["utterance_accuracy"]
    player.submit(b"nonsense")
    scored, refused = mail.outbox
    assert scored.to == [player.user.email]
    assert (f"{score:.4f}" in scored.body) is shown
    assert "costs no quota" in refused.body


def test_a_file_sent_again_after_its_entry_was_moved_makes_a_new_one():
    challenge = factories.challenge(
        tracks=[factories.TRACK, factories.TRACK | {"slug": "open"}],
        phase={"gold": {"main": "gold.txt", "open": "gold.txt"}},
    )
    player, key = factories.player(challenge), {"Idempotency-Key": "once"}
    moved = player.post(headers=key).json()["id"]
    changes.move(Entry.objects.get(), factories.board(challenge, "open"), None)
    assert player.post(headers=key).json()["id"] != moved


def test_a_file_cannot_be_moved_into_a_live_track():
    challenge = factories.challenge(
        tracks=[factories.TRACK, factories.TRACK | {"slug": "live", "live": True}],
        phase={"gold": {"main": "gold.txt", "live": "other.txt"}},
    )
    with pytest.raises(UserError, match="live track"):
        changes.move(factories.player(challenge).submit(), factories.board(challenge, "live"), None)


def test_a_description_can_be_added_after_the_organizers_changed_their_fields():
    challenge = factories.challenge(entry_fields={"Old": ["no"]})
    player = factories.player(challenge)
    url = "/api/v1/entries/" + player.post(fields='{"Old": "no"}').json()["id"]
    Challenge.objects.update(entry_fields={"New": ["no"]})
    assert (
        player.api.patch(url, {"description": "A CRF."}, "application/json").json()["description"] == "A CRF."
    )


def test_a_change_that_is_refused_in_part_changes_nothing():
    player = factories.player(factories.challenge())
    url = f"/api/v1/entries/{player.submit(name='Before').public_id}"
    assert player.api.patch(url, {"name": "After", "chosen": True}, "application/json").status_code == 400
    assert player.api.get(url).json()["name"] == "Before"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"sort": "f2"}, "sorted by: utterance_accuracy"),
        ({"field": "Date=no"}, "“Data”"),
        ({"field": "Data=0"}, "no, yes"),
    ],
)
def test_a_mistyped_order_or_filter_is_refused_and_not_ignored(query, message):
    factories.challenge(entry_fields={"Data": ["no", "yes"]})
    response = Client().get("/api/v1/challenges/c/tracks/main/leaderboard", query)
    assert response.status_code == 400
    assert message in response.json()["detail"]


@pytest.mark.parametrize(("scores", "told"), [("public", True), ("hidden", False)])
def test_a_team_that_sees_its_score_is_told_that_it_names_slots_in_its_own_way(scores, told):
    gold = b"text,label,slots\nwake me,alarm,wake [who : me]\nplay jazz,music,play [style : jazz]\n"
    challenge = factories.challenge(
        files={"gold.txt": gold}, tracks=[{"slug": "main", "task": "intent-slots"}], phase={"scores": scores}
    )
    player = factories.player(challenge)
    url = f"/api/v1/entries/{player.submit(gold.replace(b'who', b'A')).public_id}"
    assert ("no slot of the gold" in str(player.api.get(url).json()["warnings"])) is told
    assert "no slot of the gold" not in Client().get(url).text


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ({"phase": {"opens": factories.FUTURE}}, "opens at 2100"),
        ({"track": {"live": True}}, "evaluated live"),
    ],
)
def test_a_check_that_cannot_be_made_says_why(setting, reason):
    assert reason in factories.player(factories.challenge(**setting)).post(path="checks").json()["detail"]
