"""What is published is what organizers were shown, and teams cannot change it once they have seen it."""

import json
from dataclasses import replace
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from leaderboard.models import Entry, Grant, Phase, Result
from leaderboard.services import boards
from leaderboard.services.access import quotas
from leaderboard.services.challenges import gold_upload
from leaderboard.services.demo import assistant
from leaderboard.services.entries import changes, submission
from leaderboard.services.gold import loading
from leaderboard.services.results import publishing, rescoring
from leaderboard.services.results.metrics import get_metrics
from leaderboard.services.teams import decisions
from scoring.files import File
from scoring.tasks import task_class
from tests.support import factories
from tests.support.panel_forms import CSV, Desk

HIDDEN = {"scores": "hidden", "final_entries": 1, "private_share": 0.5}
BOARD = "/challenges/c/main/"


def enter(player, *errors):
    return [player.submit(factories.prediction(each), name=f"e{each}") for each in errors]


def download(client, query=""):
    return json.loads(client.get(f"{BOARD}board.json?{query}").content)


def names(client):
    return [row["entry"] for row in download(client, "entries=all")["rows"]]


def change(player, entry, **changes):
    return player.api.patch(f"/api/v1/entries/{entry.public_id}", changes, content_type="application/json")


def test_after_a_retraction_only_organizers_change_choices_and_on_record():
    challenge = factories.challenge(phase=HIDDEN)
    desk, player = Desk(challenge), factories.player(challenge)
    good, poor = enter(player, 0.1, 0.6)
    desk.press("publish", "test")
    desk.press("retract", "test")
    factories.assert_refused(change(player, good, chosen=True), 403, "only the organizers")
    withdrawal = player.api.post(f"/api/v1/entries/{poor.public_id}/withdraw")
    factories.assert_refused(withdrawal, 403, "only the organizers")
    assert "Choose as final" not in player.web.get(good.get_absolute_url()).text
    desk.press("reopen", "test")
    factories.assert_refused(change(player, good, chosen=True), 403, "only the organizers")

    assert "Choose as final" in desk.read("entry", good.public_id)
    desk.press("choose", good.public_id, chosen="yes")
    assert "Chose the entry “e0.1” of Alpha" in desk.log()
    desk.press("publish", "test")
    assert names(Client()) == ["e0.1"]


def test_the_migration_finds_a_retracted_publication_in_the_log():
    challenge = factories.challenge()
    challenge.phases.create(slug="other", title="Other", opens=factories.PAST)
    publishing.publish(challenge.phases.get(slug="test"), None)
    Phase.objects.update(published=None, first_published=None)
    import_module("leaderboard.migrations.0002_first_publication").note_publications(apps, None)
    assert {p.slug: p.has_fixed_choices for p in challenge.phases.all()} == {"test": True, "other": False}


def test_retracting_keeps_the_deadline_and_extensions_and_the_phase_closed():
    challenge = factories.challenge(phase={"closes": factories.FUTURE})
    desk, team, other = (
        Desk(challenge),
        factories.player(challenge).team,
        factories.player(challenge, "B").team,
    )
    later = factories.FUTURE + timedelta(days=1)
    decisions.grant(Grant(team=team, phase=challenge.phases.get(), closes=later), None)
    desk.press("publish", "test")
    desk.press("retract", "test")
    phase = challenge.phases.get()
    assert (phase.closes, phase.state, team.grants.get().closes) == (factories.FUTURE, "closed", later)
    assert quotas.get_quota(team, factories.board(challenge)).closed

    decisions.grant(Grant(team=other, phase=phase, closes=timezone.now() + timedelta(hours=1)), None)
    assert not quotas.get_quota(other, factories.board(challenge)).closed
    assert "Reopen the phase" in desk.read("results")
    desk.press("reopen", "test")
    assert quotas.get_quota(team, factories.board(challenge)).closes == later
    assert "Reopened “Test”" in desk.log()


