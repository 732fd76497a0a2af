import io
import zipfile

import pytest

from leaderboard.models import Entry, Job, StoredFile
from leaderboard.services.access import quotas
from leaderboard.services.bundles import load, source
from leaderboard.services.jobs import claims, worker
from leaderboard.services.jobs.kinds import Queue
from leaderboard.services.results import entry_result
from tests.support import factories
from tests.support.panel_forms import Desk, upload


@pytest.fixture
def desk():
    return Desk(factories.challenge())


def crash(player, monkeypatch):
    """An entry on which every attempt breaks."""

    def broken(*_):
        raise RuntimeError("a secret label")

    entry_id = player.post().json()["id"]
    with monkeypatch.context() as patch:
        patch.setattr(entry_result, "compute", broken)
        patch.setattr(claims, "MAX_ATTEMPTS", 1)
        worker.run(claims.claim_next(Queue.SCORING))
    return Entry.objects.get(public_id=entry_id, status="failed")


def scores(client, challenge):
    return [(row["rank"], row["team"], row["metrics"]) for row in factories.rows(client, challenge)]


def test_a_crashed_run_uses_no_quota_and_organizers_can_grant_more(monkeypatch):
    desk = Desk(factories.challenge(phase={"max_entries": 1}))
    player = factories.player(desk.challenge)
    crash(player, monkeypatch)
    assert quotas.get_quota(player.team, factories.board(desk.challenge)).total_left == 1
    assert [player.post().status_code for _ in range(2)] == [202, 429]
    assert desk.fill("team", player.team.public_id, entries="1") == "Granted."
    assert [player.post().status_code for _ in range(2)] == [202, 429]
    assert "Granted “Alpha” 1 more" in desk.log()


def test_a_failed_job_shows_its_exception_to_its_own_organizers_who_can_retry_it(desk, monkeypatch):
    player = factories.player(desk.challenge)
    entry = crash(player, monkeypatch)
    stranger = Desk(factories.challenge(slug="other"), "other@example.org")
    job = desk.get("queue", show="failed").context["rows"][0]
    assert "a secret label" in desk.read("queue")
    assert "a secret label" not in stranger.read("queue") + player.web.get(entry.get_absolute_url()).text
    assert [web.get(desk.url("queue")).status_code for web in (stranger.web, player.web)] == [404, 404]
    assert stranger.web.post(stranger.url("retry", job.public_id)).status_code == 404
    assert "will not count unless you retry" in desk.read("results")

    desk.press("retry", job.public_id)
    assert "as soon as" in desk.press("publish", "test")
    assert "1 entry without a result" in desk.read("results")
    factories.work()
    assert Entry.objects.get().official
    assert desk.get("queue").context["counts"] == {"pending": 0, "failed": 0}


def test_corrected_gold_is_rescored_previewed_switched_and_switched_back(desk, client):
    corrected = factories.prediction(0.3, seed=7)
    factories.player(desk.challenge, "Old").submit(factories.GOLD)
    factories.player(desk.challenge, "New").submit(corrected)
    before = scores(client, desk.challenge)
    assert [team for _, team, _ in before] == ["Old", "New"]

    assert "is stored" in desk.fill("gold", "main", "test", file=upload(corrected), note="Typos")
    assert "2 entries are yet to be re-scored" in desk.read("version", "main", "test", 2)
    factories.work()
    changes = desk.get("version", "main", "test", 2).context["rows"]
    assert [(c.entry.team.name, c.rank_before, c.rank_after) for c in changes] == [
        ("New", 2, 1),
        ("Old", 1, 2),
    ]
    assert scores(client, desk.challenge) == before

    desk.press("switch", "main", "test", 2)
    assert [team for _, team, _ in scores(client, desk.challenge)] == ["New", "Old"]
    desk.press("switch", "main", "test", 1)
    assert scores(client, desk.challenge) == before
    assert Entry.objects.count() == 2


def test_a_worker_builds_a_complete_export_that_imports_again(desk, client):
    for seed, name in enumerate("AB"):
        factories.player(desk.challenge, name).submit(factories.prediction(seed=seed))
    desk.press("export")
    assert "Writing the export" in desk.read("results")
    factories.work()
    job = Job.objects.get(kind="export")
    archive = io.BytesIO(b"".join(desk.get("export-file", job.public_id).streaming_content))
    assert "Downloaded the export" in desk.log()
    with zipfile.ZipFile(archive) as members:
        assert {"teams.csv", "audit-log.csv"} < set(members.namelist())
        table = members.read("scores/public/c-main-test.csv").decode()
    assert all(
        repr(metrics["utterance_accuracy"]) in table for _, _, metrics in scores(client, desk.challenge)
    )
    with source.opened(archive) as files:
        copy = load.load(files, slug="copy")
    factories.work()
    assert scores(client, copy) == scores(client, desk.challenge)


def test_only_the_latest_export_takes_up_storage(desk):
    keys = []
    for _ in range(2):
        desk.press("export")
        factories.work()
        keys.append(Job.objects.filter(kind="export").last().output_id)
    assert [StoredFile.objects.filter(pk=key).exists() for key in keys] == [False, True]


