"""Corrected gold, final entries and publishing."""

import pytest
from django.core import mail
from django.test import Client

from leaderboard.models import Entry, Team, Track
from leaderboard.services import boards
from leaderboard.services.access import quotas
from leaderboard.services.challenges import gold_upload
from leaderboard.services.entries import changes
from leaderboard.services.errors import Conflict
from leaderboard.services.jobs.kinds import Queue
from leaderboard.services.results import publishing, rescoring
from scoring.files import File
from scoring.problems import InputError
from tests.support import factories

METRIC = "utterance_accuracy"
CORRECTED = factories.prediction(0.3, seed=7)


def add_gold(challenge, data):
    board = factories.board(challenge)
    return gold_upload.add(board.track, board.phase, File("gold.txt", data), None)


def order(challenge, **query):
    return [row["team"] for row in factories.rows(Client(), challenge, **query)]


def test_new_gold_is_previewed_then_switched_at_once_and_can_be_switched_back():
    challenge = factories.challenge(phase={"max_entries": 1})
    alpha, beta = factories.player(challenge), factories.player(challenge, "Beta")
    alpha.submit(factories.GOLD)
    beta.submit(CORRECTED)
    first, before = factories.board(challenge).gold, factories.rows(Client(), challenge)
    second = add_gold(challenge, CORRECTED)
    factories.work()
    assert factories.rows(Client(), challenge) == before
    moves = [
        (change.entry.team.name, change.rank_before, change.rank_after)
        for change in rescoring.preview(second)
    ]
    assert moves == [("Beta", 2, 1), ("Alpha", 1, 2)]
    rescoring.switch(second, None)
    assert order(challenge) == ["Beta", "Alpha"]
    rescoring.switch(first, None)
    factories.work()
    assert factories.rows(Client(), challenge) == before


def test_re_scoring_adds_a_result_to_the_same_entry_and_costs_no_quota():
    challenge = factories.challenge(phase={"max_entries": 2})
    player = factories.player(challenge)
    entry = player.submit()
    rescoring.switch(add_gold(challenge, CORRECTED), None)
    factories.work()
    assert (Entry.objects.get(), entry.results.count()) == (entry, 2)
    assert quotas.get_quota(player.team, factories.board(challenge)).total_left == 1


def test_a_switch_waits_until_every_entry_has_its_result():
    challenge = factories.challenge()
    player = factories.player(challenge)
    player.submit()
    gold = add_gold(challenge, CORRECTED)
    factories.work()
    player.post(CORRECTED)
    rescoring.switch(gold, None)
    factories.work(Queue.SCORING)
    assert factories.board(challenge).gold != gold
    factories.work()
    assert {entry.result.gold for entry in Entry.objects.all()} == {factories.board(challenge).gold} == {gold}


def test_faults_in_gold_are_named_by_line():
    lines = factories.GOLD.decode().splitlines(True)
    lines[4] = "\t".join([*lines[4].split("\t")[:2], "music.plai", "x\n"])
    with pytest.raises(InputError, match=r"line 5.*music\.plai"):
        add_gold(factories.challenge(), "".join(lines).encode())


def test_publishing_waits_for_entries_received_in_time_and_takes_no_more():
    challenge = factories.challenge(phase={"scores": "hidden"})
    player = factories.player(challenge)
    player.post()
    publishing.publish(challenge.phases.get(), None)
    assert (challenge.phases.get().published, player.post().status_code) == (None, 403)
    factories.work()
    assert order(challenge) == ["Alpha"]


def test_published_results_stay_frozen():
    challenge = factories.challenge()
    for name, data in (("Alpha", factories.GOLD), ("Beta", CORRECTED)):
        factories.player(challenge, name).submit(data)
    gold = add_gold(challenge, CORRECTED)
    publishing.publish(challenge.phases.get(), None)
    factories.work()
    frozen = Client().get("/challenges/c/main/board.json").content
    with pytest.raises(Conflict, match="frozen"):
        rescoring.switch(gold, None)
    Track.objects.update(rank_by="slot_f1")
    Team.objects.update(status=Team.Status.DISQUALIFIED)
    boards.invalidate_and_refresh(boards.for_challenge(challenge))
    factories.work()
    assert Client().get("/challenges/c/main/board.json").content == frozen


@pytest.mark.parametrize(
    ("scores", "chosen", "counted"),
    [("public", None, 1), ("team", None, 1), ("hidden", None, 2), ("public", 0, 0)],
)
def test_a_team_that_chooses_no_final_entry_gets_its_best_or_where_blind_its_latest(scores, chosen, counted):
    challenge = factories.challenge(phase={"scores": scores, "final_entries": 1})
    player = factories.player(challenge)
    made = [
        player.submit(data) for data in (factories.prediction(0.5), factories.GOLD, factories.prediction(0.2))
    ]
    if chosen is not None:
        changes.choose(made[chosen], True)
        with pytest.raises(Conflict):
            changes.choose(made[1], True)
    own = player.api.get("/api/v1/challenges/c/tracks/main/entries").json()["entries"]
    assert [entry["id"] for entry in own if entry["counts"]] == [made[counted].public_id]
    assert ("Counts by default" if chosen is None else "Final entry") in player.web.get(
        "/challenges/c/-/team/"
    ).text
    publishing.publish(challenge.phases.get(), None)
    assert [row["id"] for row in factories.rows(Client(), challenge, entries="all")] == [
        made[counted].public_id
    ]


def test_all_entries_count_by_default():
    challenge = factories.challenge()
    player = factories.player(challenge)
    player.submit()
    player.submit(factories.GOLD)
    publishing.publish(challenge.phases.get(), None)
    assert order(challenge, entries="all") == ["Alpha", "Alpha"]


def test_phases_that_share_items_are_published_together():
    phases = [factories.PHASE | {"slug": slug, "private_share": 0.5} for slug in ("first", "second")]
    challenge = factories.challenge(
        phases=[*phases, factories.PHASE | {"slug": "apart", "gold": {"main": "other.txt"}}]
    )
    publishing.publish(challenge.phases.get(slug="first"), None)
    assert [phase.slug for phase in challenge.phases.all() if phase.published] == ["first", "second"]


def test_an_entry_that_corrected_gold_refuses_is_reported_and_frees_its_place_but_no_quota(settings):
    challenge = factories.challenge(phase={"final_entries": 1})
    player = factories.player(challenge)
    old = player.submit()
    changes.choose(old, True)
    settings.SENDS_MAIL = True
    rescoring.switch(add_gold(challenge, factories.GOLD + factories.OTHER_GOLD), None)
    factories.work()
    assert [(letter.to, letter.subject) for letter in mail.outbox] == [
        ([player.user.email], "[A task] Your entry no longer counts")
    ]
    changes.choose(new := player.submit(factories.GOLD + factories.OTHER_GOLD), True)
    assert player.api.get(f"/api/v1/entries/{new.public_id}").json()["chosen"]
    assert changes.withdraw(old) is False


def test_a_switch_cannot_take_a_board_back_to_items_that_another_now_shows():
    challenge = factories.challenge(
        phases=[factories.PHASE | {"scores": "hidden"}, factories.PHASE | {"slug": "dev", "gold": {}}]
    )
    first = factories.board(challenge).gold
    add_gold(challenge, factories.OTHER_GOLD)
    gold_upload.add(
        challenge.tracks.get(), challenge.phases.get(slug="dev"), File("gold.txt", factories.GOLD), None
    )
    with pytest.raises(Conflict, match="other items"):
        rescoring.switch(first, None)