@pytest.mark.parametrize(("scores", "final"), [("hidden", "e0.6"), ("public", "e0.1")])
def test_organizers_see_exactly_what_will_be_published(scores, final):
    challenge = factories.challenge(phase=HIDDEN | {"scores": scores})
    desk = Desk(challenge)
    enter(factories.player(challenge), 0.1, 0.6)
    enter(factories.player(challenge, "Beta"), 0.3)
    board = factories.board(challenge)
    gold = gold_upload.add(board.track, board.phase, File("gold.txt", factories.GOLD + b"\n"), None)
    factories.work()
    previewed = [(each.rank_after, each.entry.name) for each in rescoring.preview(gold)]
    before = download(desk.web, "entries=all&part=private")["rows"]
    assert "publishing would take now" in desk.web.get(f"{BOARD}?part=private").text
    desk.press("publish", "test")
    factories.work()
    after = download(Client(), "entries=all")["rows"]
    assert before == after
    assert previewed == [(row["rank"], row["entry"]) for row in after]
    assert {row["entry"] for row in after} == {final, "e0.3"}


def test_the_preview_of_older_gold_scores_the_entries_that_came_since():
    challenge = factories.challenge()
    first = factories.board(challenge).gold
    fewer = assistant.file(factories.ROWS[:-5])
    factories.correct(challenge, fewer)
    factories.player(challenge).submit(fewer, name="late")
    desk = Desk(challenge)
    assert "Switch to this version" not in desk.read("version", "main", "test", first.number)
    factories.work()
    page = desk.read("version", "main", "test", first.number)
    assert "This version refuses 1 entry" in page
    assert "Switch to this version" in page


def test_choosing_one_of_two_keeps_the_other_place_filled():
    challenge = factories.challenge(phase=HIDDEN | {"final_entries": 2})
    first, *_ = enter(factories.player(challenge), 0.1, 0.3, 0.6)
    changes.choose(first, True)
    publishing.publish(challenge.phases.get(), None)
    assert names(Client()) == ["e0.1", "e0.6"]


def test_restoring_an_entry_restores_its_choice_unless_another_took_its_place():
    challenge = factories.challenge(phase=HIDDEN)
    desk = Desk(challenge)
    first, second, _ = enter(factories.player(challenge), 0.1, 0.3, 0.6)
    changes.choose(first, True)
    desk.press("withdraw", first.public_id)
    assert names(desk.web) == ["e0.6"]
    desk.press("restore", first.public_id)
    assert names(desk.web) == ["e0.1"]
    desk.press("withdraw", first.public_id)
    changes.choose(second, True)
    assert "not as a final entry" in desk.press("restore", first.public_id)
    assert names(desk.web) == ["e0.3"]


def test_the_official_result_comes_before_a_post_challenge_phase_and_tabs_keep_the_phase():
    gold = {"main": "gold.txt", "open": "gold.txt"}
    post = {"slug": "post", "kind": "post-challenge", "opens": factories.PAST + timedelta(days=1)}
    challenge = factories.challenge(
        tracks=[factories.TRACK, factories.TRACK | {"slug": "open", "title": "Open"}],
        phases=[factories.PHASE | {"gold": gold}, factories.PHASE | post | {"gold": gold}],
    )
    enter(factories.player(challenge, "Winner"), 0.3)
    publishing.publish(challenge.phases.get(slug="test"), None)
    factories.player(challenge, "Latecomer").submit(factories.GOLD, phase="post")
    for address in ("/challenges/c/", BOARD):
        page = Client().get(address).text
        assert "Winner" in page
        assert "Latecomer" not in page
    assert "upload/?phase=post" in Client().get("/challenges/c/").text
    assert 'href="/challenges/c/open/?phase=post"' in Client().get(f"{BOARD}?phase=post").text