def test_identical_entries_are_flagged_and_a_team_is_disqualified_with_a_reason(desk, client):
    honest, first, copier, oracle = (factories.player(desk.challenge, name) for name in ("H", "F", "C", "O"))
    honest.submit(factories.prediction(seed=1))
    honest.submit(factories.prediction(seed=1))
    first.submit()
    copier.submit(factories.prediction().replace(b"\n", b"\r\n"))
    oracle.submit(factories.GOLD)
    page = desk.get("entries", state="flagged")
    assert [(entry.team.name, twins) for entry, twins in page.context["listed"]] == [
        ("O", []),
        ("C", ["F"]),
        ("F", ["C"]),
    ]
    assert page.text.count("Identical to the gold") == 1
    assert "3 entries are identical" in desk.read("home")

    team = copier.team.public_id
    assert "Give a reason" in desk.press("decide", team=team, status="disqualified")
    desk.press("decide", team=team, status="disqualified", reason="Copied from F.")
    assert "C" not in [name for _, name, _ in scores(client, desk.challenge)]
    assert "Copied from F." in copier.web.get("/challenges/c/-/team/").text
    desk.press("decide", team=team, status="approved")
    assert "C" in [name for _, name, _ in scores(client, desk.challenge)]


def test_an_entry_is_moved_withdrawn_and_restored(client):
    tracks = [factories.TRACK, factories.TRACK | {"slug": "open"}]
    desk = Desk(factories.challenge(tracks=tracks, phase={"gold": {"main": "gold.txt", "open": "gold.txt"}}))
    entry = factories.player(desk.challenge).submit().public_id

    def lengths():
        factories.work()
        return [len(factories.rows(client, desk.challenge, track)) for track in ("main", "open")]

    desk.press("move", entry, track="open")
    assert lengths() == [0, 1]
    desk.press("withdraw", entry)
    assert lengths() == [0, 0]
    desk.press("restore", entry)
    assert lengths() == [0, 1]


def test_the_built_in_baseline_is_made_by_a_worker_and_marked(client):
    desk = Desk(factories.challenge(track={"train": "other.txt"}))
    namesake = factories.player(desk.challenge, "baseline")
    for _ in range(2):
        desk.press("baseline", "main", "test")
        assert "Working" in desk.read("new-entry")
        factories.work()
    [row] = factories.rows(client, desk.challenge)
    assert row["baseline"]
    assert row["metrics"]["accuracy"] > 0.5
    assert (Entry.objects.count(), namesake.team.entries.count()) == (1, 0)


def test_a_baseline_without_training_data_says_what_it_needs(desk):
    desk.press("baseline", "main", "test")
    factories.work()
    assert "learns from a training set" in desk.read("new-entry")
    assert not Entry.objects.exists()


def test_a_file_entered_for_a_team_uses_no_quota(desk):
    team = factories.player(desk.challenge).team
    desk.fill("new-entry", file=upload(factories.prediction()), team=team.public_id)
    entry = team.entries.get()
    assert (entry.uses_quota, entry.baseline) == (False, False)
    assert "withdraw it instead" in desk.press("delete-entry", entry.public_id)


def test_publishing_names_the_phases_that_go_with_it_and_release_waits_for_it(client):
    hidden = factories.PHASE | {"scores": "hidden"}
    desk = Desk(factories.challenge(phases=[hidden | {"slug": "dev", "kind": "development"}, hidden]))
    release = {"labels_released": "public", "entries_released": "nobody"}
    assert "together with Dev" in desk.read("results")
    assert "Publish them first" in desk.press("release", "main", "test", **release)
    desk.press("publish", "test")
    assert not desk.challenge.phases.filter(published=None).exists()
    desk.press("release", "main", "test", **release)
    assert client.get("/challenges/c/main/files/gold/").content == factories.GOLD
    desk.press("retract", "test")
    assert client.get("/challenges/c/main/files/gold/").status_code == 404
    assert "Release nothing" in desk.read("results")


def test_viewing_as_others_hides_what_they_cannot_see_and_is_logged():
    desk = Desk(factories.challenge(phase={"scores": "team"}))
    teams = [factories.player(desk.challenge, name) for name in ("Kestrel", "Heron")]
    for player in teams:
        player.submit()

    def seen():
        html = desk.web.get("/challenges/c/main/").text
        return [name for name in ("Kestrel", "Heron", "Back to the panel") if name in html]

    assert seen() == ["Kestrel", "Heron"]
    desk.press("view-as-team", teams[0].team.public_id)
    assert seen() == ["Kestrel", "Back to the panel"]
    desk.press("view-as")
    assert seen() == ["Back to the panel"]
    desk.press("stop-viewing")
    assert seen() == ["Kestrel", "Heron"]
    assert desk.log().splitlines() == [
        "Viewed the challenge as the public",
        "Viewed the challenge as the team “Kestrel”",
    ]


@pytest.mark.parametrize(
    "path",
    [
        "/panel/c/setup/gold/main/test/1/files/file/",
        "/challenges/c/main/files/gold/",
        "/challenges/c/main/start.zip",
    ],
)
def test_every_download_of_the_gold_by_an_organizer_is_logged(desk, path):
    assert desk.web.get(path).status_code == 200
    assert desk.log() == "Downloaded gold version 1 of “Main (Test)”"