def test_captions_name_the_part_and_the_filter():
    challenge = factories.challenge(phase={"private_share": 0.5}, entry_fields={"Extra": ["no", "yes"]})
    player = factories.player(challenge)
    entry = player.post(fields='{"Extra": "no"}').json()["id"]
    factories.work()
    caption = "Scores on the public part of the test set, for all entries with Extra = no."
    for address in (BOARD, f"{BOARD}board.tex"):
        assert caption in Client().get(f"{address}?entries=all&field0=no").text
    assert "public,each team's best entry with Extra = no" in Client().get(f"{BOARD}board.csv?field0=no").text
    assert download(Client())["part"] == "public"
    assert "Scores on the public part" in Client().get(f"/entries/{entry}/").text


def test_a_lower_is_better_metric_and_a_missing_score_rank_rightly_everywhere(monkeypatch):
    challenge = factories.challenge(phase={"final_entries": 1})
    board, task = factories.board(challenge), task_class("intent-slots")
    alpha, beta, gamma = (factories.player(challenge, name) for name in ("Alpha", "Beta", "Gamma"))
    entries = [*enter(gamma, 0.1), *enter(alpha, 0.2, 0.3), *enter(beta, 0.4)]
    error = replace(task.metrics[board.metric], lower_is_better=True, decimals=2)
    monkeypatch.setitem(get_metrics(board.current), error.name, error)
    for entry, score in zip(entries, [None, 0.9, 0.25, 0.0], strict=True):
        metrics = {part: scores | {error.name: score} for part, scores in entry.result.metrics.items()}
        Result.objects.filter(pk=entry.result_id).update(metrics=metrics)
    boards.invalidate(board)
    expected = [(1, "e0.4"), (2, "e0.3"), (None, "e0.1")]
    for query in ({}, {"sort": error.name}):
        assert [
            (row["rank"], row["entry"]) for row in factories.rows(Client(), challenge, **query)
        ] == expected
    page = Client().get(BOARD).text
    assert page.index("<strong>0.25</strong>") < page.index("<strong>undefined</strong>")
    assert r"\textbf{0.00}" in Client().get(f"{BOARD}board.tex").text
    assert "This entry has no rank" in Client().get(entries[0].get_absolute_url()).text
    publishing.publish(board.phase, None)
    assert names(Client()) == ["e0.4", "e0.3", "e0.1"]


def test_details_sent_with_a_repeated_file_are_kept_or_refused_aloud():
    challenge = factories.challenge(entry_fields={"Extra": ["no", "yes"]})
    player = factories.player(challenge)

    def send(extra, **details):
        return player.post(headers={"Idempotency-Key": "k"}, fields=json.dumps({"Extra": extra}), **details)

    assert not send("no", name="Old", description="A CRF").json()["repeated"]
    factories.work()
    again = send("yes", name="New").json()
    assert (again["repeated"], again["name"], again["description"]) == (True, "New", "A CRF")
    entry = Entry.objects.get()
    assert entry.fields == {"Extra": "yes"}

    publishing.publish(challenge.phases.get(), None)
    factories.assert_refused(send("no"), 409, "cannot change")
    edit = f"{entry.get_absolute_url()}describe/"
    assert "“Extra” cannot change" in player.web.post(edit, {"name": "Lost", "field0": "no"}).text
    assert Entry.objects.get().name == "New"
    player.web.post(edit, {"name": "Final", "field0": "yes"})
    assert Entry.objects.values_list("name", "fields").get() == ("Final", {"Extra": "yes"})


def test_a_released_file_that_follows_shuffled_gold_comes_under_the_ids_of_the_inputs():
    track = {"slug": "main", "title": "Main", "task": "intent"}
    challenge = factories.challenge(tracks=[track], files={"gold.txt": CSV})
    board, team = factories.board(challenge), factories.player(challenge).team
    entry = submission.submit_as_organizer(team, board, File("run.csv", CSV), follows_gold=True)
    factories.work()
    publishing.publish(board.phase, None)
    publishing.release(board.test_set, None, labels="public", entries="public")
    released = Client().get(reverse("entry-file", args=[entry.public_id])).content
    gold = loading.open_gold(board.current).whole
    assert released == gold.write(gold.gold, "labels.jsonl").data
